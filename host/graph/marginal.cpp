#include "host/graph/marginal.hpp"

#include <algorithm>
#include <limits>

#include "host/fail.hpp"
#include "host/graph/prior_model.hpp"
#include "host/graph/quadratic.hpp"

namespace alidade::host {
namespace {

/// Its two matrices then take 1 GB, and its root about a minute.
constexpr std::int64_t kMostPriorColumns = 8192;

using Rows = Eigen::Map<const Quadratic::Matrix>;

Buffer<double> upload(Device& device, const auto& matrix) {
  return device.upload(std::span(matrix.data(), matrix.size()));
}

}  // namespace

Marginal::Marginal(Graph& graph, const std::vector<std::vector<std::uint8_t>>& removed,
                   bool holds_the_rest)
    : graph_(&graph),
      removed_(&removed),
      evaluator_(graph, {.level = std::numeric_limits<std::int32_t>::max(), .literal = true}),
      quadratic_(std::make_unique<Quadratic>()) {
  for (alidade_variable_set id = 0; id < std::ssize(graph.variables()); ++id) {
    const std::vector<std::uint8_t> known = known_coordinates(id, holds_the_rest);
    if (!known.empty())
      evaluator_.hold(id, held_.emplace_back(graph.device().upload(known)).data());
  }
}

Marginal::~Marginal() = default;

bool Marginal::is_removed(Variable variable) const {
  const std::vector<std::uint8_t>& flags = (*removed_)[variable.first];
  return !flags.empty() && flags[variable.second] != 0;
}

std::vector<std::uint8_t> Marginal::known_coordinates(alidade_variable_set id,
                                                      bool holds_the_rest) const {
  const VariableSet& set = graph_->variables()[id];
  std::vector<std::uint8_t> known = set.fixed().host();
  for (std::int64_t k = 0; k < std::ssize(known) && !holds_the_rest; ++k) {
    if (!is_removed({id, k / set.tangent_size()})) known[k] = 0;
  }
  if (!set.bounded() || (*removed_)[id].empty()) return known;
  known.resize(set.unknowns());
  const auto values =
      graph_->device().download(set.values(), std::int64_t{set.count()} * set.size());
  for (std::int64_t i = 0; i < set.count(); ++i) {
    for (int k = 0; k < set.additive_size() && is_removed({id, i}); ++k) {
      const std::int64_t coordinate = i * set.size() + k;
      if (set.is_bound(coordinate, values[coordinate])) known[i * set.tangent_size() + k] = 1;
    }
  }
  return known;
}

int Marginal::block_of(Variable variable) {
  const auto [place, added] = blocks_.emplace(variable, blocks_.size());
  if (added) quadratic_->add_block(graph_->variables()[variable.first].tangent_size());
  return place->second;
}

bool Marginal::touches(const Prior& prior) const {
  return std::ranges::any_of(prior.members, [&](const Prior::Member& member) {
    return std::ranges::any_of(member.variables,
                               [&](std::int32_t i) { return is_removed({member.set, i}); });
  });
}

void Marginal::add(const FactorRange& range) {
  Device& device = graph_->device();
  const auto& [type, rows, slots, constants, shared] = range.shape();
  const auto residuals = device.allocate<double>(range.residual_count());
  std::vector<Buffer<double>> memory;
  Blocks blocks{residuals.data(), {}};
  for (std::size_t s = 0; s < slots.size(); ++s) {
    memory.push_back(device.allocate<double>(range.residual_count() * slots[s].tangent_size));
    blocks.jacobians[s] = memory.back().data();
  }
  evaluator_.linearize(range, State(*graph_), blocks);

  const std::vector<double> values = device.download(residuals.data(), range.residual_count());
  std::vector<std::vector<double>> jacobians;
  std::vector<std::vector<std::int32_t>> indices;
  for (std::size_t s = 0; s < slots.size(); ++s) {
    jacobians.push_back(
        device.download(memory[s].data(), range.residual_count() * slots[s].tangent_size));
    indices.push_back(device.download(range.indices[s], range.count));
  }
  for (std::int64_t i = 0; i < range.count; ++i) {
    std::vector<Quadratic::Term> terms;
    bool finite = Rows(&values[i * rows], rows, 1).allFinite();
    for (std::size_t s = 0; s < slots.size(); ++s) {
      const Rows block(&jacobians[s][i * rows * slots[s].tangent_size], rows,
                       slots[s].tangent_size);
      if (graph_->variables()[slots[s].set].all_fixed() || block.isZero(0)) continue;
      finite = finite && block.allFinite();
      terms.push_back({block_of({slots[s].set, indices[s][i]}), block});
    }
    if (!finite) {
      fail(ALIDADE_NOT_FINITE, "{} has no finite value here; remove it or switch it off first",
           range.table->name_factor(device.download(range.numbering.origin + i, 1).front()));
    }
    quadratic_->add_factor(terms, Rows(&values[i * rows], rows, 1));
  }
}

void Marginal::add(const Prior& prior) {
  Device& device = graph_->device();
  const PriorModel model(evaluator_, prior, State(*graph_));
  const auto residuals = device.download(model.residuals(), prior.rows);
  const auto jacobian = device.download(model.jacobian(), std::int64_t{prior.rows} * prior.columns);
  const auto hessian =
      device.download(model.hessian(), std::int64_t{prior.columns} * prior.columns);
  const Eigen::VectorXd gradient = Rows(jacobian.data(), prior.rows, prior.columns).transpose() *
                                   Rows(residuals.data(), prior.rows, 1);
  if (!gradient.allFinite()) {
    fail(ALIDADE_NOT_FINITE, "the prior in set {} has no finite value here", prior.id);
  }
  std::vector<int> blocks;
  for (const Prior::Member& member : prior.members) {
    for (const std::int32_t i : member.variables) blocks.push_back(block_of({member.set, i}));
  }
  quadratic_->add_dense(blocks, Rows(hessian.data(), prior.columns, prior.columns), gradient);
}

std::optional<Prior> Marginal::finish() {
  Device& device = graph_->device();
  Prior prior;
  std::vector<int> going;
  std::vector<int> staying;
  for (const auto& [variable, block] : blocks_) {
    (is_removed(variable) ? going : staying).push_back(block);
    if (is_removed(variable)) continue;
    if (prior.members.empty() || prior.members.back().set != variable.first) {
      prior.members.push_back({variable.first, {}, prior.columns, {}, {}});
    }
    prior.members.back().variables.push_back(variable.second);
    prior.columns += graph_->variables()[variable.first].tangent_size();
    if (prior.columns > kMostPriorColumns) {
      refuse("the prior would be over more than {} coordinates; remove some of the factors first",
             kMostPriorColumns);
    }
  }
  if (staying.empty()) return std::nullopt;
  quadratic_->eliminate(going);
  const Quadratic::Root root = quadratic_->root(staying);
  if (root.jacobian.rows() == 0) return std::nullopt;

  prior.rows = static_cast<std::int32_t>(root.jacobian.rows());
  prior.residual = upload(device, root.residual);
  prior.jacobian = upload(device, root.jacobian);
  prior.hessian = upload(device, root.hessian);
  for (Prior::Member& member : prior.members) {
    const VariableSet& set = graph_->variables()[member.set];
    member.index = device.upload(member.variables);
    member.points = device.permuted(set.values(), set.size(), member.index.data(), member.count());
  }
  return prior;
}

}  // namespace alidade::host
