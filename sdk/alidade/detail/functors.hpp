/// Calls each factor's functor, with its shared constants if it has any.
#pragma once

#include <cstdint>
#include <type_traits>

#include <alidade/plugin/factor.h>
#include <alidade/record.hpp>

namespace alidade::detail {

template <class Functor>
concept Shares = requires { typename Functor::Shared; };

template <class Functor>
struct SharedRecord {
  struct Type {};
};
template <Shares Functor>
struct SharedRecord<Functor> {
  using Type = typename Functor::Shared;
};
template <class Functor>
using SharedOf = typename SharedRecord<Functor>::Type;

template <class Functor, class... Arguments>
concept TakesInLinearize = requires(const Functor& functor, const Arguments&... arguments) {
  functor.linearize(arguments...);
};
template <class Functor, class... Arguments>
concept Linearizes =
    (Shares<Functor> && TakesInLinearize<Functor, SharedOf<Functor>, Arguments...>) ||
    (!Shares<Functor> && TakesInLinearize<Functor, Arguments...>);

/// Whether a functor has any member of that name, template or not: then the name is ambiguous here.
struct OtherLinearize {
  void linearize();
};
template <class Functor>
struct WithOtherLinearize : Functor, OtherLinearize {};
template <class Functor>
concept NamesLinearize =
    !std::is_final_v<Functor> && !requires { &WithOtherLinearize<Functor>::linearize; };

template <class Functor>
class Functors {
 public:
  explicit Functors(const alidade_factor_call& call)
      : own_(call.constants, *call.shape->constants),
        shared_(call.shared, *call.shape->shared),
        shared_indices_(call.shared_indices) {}

  template <class... Arguments>
  [[nodiscard]] ALIDADE_FN bool evaluate(std::int64_t factor, const Arguments&... arguments) const {
    const Functor functor = own_[factor];
    if constexpr (Shares<Functor>) {
      return functor(shared(factor), arguments...);
    } else {
      return functor(arguments...);
    }
  }

  template <class... Arguments>
  [[nodiscard]] ALIDADE_FN bool linearize(std::int64_t factor,
                                          const Arguments&... arguments) const {
    const Functor functor = own_[factor];
    if constexpr (Shares<Functor>) {
      return functor.linearize(shared(factor), arguments...);
    } else {
      return functor.linearize(arguments...);
    }
  }

 private:
  [[nodiscard]] ALIDADE_FN decltype(auto) shared(std::int64_t factor) const {
    return shared_[shared_indices_ != nullptr ? shared_indices_[factor] : 0];
  }

  Records<Functor> own_;
  Records<SharedOf<Functor>> shared_;
  const std::int32_t* shared_indices_;
};

}  // namespace alidade::detail
