/// Builds a variable type's C table from its plus and minus.
#pragma once

#include <cstdint>

#include <alidade/detail/dispatch.hpp>
#include <alidade/detail/seed.hpp>
#include <alidade/plugin/variable.h>

namespace alidade::detail {

template <class Variable>
concept Normalises = requires(double* value) { Variable::normalise(value); };

/// A copy of a row of a packed array, in registers.
template <class T, int N>
struct LocalRow {
  ALIDADE_FN LocalRow(const double* array, std::int64_t row) {
    ALIDADE_UNROLL
    for (int k = 0; k < N; ++k) at[k] = array[row * N + k];
  }

  T at[N];
};

template <int Rows, int Columns>
ALIDADE_FN void store_derivatives(const Dual<double, Columns> (&rows)[Rows], double* to) {
  ALIDADE_UNROLL
  for (int row = 0; row < Rows; ++row) {
    ALIDADE_UNROLL
    for (int k = 0; k < Columns; ++k) to[row * Columns + k] = rows[row].derivative(k);
  }
}

template <class Variable>
struct Plus {
  static constexpr int kSize = Variable::kSize;
  alidade_variable_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const LocalRow<double, kSize> value(call.values, i);
    const LocalRow<double, Variable::kTangentSize> step(call.operands, i);
    double moved[kSize];
    Variable::plus(value.at, step.at, moved);
    if constexpr (Normalises<Variable>) Variable::normalise(moved);  // or rounding would add up
    ALIDADE_UNROLL
    for (int k = 0; k < kSize; ++k) {
      // Adding 0 loses the sign of a zero.
      call.results[i * kSize + k] = moved[k] == value.at[k] ? value.at[k] : moved[k];
    }
  }
};

template <class Variable>
struct Minus {
  alidade_variable_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const LocalRow<double, Variable::kSize> value(call.values, i);
    const LocalRow<double, Variable::kSize> origin(call.operands, i);
    Variable::minus(value.at, origin.at, call.results + i * Variable::kTangentSize);
  }
};

template <class Variable>
struct PlusJacobian {
  alidade_variable_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    Dual<double, Variable::kTangentSize> moved[Variable::kSize];
    seed<Variable>(call.values + i * Variable::kSize, 0, moved);
    store_derivatives(moved, call.results + i * Variable::kSize * Variable::kTangentSize);
  }
};

template <class Variable>
struct MinusJacobian {
  static constexpr int kTangentSize = Variable::kTangentSize;
  alidade_variable_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    using T = Dual<double, kTangentSize>;
    T moved[Variable::kSize];
    seed<Variable>(call.values + i * Variable::kSize, 0, moved);
    const LocalRow<T, Variable::kSize> origin(call.operands, i);
    T step[kTangentSize];
    Variable::minus(moved, origin.at, step);
    store_derivatives(step, call.results + i * kTangentSize * kTangentSize);
  }
};

template <class Variable>
struct Normalise {
  static constexpr int kSize = Variable::kSize;
  alidade_variable_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    LocalRow<double, kSize> value(call.values, i);
    Variable::normalise(value.at);
    ALIDADE_UNROLL
    for (int k = 0; k < kSize; ++k) call.results[i * kSize + k] = value.at[k];
  }
};

template <class Variable>
class VariableType {
  template <class Body>
  static constexpr alidade_variable_fn kEntry = &dispatch<ForEach<Body>, alidade_variable_call>;

  static constexpr alidade_variable_fn normalise() {
    if constexpr (Normalises<Variable>) {
      return kEntry<Normalise<Variable>>;
    } else {
      return nullptr;
    }
  }

  static constexpr alidade_variable_shape shape() {
    alidade_variable_shape made{sizeof made, Variable::kSize, Variable::kTangentSize,
                                0,           nullptr,         g2o_tag_of<Variable>()};
    if constexpr (requires { Variable::kAdditiveSize; })
      made.additive_size = Variable::kAdditiveSize;
    if constexpr (requires { Variable::kIdentity; }) {
      static_assert(sizeof(Variable::kIdentity) == Variable::kSize * sizeof(double));
      made.identity = &Variable::kIdentity[0];
    }
    return made;
  }
  static constexpr alidade_variable_shape kShape = shape();

 public:
  static constexpr alidade_variable_type kTable{
      {sizeof(alidade_variable_type), ALIDADE_VARIABLE_TYPE, Variable::name},
      &kShape,
      kDevices,
      kEntry<Plus<Variable>>,
      kEntry<Minus<Variable>>,
      kEntry<PlusJacobian<Variable>>,
      kEntry<MinusJacobian<Variable>>,
      normalise()};
};

}  // namespace alidade::detail
