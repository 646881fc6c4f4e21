// A trust region for each eliminated variable.
//
// One damping cannot suit a whole graph. Among a million points a few are seen with almost no
// parallax, and their steps in depth are wild: one may leap through its cameras into a worse
// minimum that it never leaves, while the total cost falls and the step is accepted. Damping
// everything enough to stop that is slow.
//
// But with the kept variables fixed, each track's cost depends on its own variable alone. So a
// variable whose step is mostly along a weak direction also gets a cautious step, with more
// damping. Two evaluations of the graph give every such track's cost after both. The variable takes
// the better one, and where that is the cautious one its own damping is raised for the next steps.
#pragma once

#include <cstdint>

#include "host/backend/kernels/elimination.hpp"

namespace alidade::host::kernels {

/// A variable's record, once its step has been made.
class GuardRecord {
 public:
  ALIDADE_FN GuardRecord(const EliminatedBlocks& blocks, std::int64_t variable)
      : record_(blocks.record(variable)), size_(blocks.size) {}

  /// The damped curvature along the two steps' difference, as a share of D; 0 if there is one step.
  [[nodiscard]] ALIDADE_FN double& curvature() const { return record_[0]; }
  [[nodiscard]] ALIDADE_FN double& cautious_squares() const { return record_[1]; }
  /// The variable's value after whichever step is not in the trial state.
  [[nodiscard]] ALIDADE_FN double* other_value() const { return record_ + 2; }

  ALIDADE_FN void swap_with(double* trial) const {
    for (int k = 0; k < size_; ++k) {
      const double held = trial[k];
      trial[k] = other_value()[k];
      other_value()[k] = held;
    }
  }

 private:
  double* record_;
  int size_;
};

/// Replaces `trial` by the value after the cautious step, if the two are worth comparing. With A
/// the damped block, the full step is longer by (A + extra D)^-1 extra D step.
template <int Size>
ALIDADE_FN void guard_step(const BlockFactor<Size>& block, const double (&weights)[Size],
                           const double (&step)[Size], double damping, double least_difference,
                           const GuardRecord& record, double (&trial)[Size]) {
  record.curvature() = 0;
  const double extra = kCautiousDamping - damping;
  if (!(extra > 0)) return;

  double cautious[Size * Size];
  multiply_out(Size, block.lower, cautious);
  double excess[Size];
  ALIDADE_UNROLL
  for (int k = 0; k < Size; ++k) {
    cautious[k + k * Size] += extra * weights[k];
    excess[k] = extra * weights[k] * step[k];
  }
  factorise(Size, cautious, kLeastEliminatedPivot);
  solve_lower(Size, cautious, excess);
  solve_upper(Size, cautious, excess);

  double curved = 0;  // excess' A excess
  double length = 0;  // excess' D excess
  double whole = 0;   // step' D step
  ALIDADE_UNROLL
  for (int k = 0; k < Size; ++k) {
    curved += extra * weights[k] * excess[k] * (step[k] - excess[k]);
    length += weights[k] * excess[k] * excess[k];
    whole += weights[k] * step[k] * step[k];
  }
  if (!(curved > least_difference && 4 * length > whole)) return;

  record.curvature() = curved / length;
  ALIDADE_UNROLL
  for (int k = 0; k < Size; ++k) {
    record.other_value()[k] = trial[k];
    trial[k] -= excess[k];
  }
}

ALIDADE_FN double track_squares(const EliminatedBlocks& blocks, std::int64_t variable) {
  double squares = 0;
  for (int set = 0; set < blocks.table_count; ++set) {
    const Tracks tracks = blocks.tracks[set];
    const std::int64_t end = std::int64_t{tracks.starts[variable + 1]} * tracks.rows;
    ALIDADE_LOAD_AHEAD(8)
    for (auto row = std::int64_t{tracks.starts[variable]} * tracks.rows; row < end; ++row) {
      squares += tracks.residuals[row] * tracks.residuals[row];
    }
  }
  return squares;
}

struct TryFullStep {
  TryFullSteps job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const GuardRecord record(job.blocks, variable);
    if (record.curvature() == 0) return;
    record.cautious_squares() = track_squares(job.blocks, variable);
    record.swap_with(job.trial + variable * job.blocks.size);
  }
};

template <class Executor>
void run(const Executor& executor, const TryFullSteps& job) {
  executor.for_each(job.blocks.count, TryFullStep{job});
}

struct ChooseStep {
  /// After a step that failed, the next is about a fifth as long.
  static constexpr double kRaise = 4;
  static constexpr float kFade = 0.1F;
  static constexpr double kMostOwnDamping = 1e-3;
  ChooseSteps job;

  ALIDADE_FN double operator()(std::int64_t variable) const {
    const GuardRecord record(job.blocks, variable);
    const double squares = track_squares(job.blocks, variable);
    float& own = job.blocks.own_damping[variable];
    if (record.curvature() == 0 || squares <= record.cautious_squares()) {
      if (own > 0) own = own > 1e-20F ? own * kFade : 0;
      return squares;
    }
    own = static_cast<float>(fmin(kRaise * record.curvature(), kMostOwnDamping));
    record.swap_with(job.trial + variable * job.blocks.size);
    return record.cautious_squares();
  }
};

template <class Executor>
void run(const Executor& executor, const ChooseSteps& job) {
  executor.reduce(job.blocks.count, ChooseStep{job}, job.report);
}

}  // namespace alidade::host::kernels
