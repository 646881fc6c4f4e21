// The blocks that are asked for are added to the Hessian's pattern, and the sparse factor is turned
// into the inverse on that pattern. So any number of blocks costs a few factorisations.
//
// Pivots tell the rank badly: rounding can leave a free gauge a larger one than a long chain has by
// right. But with D the diagonal of H, and e each eigenvalue of D^-1 H,
//
//   m trace(D (H + m D)^-1) = the sum of m / (e + m),
//
// which counts the eigenvalues below m.
#include "host/solver/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "host/fail.hpp"
#include "host/linear/reduced_system.hpp"

namespace alidade::host {
namespace {

/// A hundred times the rounding of an eigenvalue. One that small leaves a covariance two digits.
constexpr double kLeastEigenvalue = 1e-14;

enum class Unknown : std::uint8_t { kFree, kFixed, kUnused };

std::vector<Unknown> classify(Graph& graph, alidade_variable_set id, std::int32_t level) {
  const VariableSet& set = graph.variables()[id];
  const std::vector<std::uint8_t>& fixed = set.fixed().host();
  const auto used = graph.device().download(graph.used_variables(id, level).data(), set.count());
  std::vector<Unknown> kinds(set.unknowns(), Unknown::kFree);
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    if (used[k / set.tangent_size()] == 0) kinds[k] = Unknown::kUnused;
    if (!fixed.empty() && fixed[k] != 0) kinds[k] = Unknown::kFixed;
  }
  return kinds;
}

BlockPattern pattern_with(Plan& plan, const std::vector<BlockRequest>& requests) {
  BlockPattern pattern = pattern_of(plan.structure(), plan.all_blocks());
  for (const BlockRequest& request : requests) {
    const KeptSet* rows = plan.structure().find_kept(request.row_set);
    const KeptSet* columns = plan.structure().find_kept(request.column_set);
    for (std::int64_t i = 0; rows != nullptr && columns != nullptr && i < request.count(); ++i) {
      pattern.pairs.push_back(
          {rows->first_block + request.rows[i], columns->first_block + request.columns[i]});
    }
  }
  return pattern;
}

class Inverse {
 public:
  Inverse(Graph& graph, Plan& plan, Linearization& linearization,
          const std::vector<BlockRequest>& requests)
      : device_(&graph.device()),
        structure_(&plan.structure()),
        system_(graph, plan, linearization),
        cholesky_(*device_, pattern_with(plan, requests)),
        placement_(plan.place(places_in(cholesky_))),
        matrix_(*device_, cholesky_) {}

  /// Of H + shift D, with 1 for each column of zeros. Returns false if that is not positive
  /// definite.
  bool find(double shift) {
    matrix_.clear();
    system_.reduce({0, 0}, placement_, matrix_.values());
    diagonal_ = device_->download(system_.diagonal(), system_.size());
    std::vector<double> added(diagonal_.size());
    std::ranges::transform(diagonal_, added.begin(),
                           [&](double entry) { return entry == 0 ? 1 : shift * entry; });
    const auto failed = device_->allocate<std::int32_t>(1);
    matrix_.factorise(device_->upload(added).data(), failed.data());
    if (device_->download(failed.data(), 1).front() != 0) return false;
    matrix_.invert();
    return true;
  }

  [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }

  /// trace(D inverse)
  double weighted_trace() {
    std::vector<Place> from;
    std::vector<Place> to;
    for (std::int32_t block = 0; block < structure_->block_count; ++block) {
      const Place place = cholesky_.place(block, block);
      for (std::int64_t k = 0; k < structure_->set_of_block(block).size; ++k) {
        from.push_back({place.offset + k * (place.row_step + place.column_step), 0, 0});
        to.push_back({std::ssize(to), 0, 0});
      }
    }
    BlockCopy(*device_, 1, 1, from, to).run(*device_, matrix_.values(), system_.solution());
    return device_
        ->report_of(Dot{system_.size(),
                        system_.solution(),
                        system_.diagonal(),
                        system_.diagonal(),
                        {1, 1},
                        nullptr})
        .plain;
  }

  std::vector<double> blocks(const BlockRequest& request) {
    const KeptSet* rows = structure_->find_kept(request.row_set);
    const KeptSet* columns = structure_->find_kept(request.column_set);
    const auto values = device_->zeros<double>(request.count() * request.entries());
    std::vector<Place> from;
    std::vector<Place> to;
    for (std::int64_t i = 0; rows != nullptr && columns != nullptr && i < request.count(); ++i) {
      from.push_back(cholesky_.place(rows->first_block + request.rows[i],
                                     columns->first_block + request.columns[i]));
      to.push_back(request.place(i));
    }
    BlockCopy(*device_, request.height, request.width, from, to)
        .run(*device_, matrix_.values(), values.data());
    return device_->download(values.data(), request.count() * request.entries());
  }

 private:
  Device* device_;
  const Structure* structure_;
  ReducedSystem system_;
  CholeskyPlan cholesky_;
  Placement placement_;
  SparseCholesky matrix_;
  std::vector<double> diagonal_;
};

/// Leaves the inverse itself if there is no defect.
alidade_covariance_info find_rank(Inverse& inverse, const Structure& structure,
                                  const std::vector<std::vector<Unknown>>& kinds) {
  alidade_covariance_info info{};
  const bool definite = inverse.find(0);
  for (const KeptSet& set : structure.kept) {
    for (std::size_t k = 0; k < kinds[set.id].size(); ++k) {
      if (kinds[set.id][k] != Unknown::kFree) continue;
      ++info.unknowns;
      if (inverse.diagonal()[set.first_column + k] == 0) ++info.rank_defect;
    }
  }
  if (definite && kLeastEigenvalue * inverse.weighted_trace() < 1) return info;

  double shift = 10 * kLeastEigenvalue;
  bool shifted = inverse.find(shift);
  while (!shifted && shift < 1) shifted = inverse.find(shift *= 10);
  const auto count =
      shifted ? static_cast<std::int32_t>(std::lround(shift * inverse.weighted_trace())) : 0;
  info.rank_defect += std::max(count, 1);
  return info;
}

void mark_unknowns(const BlockRequest& request, const std::vector<std::vector<Unknown>>& kinds,
                   std::vector<double>& values) {
  for (std::int64_t k = 0; k < std::ssize(values); ++k) {
    const std::int64_t i = k / request.entries();
    const Unknown row = kinds[request.row_set][std::int64_t{request.rows[i]} * request.height +
                                               k / request.width % request.height];
    const Unknown column =
        kinds[request.column_set]
             [std::int64_t{request.columns[i]} * request.width + k % request.width];
    if (row == Unknown::kUnused || column == Unknown::kUnused) values[k] = NAN;
    if (row == Unknown::kFixed || column == Unknown::kFixed) values[k] = 0;
  }
}

}  // namespace

alidade_covariance_info find_covariance(Graph& graph, Plan& plan, std::int32_t level,
                                        Storage storage,
                                        const std::vector<BlockRequest>& requests) {
  const State state(graph);
  Linearization linearization(graph, plan.structure().parts(), {.level = level, .literal = true},
                              storage);
  linearization.linearize(state);
  if (const auto cause = linearization.find_non_finite()) {
    fail(ALIDADE_NOT_FINITE, "there is no covariance here: {}", *cause);
  }
  std::vector<std::vector<Unknown>> kinds(graph.variables().size());
  for (alidade_variable_set id = 0; id < std::ssize(kinds); ++id)
    kinds[id] = classify(graph, id, level);

  Inverse inverse(graph, plan, linearization, requests);
  const alidade_covariance_info info = find_rank(inverse, plan.structure(), kinds);
  for (const BlockRequest& request : requests) {
    std::vector<double> values(request.count() * request.entries(), NAN);
    if (info.rank_defect == 0) {
      values = inverse.blocks(request);
      mark_unknowns(request, kinds, values);
    }
    request.answer(graph.device(), graph.device().upload(values).data());
  }
  return info;
}

}  // namespace alidade::host
