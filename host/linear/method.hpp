// The ways to solve the reduced system.
#pragma once

#include <memory>

#include "host/linear/reduced_system.hpp"

namespace alidade::host {

enum class MethodKind : std::uint8_t { kDense, kSparse, kImplicit, kExplicit };

class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Reduces the system, and leaves its solution queued.
  virtual void solve(Damping damping, Accuracy accuracy) = 0;
  /// Of a factorisation, on the device: not zero if the matrix was not positive definite.
  [[nodiscard]] virtual const std::int32_t* failed() const { return nullptr; }
  /// Of conjugate gradients, once the device has been waited for.
  [[nodiscard]] virtual std::optional<PcgReport> report() const { return std::nullopt; }
};

/// Each forms the matrix in double, and solves it by Cholesky's factorisation.
std::unique_ptr<Method> make_dense_method(ReducedSystem& system);
std::unique_ptr<Method> make_sparse_method(ReducedSystem& system);
/// Conjugate gradients on a matrix that is never formed, or on one in compressed rows.
std::unique_ptr<Method> make_implicit_method(ReducedSystem& system, Preconditioner preconditioner);
std::unique_ptr<Method> make_explicit_method(ReducedSystem& system, Preconditioner preconditioner);

}  // namespace alidade::host
