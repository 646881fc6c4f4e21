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
  for (const SlotPair& pair : plan.slot_pairs()) {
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
  return dense / iteration;
}

}  // namespace

LinearChoice::LinearChoice(Plan& plan, const Speeds& speeds, LinearMethod method,
                           std::int32_t most_iterations)
    : dense(method == LinearMethod::kDenseSchur || plan.structure().reduced_size == 0),
      max_iterations(most_iterations) {
  if (dense && !DenseSchur::can_solve(plan)) {
    refuse(
        "option linear_solver is dense_schur, which takes at most {} kept unknowns (there are {}) "
        "and {} pairs of factors; leave it at auto",
        DenseSchur::kMostUnknowns, plan.structure().reduced_size, int{ALIDADE_MAX_COUNT});
  }
  if (method == LinearMethod::kAuto && !dense) {
    const double price = dense_price(plan, speeds);
    dense = price <= kCheapDensePrice;
    may_turn_dense = price <= max_iterations;
    if (may_turn_dense) max_iterations = static_cast<std::int32_t>(std::ceil(price));
  }
  if (dense) {
    plan.all_blocks();
  } else {
    plan.diagonal_blocks();
  }
}

}  // namespace alidade::host
