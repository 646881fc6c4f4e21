#pragma once

#include <memory>

#include <alidade/plugin/initialiser.h>

#include "host/linear/cholesky/sparse_cholesky.hpp"

namespace alidade::host {

/// Solves systems that plugins assemble in host memory: by Cholesky on the device or, where the
/// factor would fill in too far, by conjugate gradients. It keeps the last pattern's plan.
class BlockSystemSolver {
 public:
  BlockSystemSolver(Device& device, OrderingMemo& memo);
  BlockSystemSolver(const BlockSystemSolver&) = delete;
  BlockSystemSolver& operator=(const BlockSystemSolver&) = delete;
  ~BlockSystemSolver();

  /// Returns whether the matrix is positive definite. Refuses a system that is not well formed.
  bool solve(const alidade_block_system& system);

 private:
  class Direct;

  Device* device_;
  OrderingMemo* memo_;
  BlockPattern pattern_;
  std::unique_ptr<Direct> direct_;
};

}  // namespace alidade::host
