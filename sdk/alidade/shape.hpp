/// How a functor declares its variables, its residuals and its constants.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <alidade/element_type.hpp>
#include <alidade/factor_shape.h>

namespace alidade {

template <int Size>
struct Vector {
  static_assert(Size >= 1 && Size <= ALIDADE_MAX_VARIABLE_SIZE);
  static constexpr int kSize = Size;
  static constexpr const char* kType = ALIDADE_VECTOR;
};
using Point2 = Vector<2>;
using Point3 = Vector<3>;

template <int Residuals, class... Variables>
struct Shape {
  static_assert(Residuals >= 1 && Residuals <= ALIDADE_MAX_RESIDUAL_SIZE);
  static_assert(sizeof...(Variables) >= 1 && sizeof...(Variables) <= ALIDADE_MAX_SLOTS);

  static constexpr int kResiduals = Residuals;
  static constexpr int kSlotCount = sizeof...(Variables);
  static constexpr int kInputs = (Variables::kSize + ...);
  static constexpr std::array<alidade_slot, kSlotCount> kSlots{
      {{sizeof(alidade_slot), Variables::kSize, Variables::kType, 0}...}};

  /// Where a slot's coordinates begin among all of the factor's inputs.
  static constexpr int first_input(int slot) {
    return slot == 0 ? 0 : first_input(slot - 1) + kSlots[slot - 1].size;
  }
  template <int Slot>
  static constexpr int kFirst = first_input(Slot);
  template <int Slot>
  static constexpr int kSize = kSlots[Slot].size;
};

/// Describes a member that is a number, or a C array of numbers.
template <class Member>
constexpr alidade_field field(const char* name, std::size_t offset) {
  using Element = std::remove_cv_t<std::remove_all_extents_t<Member>>;
  constexpr std::size_t kElementSize = sizeof(Element);
  return {sizeof(alidade_field), element_type_of<Element>(), name, static_cast<int>(offset),
          static_cast<int>(sizeof(Member) / kElementSize)};
}

/// A functor that names no fields has one, "constants", which holds its own bytes.
template <class Functor>
constexpr auto fields_of() {
  if constexpr (requires { Functor::fields(); }) {
    return Functor::fields();
  } else if constexpr (std::is_empty_v<Functor>) {
    return std::array<alidade_field, 0>{};
  } else {
    return std::array{field<unsigned char[sizeof(Functor)]>("constants", 0)};
  }
}

}  // namespace alidade

/// Inside a functor, publishes its members by name, so that any language can fill them:
///
///   static constexpr auto fields() { return std::array{ALIDADE_FIELD(Range, metres)}; }
#define ALIDADE_FIELD(Functor, member) \
  ::alidade::field<decltype(Functor::member)>(#member, offsetof(Functor, member))
