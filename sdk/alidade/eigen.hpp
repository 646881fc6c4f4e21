/// Lets functors use Eigen's fixed-size matrices and quaternions on duals. Eigen's decompositions
/// are host code: calling one from a functor is a compile error in a CUDA build.
#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <alidade/dual.hpp>

// NOLINTBEGIN(readability-identifier-naming): Eigen chooses these names.
template <class Derivative, int N>
struct Eigen::NumTraits<alidade::Dual<Derivative, N>> : Eigen::NumTraits<double> {
  using Real = alidade::Dual<Derivative, N>;
  using NonInteger = Real;
  using Nested = Real;
  using Literal = Real;
  // Costs as low as a double's make Eigen unroll its loops, which keeps duals in registers.
  enum { RequireInitialization = 1 };
};

template <class Derivative, int N, class Operation>
struct Eigen::ScalarBinaryOpTraits<alidade::Dual<Derivative, N>, double, Operation> {
  using ReturnType = alidade::Dual<Derivative, N>;
};

template <class Derivative, int N, class Operation>
struct Eigen::ScalarBinaryOpTraits<double, alidade::Dual<Derivative, N>, Operation> {
  using ReturnType = alidade::Dual<Derivative, N>;
};
// NOLINTEND(readability-identifier-naming)
