#include "host/linear/linear_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

/// Its indices have 32 bits.
constexpr std::int32_t kMostDenseUnknowns = 32768;
/// The automatic choice's dense matrix takes at most 128 MiB.
constexpr std::int32_t kMostAutomaticDenseUnknowns = 4096;
/// Up to here no sparse matrix repays its analysis.
constexpr std::int32_t kSurelyDenseUnknowns = 128;
/// Where points have been eliminated, it seldom does up to here.
constexpr std::int32_t kLikelyDenseUnknowns = 512;
/// Pairs of factors take about 40 bytes each while they are sorted. So many, and so many more for
/// each factor, are listed without being asked for.
constexpr double kFreePairs = 6e6;
constexpr double kPairsForEachFactor = 8;
constexpr double kFrugalPairs = 2e5;
/// Likewise the bytes of a sparse factor, and those for each entry of the Jacobians.
constexpr std::int64_t kFreeBytes = 256 << 20;
constexpr std::int64_t kBytesForEachEntry = 128;
/// Each pair of coupled tables is summed apart.
constexpr std::size_t kMostCoupledTables = 16;

/// About what PCG's first steps cost with their preconditioner, in iterations.
constexpr double kCheapPrice = 8;
/// A pose graph's accurate steps take PCG thousands of iterations.
constexpr double kCheapPoseGraphPrice = 1000;
/// Ordering a sparse matrix and placing its blocks, on the host; shared among about four steps.
constexpr double kPlanningSecondsForEachBlock = 100e-9 / 4;

}  // namespace

LinearChoice::LinearChoice(Plan& plan, const Speeds& speeds, std::optional<MethodKind> wanted,
                           bool frugal)
    : plan_(&plan), kind_(wanted.value_or(MethodKind::kImplicit)), automatic_(!wanted) {
  const std::int32_t size = plan.structure().reduced_size;
  if (size == 0) {
    kind_ = MethodKind::kDense;
  } else if (automatic_) {
    find_prices(speeds, frugal);
    choose_first();
  } else if (kind_ == MethodKind::kDense && size > kMostDenseUnknowns) {
    refuse(
        "a dense matrix takes at most {} unknowns, and there are {}; leave the option "
        "linear_solver at auto",
        kMostDenseUnknowns, size);
  }
  if (kind_ == MethodKind::kImplicit) {
    plan.diagonal_blocks();
    plan.couples();
  } else {
    plan.all_blocks();
  }
}

void LinearChoice::find_prices(const Speeds& speeds, bool frugal) {
  const Structure& structure = plan_->structure();
  double factors = 0;
  double entries = 0;
  for (const Group& group : structure.groups) {
    if (group.factors.size() > kMostCoupledTables) return;
    for (const FactorPlan& plan : group.factors) {
      factors += plan.range.count;
      entries += static_cast<double>(plan.range.residual_count()) *
                 (plan.kept_width() + plan.eliminated_size());
      iteration_seconds_ += speeds.pcg_iteration_seconds;
    }
  }
  iteration_seconds_ += speeds.product_entry_seconds * entries +
                        speeds.pcg_iteration_seconds * static_cast<double>(structure.priors.size());
  most_bytes_ = kFreeBytes + (frugal ? 0 : kBytesForEachEntry * static_cast<std::int64_t>(entries));

  double pairs = 0;
  double assembly = 0;
  for (const SlotPair& pair : plan_->slot_pairs()) {
    pairs += pair.factor_pairs;
    assembly += speeds.pcg_iteration_seconds + pair.factor_pairs * pair.left_slot->set.size *
                                                   pair.right_slot->set.size *
                                                   speeds.pair_entry_seconds;
  }
  const bool lists_little = frugal && structure.eliminates();
  const double most_pairs =
      lists_little ? kFrugalPairs : kFreePairs + kPairsForEachFactor * factors;
  if (pairs > std::min<double>(most_pairs, ALIDADE_MAX_COUNT)) return;
  prices_.assembly = assembly / iteration_seconds_;

  const double size = structure.reduced_size;
  const auto banded = [&](double width, double flops_share) {
    return (size * speeds.cholesky_column_seconds * flops_share +
            size * width * width * speeds.cholesky_flop_seconds) /
           iteration_seconds_;
  };
  if (size <= kMostAutomaticDenseUnknowns) prices_.dense = banded(size / std::numbers::sqrt3, 1);
  if (size <= (structure.eliminates() ? kLikelyDenseUnknowns : kSurelyDenseUnknowns)) return;
  if (!structure.eliminates()) analyse();

  // Until it is analysed, the sparse factor is guessed to be a band twice as wide as the rows.
  const double blocks = plan_->block_estimate();
  const double block_size = size / structure.block_count;
  const double width = std::min(2 * block_size * blocks / structure.block_count, size);
  if (!analysed_) {
    prices_.sparse = banded(width, std::min(4 * width / size, 1.0));
    prices_.planning = blocks * kPlanningSecondsForEachBlock / iteration_seconds_;
  }
  // An entry of compressed rows is as many bytes as three of a Jacobian's.
  prices_.formed_iteration = (speeds.pcg_iteration_seconds +
                              6 * blocks * block_size * block_size * speeds.product_entry_seconds) /
                             iteration_seconds_;
}

void LinearChoice::analyse() {
  const CholeskyPlan& cholesky = plan_->cholesky();
  prices_.sparse =
      cholesky.bytes() <= most_bytes_ ? cholesky.seconds() / iteration_seconds_ : kNever;
  prices_.planning = 0;
  analysed_ = true;
}

double LinearChoice::direct_price() const {
  return prices_.assembly + std::min(prices_.dense, prices_.sparse + prices_.planning);
}

MethodKind LinearChoice::direct_kind() const {
  return prices_.dense <= prices_.sparse + prices_.planning ? MethodKind::kDense
                                                            : MethodKind::kSparse;
}

void LinearChoice::choose_first() {
  const double limit = plan_->structure().eliminates() ? kCheapPrice : kCheapPoseGraphPrice;
  if (direct_price() <= limit && direct_kind() == MethodKind::kSparse && !analysed_) analyse();
  if (direct_price() <= limit) kind_ = direct_kind();
}

std::int32_t LinearChoice::allow(std::int32_t wanted) const {
  return static_cast<std::int32_t>(
      std::clamp<double>(std::ceil(direct_price() - spent_), 1, wanted));
}

void LinearChoice::note(const PcgReport& solve) {
  if (solve.converged == 0) spent_ += solve.iterations;
  longest_ = std::max(longest_, solve.iterations);
}

void LinearChoice::review() {
  if (kind_ == MethodKind::kDense || kind_ == MethodKind::kSparse) return;
  if (spent_ >= direct_price() && direct_kind() == MethodKind::kSparse && !analysed_) analyse();
  if (spent_ >= direct_price()) {
    kind_ = direct_kind();
  } else if (longest_ * (0.5 - prices_.formed_iteration) > prices_.assembly + prices_.planning) {
    kind_ = MethodKind::kExplicit;
  }
}

bool LinearChoice::retreat() {
  if (!automatic_ || plan_->structure().reduced_size == 0 || prices_.assembly == kNever)
    return false;
  prices_ = {};
  kind_ = MethodKind::kImplicit;
  return true;
}

}  // namespace alidade::host
