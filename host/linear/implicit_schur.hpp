#pragma once

#include "host/linear/reduced_system.hpp"

namespace alidade::host {

/// Conjugate gradients on the reduced system, which is never formed, preconditioned by the inverses
/// of its diagonal blocks.
class ImplicitSchur {
 public:
  explicit ImplicitSchur(ReducedSystem& system);

  /// Leaves the system's solution queued.
  void solve(Damping damping, Accuracy accuracy);
  /// Once the device has been waited for.
  [[nodiscard]] PcgReport report() const { return *report_.data(); }

 private:
  void precondition(Damping damping);

  ReducedSystem* system_;
  std::int32_t widest_factor_ = 0;
  Buffer<double> blocks_, inverses_, vectors_;
  Buffer<BlockRow> block_rows_;
  Buffer<std::int64_t> product_;
  Buffer<PcgState> state_;
  Buffer<PcgReport> report_;
};

}  // namespace alidade::host
