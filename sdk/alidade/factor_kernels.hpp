/// The per-factor logic that turns a functor into `evaluate` and `linearize`, for either device.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <alidade/dual.hpp>
#include <alidade/exception.hpp>
#include <alidade/plugin/factor.h>
#include <alidade/shape.hpp>

namespace alidade::factor_kernels {

template <class Functor, class... Arguments>
concept Linearizes =
    requires(const Functor& functor, Arguments... arguments) { functor.linearize(arguments...); };

/// Whether a functor has any member of that name, template or not: then the name is ambiguous here.
struct OtherLinearize {
  void linearize();
};
template <class Functor>
struct WithOtherLinearize : Functor, OtherLinearize {};
template <class Functor>
concept NamesLinearize =
    !std::is_final_v<Functor> && !requires { &WithOtherLinearize<Functor>::linearize; };

/// Repeats a type for each slot.
template <class T, int Slot>
struct ForSlot {
  using Type = T;
};

template <class Functor, class Slots = std::make_integer_sequence<int, Functor::Shape::kSlotCount>>
class Batch;

/// One call's arrays, in a form that can be passed to a kernel.
template <class Functor, int... Slot>
class Batch<Functor, std::integer_sequence<int, Slot...>> {
  using Shape = typename Functor::Shape;
  static constexpr int kRows = Shape::kResiduals;

 public:
  /// Whether the functor has its own `linearize` that writes Jacobians of type T.
  template <class T>
  static constexpr bool kAnalytic =
      Linearizes<Functor, typename ForSlot<const double*, Slot>::Type..., double*,
                 typename ForSlot<T*, Slot>::Type...>;

  explicit Batch(const alidade_factor_call& call)
      : constants_(static_cast<const Functor*>(call.constants)),
        indices_{call.indices[Slot]...},
        values_{call.values[Slot]...},
        residuals_(call.residuals),
        jacobians_{(call.jacobians != nullptr ? call.jacobians[Slot] : nullptr)...} {}

  template <class Output>
  ALIDADE_FN void evaluate(std::int64_t factor, const Output& output) const {
    double inputs[Shape::kInputs];
    (load<Slot>(factor, inputs), ...);
    double residual[kRows] = {};
    const bool valid =
        functor(factor)(&std::as_const(inputs)[Shape::template kFirst<Slot>]..., residual);
    store_residual(valid, residual, output);
  }

  template <class Stored, class Derivative, class Output>
  ALIDADE_FN void linearize(std::int64_t factor, const Output& output) const {
    double inputs[Shape::kInputs];
    (load<Slot>(factor, inputs), ...);
    double residual[kRows] = {};
    Derivative blocks[kRows * Shape::kInputs] = {};
    const bool valid = differentiate(functor(factor), inputs, residual, blocks);
    store_residual(valid, residual, output);
    (store_block<Slot, Stored>(blocks, output), ...);
  }

 private:
  [[nodiscard]] ALIDADE_FN Functor functor(std::int64_t factor) const {
    if constexpr (std::is_empty_v<Functor>) {
      return {};
    } else {
      return constants_[factor];
    }
  }

  template <int S>
  ALIDADE_FN void load(std::int64_t factor, double* inputs) const {
    constexpr int kSize = Shape::template kSize<S>;
    const double* from = values_[S] + std::int64_t{indices_[S][factor]} * kSize;
    ALIDADE_UNROLL
    for (int k = 0; k < kSize; ++k) inputs[Shape::template kFirst<S> + k] = from[k];
  }

  /// Fills `blocks` with each slot's Jacobian in turn.
  template <class Derivative>
  ALIDADE_FN static bool differentiate(const Functor& functor, const double* inputs,
                                       double* residual, Derivative* blocks) {
    if constexpr (kAnalytic<Derivative>) {
      return functor.linearize(inputs + Shape::template kFirst<Slot>..., residual,
                               blocks + kRows * Shape::template kFirst<Slot>...);
    } else {
      using T = Dual<Derivative, Shape::kInputs>;
      T seeds[Shape::kInputs];
      ALIDADE_UNROLL
      for (int k = 0; k < Shape::kInputs; ++k) seeds[k] = T::input(inputs[k], k);
      T rows[kRows];
      const bool valid = functor(&std::as_const(seeds)[Shape::template kFirst<Slot>]..., rows);
      ALIDADE_UNROLL
      for (int row = 0; row < kRows; ++row) {
        residual[row] = rows[row].value();
        (copy_row<Slot>(rows[row], row, blocks), ...);
      }
      return valid;
    }
  }

  template <int S, class T, class Derivative>
  ALIDADE_FN static void copy_row(const T& from, int row, Derivative* blocks) {
    constexpr int kFirst = Shape::template kFirst<S>;
    constexpr int kSize = Shape::template kSize<S>;
    ALIDADE_UNROLL
    for (int k = 0; k < kSize; ++k) {
      blocks[kRows * kFirst + row * kSize + k] = from.derivative(kFirst + k);
    }
  }

  template <class Output>
  ALIDADE_FN void store_residual(bool valid, double (&residual)[kRows],
                                 const Output& output) const {
    if (!valid) residual[0] = NAN;
    output.store(residuals_, residual);
  }

  template <int S, class Stored, class Derivative, class Output>
  ALIDADE_FN void store_block(const Derivative* blocks, const Output& output) const {
    constexpr int kEntries = kRows * Shape::template kSize<S>;
    Stored block[kEntries];
    ALIDADE_UNROLL
    for (int k = 0; k < kEntries; ++k) {
      block[k] = static_cast<Stored>(blocks[kRows * Shape::template kFirst<S> + k]);
    }
    output.store(static_cast<Stored*>(jacobians_[S]), block);
  }

  const Functor* constants_;
  const std::int32_t* indices_[Shape::kSlotCount];
  const double* values_[Shape::kSlotCount];
  double* residuals_;
  void* jacobians_[Shape::kSlotCount];
};

template <class Functor>
struct Evaluate {
  Batch<Functor> batch;

  template <class Output>
  ALIDADE_FN void operator()(std::int64_t factor, const Output& output) const {
    batch.evaluate(factor, output);
  }
};

template <class Functor, class Stored, class Derivative>
struct Linearize {
  Batch<Functor> batch;

  template <class Output>
  ALIDADE_FN void operator()(std::int64_t factor, const Output& output) const {
    batch.template linearize<Stored, Derivative>(factor, output);
  }
};

template <class Functor, class Kernels>
void run(const Kernels& kernels, const alidade_factor_call& call) {
  using Arrays = Batch<Functor>;
  static_assert(Arrays::template kAnalytic<double> || !NamesLinearize<Functor>,
                "linearize must be public and const, and take a const double* for each variable, a "
                "double* for the residuals, and a double* or T* for each Jacobian");
  // Hand-written Jacobians that take only doubles are still used when float would be allowed.
  constexpr bool kDoubleOnly =
      Arrays::template kAnalytic<double> && !Arrays::template kAnalytic<float>;
  using Fast = std::conditional_t<kDoubleOnly, double, float>;

  const Arrays batch(call);
  if (call.jacobians == nullptr) {
    kernels.produce(call.count, Evaluate<Functor>{batch});
  } else if (call.jacobian_type == ALIDADE_FLOAT64) {
    kernels.produce(call.count, Linearize<Functor, double, double>{batch});
  } else if (call.jacobian_type != ALIDADE_FLOAT32) {
    throw Error(ALIDADE_PLUGIN_ERROR, "it writes Jacobians in float32 and float64 only");
  } else if (call.derivative_type == ALIDADE_FLOAT64) {
    kernels.produce(call.count, Linearize<Functor, float, double>{batch});
  } else {
    kernels.produce(call.count, Linearize<Functor, float, Fast>{batch});
  }
}

}  // namespace alidade::factor_kernels
