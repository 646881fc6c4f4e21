/// The arguments of a functor whose Shape has a size that is set at run time:
///
///   template <class T>
///   ALIDADE_FN bool operator()(const Variables<T>& x, const Residuals<T>& residual) const;
///
///   ALIDADE_FN bool linearize(const Variables<double>& x, const Residuals<double>& residual,
///                             const Jacobians& jacobians) const;  // optional
///
///   static void check(const Sizes& sizes);  // optional: throws unless they fit each other
///
/// They are views of the call's own arrays, so no size has a cap beyond the ABI's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <alidade/dual.hpp>
#include <alidade/exception.hpp>
#include <alidade/plugin/factor.h>

namespace alidade {

/// The sizes that a set of factors has settled.
class Sizes {
 public:
  explicit Sizes(const alidade_factor_shape& shape) : shape_(&shape) {}

  [[nodiscard]] int residuals() const { return shape_->residual_size; }
  [[nodiscard]] int slot_count() const { return static_cast<int>(shape_->slot_count); }
  [[nodiscard]] int slot(int index) const { return shape_->slots[index].size; }
  /// The coordinates of all slots.
  [[nodiscard]] int inputs() const {
    int sum = 0;
    for (int s = 0; s < slot_count(); ++s) sum += slot(s);
    return sum;
  }
  [[nodiscard]] int field(std::string_view name) const {
    for (const alidade_record* record : {shape_->constants, shape_->shared}) {
      for (int i = 0; i < record->field_count; ++i) {
        if (record->fields[i].name == name) return record->fields[i].count;
      }
    }
    throw Error(ALIDADE_PLUGIN_ERROR, "it has no field '" + std::string(name) + "'");
  }

  static void require(const std::string& what, int given, int needed) {
    if (given == needed) return;
    throw Error(ALIDADE_INVALID_ARGUMENT,
                what + " is " + std::to_string(given) + ", but must be " + std::to_string(needed));
  }
  void require_field(const std::string& name, int needed) const {
    require("the length of the field '" + name + "'", field(name), needed);
  }

 private:
  const alidade_factor_shape* shape_;
};

/// A call's sizes and arrays, in a form that can be passed to a kernel.
struct DynamicArrays {
  explicit DynamicArrays(const alidade_factor_call& call)
      : rows(call.shape->residual_size),
        slot_count(static_cast<int>(call.shape->slot_count)),
        wide(call.jacobian_type == ALIDADE_FLOAT64),
        residuals(call.residuals) {
    for (int s = 0; s < slot_count; ++s) {
      slots[s] = {call.indices[s], call.values[s],
                  call.jacobians != nullptr ? call.jacobians[s] : nullptr,
                  call.shape->slots[s].size};
    }
  }

  struct Slot {
    const std::int32_t* indices;
    const double* values;
    void* jacobians;
    int size;
  };

  int rows, slot_count;
  bool wide;  ///< Whether Jacobians are stored in double.
  double* residuals;
  Slot slots[ALIDADE_MAX_SLOTS] = {};
};

/// One run of a functor. With duals, it differentiates by some columns of one slot.
struct DynamicPass {
  static constexpr int kColumns = 4;

  const DynamicArrays* arrays;
  std::int64_t factor;
  int slot = 0;
  int first_column = 0;
};

template <class T>
class Variables {
 public:
  ALIDADE_FN explicit Variables(const DynamicPass& pass) : pass_(pass) {}

  [[nodiscard]] ALIDADE_FN int count() const { return pass_.arrays->slot_count; }
  [[nodiscard]] ALIDADE_FN int size(int slot) const { return pass_.arrays->slots[slot].size; }

  /// Coordinate k of the variable in `slot`.
  ALIDADE_FN T operator()(int slot, int k) const {
    const DynamicArrays::Slot& from = pass_.arrays->slots[slot];
    const double value = from.values[std::int64_t{from.indices[pass_.factor]} * from.size + k];
    if constexpr (std::is_same_v<T, double>) {
      return value;
    } else {
      return T::any_input(value, slot == pass_.slot ? k - pass_.first_column : -1);
    }
  }

 private:
  DynamicPass pass_;
};

/// They start as zeros. A column is a coordinate of the slot's value.
class Jacobians {
 public:
  ALIDADE_FN explicit Jacobians(const DynamicPass& pass) : pass_(pass) {}

  ALIDADE_FN void set(int slot, int row, int column, double value) const {
    const DynamicArrays::Slot& to = pass_.arrays->slots[slot];
    const std::int64_t at = (pass_.factor * pass_.arrays->rows + row) * to.size + column;
    if (pass_.arrays->wide) {
      static_cast<double*>(to.jacobians)[at] = value;
    } else {
      static_cast<float*>(to.jacobians)[at] = static_cast<float>(value);
    }
  }

 private:
  DynamicPass pass_;
};

/// They start as zeros.
template <class T>
class Residuals {
 public:
  ALIDADE_FN explicit Residuals(const DynamicPass& pass) : pass_(pass) {}

  [[nodiscard]] ALIDADE_FN int size() const { return pass_.arrays->rows; }

  ALIDADE_FN void set(int row, const T& value) const {
    // A factor's passes may run at once, so only the first writes the values.
    if (pass_.slot == 0 && pass_.first_column == 0) {
      pass_.arrays->residuals[pass_.factor * size() + row] = value_of(value);
    }
    if constexpr (!std::is_same_v<T, double>) {
      const int columns = pass_.arrays->slots[pass_.slot].size - pass_.first_column;
      ALIDADE_UNROLL
      for (int k = 0; k < DynamicPass::kColumns; ++k) {
        if (k >= columns) continue;
        Jacobians(pass_).set(pass_.slot, row, pass_.first_column + k, value.derivative(k));
      }
    }
  }

 private:
  DynamicPass pass_;
};

}  // namespace alidade
