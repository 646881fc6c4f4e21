#include "host/linear/dense_schur.hpp"

#include <algorithm>

namespace alidade::host {

bool DenseSchur::can_solve(Plan& plan) {
  return plan.structure().reduced_size <= kMostUnknowns &&
         std::ranges::all_of(plan.slot_pairs(), [](const SlotPair& pair) {
           return pair.factor_pairs <= ALIDADE_MAX_COUNT;
         });
}

DenseSchur::DenseSchur(ReducedSystem& system)
    : system_(&system),
      matrix_(system.device().allocate<double>(std::int64_t{system.size()} * system.size())),
      failed_(system.device().allocate<std::int32_t>(1)) {}

void DenseSchur::solve(Damping damping) {
  Device& device = system_->device();
  const std::int64_t size = system_->size();
  device.zero(matrix_.data(), size * size * std::int64_t{sizeof(double)});
  for (const BlockList& list : system_->plan().all_blocks()) {
    const KeptSet& rows = list.left_slot->set;
    const KeptSet& columns = list.right_slot->set;
    SumBlocks job = list.sum(system_->linearization());
    job.matrix = matrix_.data() + rows.first_column + columns.first_column * size;
    job.right_variables = columns.count;
    job.left_step = rows.size;
    job.right_step = columns.size * size;
    job.leading_dimension = size;
    job.right_hand_side = system_->right_hand_side();
    job.diagonal = system_->diagonal();
    device.run(job);
  }
  device.run(PrepareDense{system_->size(), matrix_.data(), system_->right_hand_side(),
                          system_->diagonal(), damping, system_->solution()});
  device.lend([&](const alidade_host& host) {
    device.backend().solve_dense(host, matrix_.data(), system_->size(), system_->solution(),
                                 failed_.data());
  });
}

}  // namespace alidade::host
