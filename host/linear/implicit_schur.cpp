#include "host/linear/implicit_schur.hpp"

#include <algorithm>
#include <atomic>

namespace alidade::host {
namespace {

/// Blocks summed in float have errors near this share of their diagonal, which must not make them
/// indefinite.
constexpr double kLeastFloatBlockDamping = 1e-6;

}  // namespace

ImplicitSchur::ImplicitSchur(ReducedSystem& system) : system_(&system) {
  Device& device = system.device();
  const Structure& structure = system.plan().structure();
  blocks_ = device.allocate<double>(structure.block_entries);
  inverses_ = device.allocate<double>(structure.block_entries);
  vectors_ = device.allocate<double>(std::int64_t{3} * system.size());
  block_rows_ = device.allocate<BlockRow>(system.size());
  product_ = device.allocate<std::int64_t>(system.size());
  state_ = device.allocate<PcgState>(1);
  report_ = device.allocate_report<PcgReport>(1);
  for (const KeptSet& set : structure.kept) {
    device.run(
        FindBlockRows{set.count, set.size, set.first_column, set.first_block, block_rows_.data()});
  }
  for (const BlockList& list : system.plan().diagonal_blocks()) {
    widest_factor_ = std::max(widest_factor_, list.left->kept_width());
  }
}

void ImplicitSchur::precondition(Damping damping) {
  Device& device = system_->device();
  const Structure& structure = system_->plan().structure();
  device.zero(blocks_.data(), structure.block_entries * std::int64_t{sizeof(double)});
  for (const BlockList& list : system_->plan().diagonal_blocks()) {
    const KeptSet& set = list.left_slot->set;
    SumBlocks job = list.sum(system_->linearization());
    job.matrix = blocks_.data() + set.first_block;
    job.right_variables = 1;
    job.left_step = std::int64_t{set.size} * set.size;
    job.leading_dimension = set.size;
    job.right_hand_side = system_->right_hand_side();
    job.diagonal = system_->diagonal();
    device.run(job);
  }
  if (system_->linearization().precision() == Precision::kFloat) {
    damping.factor = std::max(damping.factor, kLeastFloatBlockDamping);
  }
  for (const KeptSet& set : structure.kept) {
    device.run(InvertBlocks{set.count, set.size, blocks_.data() + set.first_block,
                            system_->diagonal() + set.first_column, damping,
                            inverses_.data() + set.first_block});
  }
}

void ImplicitSchur::solve(Damping damping, Accuracy accuracy) {
  precondition(damping);
  Device& device = system_->device();
  const std::int64_t size = system_->size();
  AdvancePcg advance{.precision = system_->linearization().precision(),
                     .start = true,
                     .size = system_->size(),
                     .widest_factor = widest_factor_,
                     .damping = damping,
                     .accuracy = accuracy,
                     .block_rows = block_rows_.data(),
                     .inverses = inverses_.data(),
                     .right_hand_side = system_->right_hand_side(),
                     .diagonal = system_->diagonal(),
                     .solution = system_->solution(),
                     .residual = vectors_.data(),
                     .preconditioned = vectors_.data() + size,
                     .image = vectors_.data() + 2 * size,
                     .direction = system_->direction(),
                     .product = product_.data(),
                     .state = state_.data(),
                     .report = report_.data()};
  *report_.data() = {};
  device.run(advance);
  advance.start = false;
  // The device decides when to stop. The host stays an iteration ahead, and that one does nothing.
  const std::atomic_ref<std::int32_t> done(report_.data()->done);
  for (std::int32_t queued = 0; queued < accuracy.max_iterations && done.load() == 0; ++queued) {
    system_->multiply(product_.data(), state_.data());
    device.run(advance);
    device.backend().keep_pace();
  }
}

}  // namespace alidade::host
