#include "host/linear/linear_choice.hpp"

#include <algorithm>
#include <cmath>

#include "host/fail.hpp"
#include "host/linear/dense_schur.hpp"

namespace alidade::host {
namespace {

/// The automatic method's dense matrix takes at most 128 MiB.
constexpr std::int32_t kMostAutomaticDenseUnknowns = 4096;
/// About what PCG's first steps cost with their preconditioner, in iterations.
constexpr double kCheapDensePrice = 8;

/// Its lists take at most 512 MiB while they are sorted.
constexpr std::int64_t kMostAutomaticPairs = 12'000'000;
/// The dense solver sums each pair of coupled tables apart.
constexpr std::size_t kMostCoupledTables = 16;

/// What one dense solve costs, in PCG iterations.
double dense_price(Plan& plan, const Speeds& speeds) {
  const Structure& structure = plan.structure();
  const auto crowded = [](const Group& group) { return group.factors.size() > kMostCoupledTables; };
  if (structure.reduced_size > kMostAutomaticDenseUnknowns ||
      std::ranges::any_of(structure.groups, crowded) || !DenseSchur::can_solve(plan)) {
    return INFINITY;
  }
  const double size = structure.reduced_size;
  double dense =
      size * speeds.cholesky_column_seconds + size * size * size / 3 * speeds.cholesky_flop_seconds;
  std::int64_t pairs = 0;
  for (const SlotPair& pair : plan.slot_pairs()) {
    pairs += pair.factor_pairs;
    const KeptSet& rows = pair.left_slot->set;
    const KeptSet& columns = pair.right_slot->set;
    const double share = rows.id == columns.id ? 0.5 : 1;
    dense += speeds.pcg_iteration_seconds + share * static_cast<double>(pair.factor_pairs) *
                                                rows.size * columns.size *
                                                speeds.pair_entry_seconds;
  }
  double iteration = 0;
  for (const Group& group : structure.groups) {
    for (const FactorPlan& factors : group.factors) {
      iteration += speeds.pcg_iteration_seconds +
                   speeds.product_entry_seconds * factors.count * factors.rows *
                       (factors.kept_width() + factors.eliminated_size);
    }
  }
  return pairs <= kMostAutomaticPairs ? dense / iteration : INFINITY;
}

}  // namespace

LinearChoice::LinearChoice(Plan& plan, const Speeds& speeds, LinearMethod method)
    : dense_(method == LinearMethod::kDenseSchur || plan.structure().reduced_size == 0) {
  if (dense_ && !DenseSchur::can_solve(plan)) {
    refuse(
        "option linear_solver is dense_schur, which takes at most {} kept unknowns (there are {}) "
        "and {} pairs of factors; leave it at auto",
        DenseSchur::kMostUnknowns, plan.structure().reduced_size, int{ALIDADE_MAX_COUNT});
  }
  if (method == LinearMethod::kAuto && !dense_) {
    credit_ = dense_price(plan, speeds);
    dense_ = credit_ <= kCheapDensePrice;
  }
  if (dense_) {
    plan.all_blocks();
  } else {
    plan.diagonal_blocks();
  }
}

std::int32_t LinearChoice::allow(std::int32_t wanted) const {
  return static_cast<std::int32_t>(std::min<double>(wanted, std::ceil(credit_)));
}

void LinearChoice::charge(std::int32_t iterations) {
  credit_ -= iterations;
  dense_ = credit_ <= 0;
}

}  // namespace alidade::host
