/// How a functor declares its residuals and its variables.
#pragma once

#include <array>
#include <tuple>

#include <alidade/factor_shape.h>

namespace alidade {

/// A size that each set of factors settles at run time.
constexpr int kDynamic = ALIDADE_DYNAMIC;

template <int Size>
struct Vector {
  static_assert(Size == kDynamic || (Size >= 1 && Size <= ALIDADE_MAX_VARIABLE_SIZE));
  static constexpr auto name = ALIDADE_VECTOR;
  static constexpr int kSize = Size;
};
using Point2 = Vector<2>;
using Point3 = Vector<3>;

/// A variable type with steps of its own. In a Shape, its Jacobian is by the step.
template <class Variable>
concept Manifold = requires { Variable::kTangentSize; };

/// In a Shape, a manifold whose Jacobian is by the value's own coordinates, as in Ceres.
template <Manifold Variable>
struct Ambient {
  static constexpr auto name = Variable::name;
  static constexpr int kSize = Variable::kSize;
};

/// As a Shape's only variable, any number of them.
template <class Variable>
struct Repeated {
  static constexpr auto name = Variable::name;
  static constexpr int kSize = Variable::kSize;
  static constexpr bool kRepeated = true;
};

template <class Variable>
concept Repeats = Variable::kRepeated;

template <class Variable>
constexpr int tangent_size_of() {
  if constexpr (Manifold<Variable>) {
    return Variable::kTangentSize;
  } else {
    return 0;
  }
}

template <int Residuals, class... Variables>
struct Shape {
  static constexpr int kResiduals = Residuals;
  static constexpr int kSlotCount =
      (Repeats<Variables> || ...) ? kDynamic : int{sizeof...(Variables)};
  /// Such a functor takes the arguments of dynamic.hpp, and its Jacobians are all ambient.
  static constexpr bool kIsDynamic =
      Residuals == kDynamic || kSlotCount == kDynamic || ((Variables::kSize == kDynamic) || ...);

  static_assert(Residuals == kDynamic ||
                (Residuals >= 1 && Residuals <= ALIDADE_MAX_RESIDUAL_SIZE));
  static_assert(sizeof...(Variables) >= 1 && sizeof...(Variables) <= ALIDADE_MAX_SLOTS);
  static_assert(kSlotCount != kDynamic || sizeof...(Variables) == 1,
                "Repeated must be a Shape's only variable");

  static constexpr std::array<alidade_slot, sizeof...(Variables)> kSlots{
      {{sizeof(alidade_slot), Variables::kSize, Variables::name,
        kIsDynamic ? 0 : tangent_size_of<Variables>()}...}};

  template <int Slot>
  using Variable = std::tuple_element_t<Slot, std::tuple<Variables...>>;

  /// The coordinates of the values, and the columns of the Jacobians, of the slots before `slot`.
  static constexpr int inputs_before(int slot) {
    return slot <= 0 ? 0 : inputs_before(slot - 1) + kSlots[slot - 1].size;
  }
  static constexpr int columns_before(int slot) {
    if (slot <= 0) return 0;
    const alidade_slot& last = kSlots[slot - 1];
    return columns_before(slot - 1) +
           (last.tangent_size != 0 ? static_cast<int>(last.tangent_size) : last.size);
  }
  template <int Slot>
  static constexpr int kFirstInput = inputs_before(Slot);
  template <int Slot>
  static constexpr int kFirstColumn = columns_before(Slot);
};

}  // namespace alidade
