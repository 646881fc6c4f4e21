#pragma once

#include "host/linear/reduced_system.hpp"

namespace alidade::host {

/// Forms the reduced matrix in double, and solves it by Cholesky's factorisation.
class DenseSchur {
 public:
  static constexpr std::int32_t kMostUnknowns = 32768;

  /// Whether the plan is within the limits of 32-bit indices.
  static bool can_solve(Plan& plan);

  explicit DenseSchur(ReducedSystem& system);

  /// Leaves the system's solution queued.
  void solve(Damping damping);
  /// On the device: not zero if the matrix was not positive definite.
  [[nodiscard]] const std::int32_t* failed() const { return failed_.data(); }

 private:
  ReducedSystem* system_;
  Buffer<double> matrix_;
  Buffer<std::int32_t> failed_;
};

}  // namespace alidade::host
