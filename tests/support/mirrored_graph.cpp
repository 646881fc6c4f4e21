#include "tests/support/mirrored_graph.hpp"

#include <algorithm>
#include <map>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using Form = MirroredGraph::Form;

RowMatrix gram(const RowMatrix& rows) { return rows.transpose().lazyProduct(rows); }

void append_as(Form form, const RowMatrix& information, std::vector<double>& entries) {
  for (Eigen::Index row = 0; row < (form == Form::kScalar ? 1 : information.rows()); ++row) {
    const Eigen::Index end = form <= Form::kTriangle ? information.cols() : row + 1;
    for (Eigen::Index column = form == Form::kSquare ? 0 : row; column < end; ++column) {
      entries.push_back(information(row, column));
    }
  }
}

/// What the model knows of `staying` once it is minimised over `going`, as one factor.
AffineGraph::Factor prior_of(const AffineGraph& problem,
                             const std::vector<AffineGraph::Variable>& going,
                             const std::vector<AffineGraph::Variable>& staying,
                             const DenseModel& model) {
  const std::vector<int> lost = problem.columns(going);
  const std::vector<int> kept = problem.columns(staying);
  const double least = 1e-12 * model.hessian.diagonal().maxCoeff();
  const RowMatrix whiten = Spectrum(model.hessian(lost, lost), least).rows(-0.5);
  const RowMatrix coupling = whiten.lazyProduct(RowMatrix(model.hessian(lost, kept)));
  const Eigen::VectorXd pull = whiten.lazyProduct(Eigen::VectorXd(model.gradient(lost)));
  const Eigen::VectorXd gradient = model.gradient(kept) - coupling.transpose().lazyProduct(pull);
  const Spectrum known(RowMatrix(model.hessian(kept, kept)) - gram(coupling), least);
  const RowMatrix a = known.rows(0.5);
  const Eigen::VectorXd point = problem.start()(kept);
  return {staying, a, a.lazyProduct(point) - known.rows(-0.5).lazyProduct(gradient),
          RowMatrix::Identity(a.rows(), a.rows())};
}

}  // namespace

MirroredGraph::MirroredGraph(Context& context, AffineGraph problem)
    : AffineGraph(std::move(problem)), graph(make_graph(context)), added_(factor_sets.size()) {}

void MirroredGraph::add_drawn() {
  for (; added_ < factor_sets.size(); ++added_) add_to(graph, factor_sets[added_]);
}

Graph::Numbers MirroredGraph::append(alidade_variable_set set, int count) {
  VariableSet& own = variable_sets[set];
  const RowMatrix values = normal(count, own.size);
  Graph::Numbers numbers;
  for (int i = 0; i < count; ++i) {
    numbers.push_back(own.removed.empty() ? own.count() : *own.removed.begin());
    if (own.removed.erase(numbers[i]) == 0)
      own.coordinates.resize(own.coordinates.size() + own.size);
    for (int k = 0; k < own.size; ++k) own.coordinates[numbers[i] * own.size + k] = {values(i, k)};
  }
  CHECK(graph.append_variables(set, array_of(values)) == numbers);
  return numbers;
}

void MirroredGraph::set_information(alidade_factor_set set, Form form, Definiteness definiteness,
                                    bool shared) {
  FactorSet& own = factor_sets[set];
  const int count = shared ? 1 : static_cast<int>(own.factors.size());
  if (count == 0) return;
  std::vector<double> entries;
  for (int i = 0; i < count; ++i) {
    const RowMatrix identity = RowMatrix::Identity(own.rows, own.rows);
    const RowMatrix axes =
        form <= Form::kTriangle ? Spectrum(gram(normal(own.rows, own.rows)), -1).vectors : identity;
    Eigen::VectorXd values = (normal(own.rows, 1) / 2).array().exp();
    if (definiteness != Definiteness::kPositive && i % 2 == 0) {
      values[0] *= definiteness == Definiteness::kSemi ? 0 : -1;
    }
    if (form == Form::kScalar) values.setConstant(double{values[0]});
    const auto with = [&](const Eigen::VectorXd& eigenvalues) -> RowMatrix {
      return axes.transpose().lazyProduct(RowMatrix(eigenvalues.asDiagonal() * axes));
    };
    append_as(form, with(values), entries);
    for (int k = i; k < (shared ? std::ssize(own.factors) : i + 1); ++k) {
      own.factors[k].information = with(values.cwiseMax(0));
    }
  }
  CHECK(graph.set_information(set, matrix(entries, std::ssize(entries) / count)) ==
        (definiteness == Definiteness::kIndefinite ? (count + 1) / 2 : 0));
}

void MirroredGraph::set_loss(alidade_factor_set set, const std::string& loss, double scale) {
  factor_sets[set].loss = loss;
  factor_sets[set].scale = scale;
  graph.set_loss(set, loss.empty() ? nullptr : loss.c_str(), {scale});
}

void MirroredGraph::set_levels(alidade_factor_set set, const Graph::Numbers& levels) {
  Graph::Numbers all;
  for (Factor& factor : factor_sets[set].factors) {
    factor.level = all.emplace_back(levels[all.size() % levels.size()]);
  }
  graph.set_levels(set, matrix(levels.size() == 1 ? levels : all, 1));
}

void MirroredGraph::write_constants(alidade_factor_set set) {
  FactorSet& own = factor_sets[set];
  const bool both = random.below(2) == 0;
  for (Factor& factor : own.factors) {
    factor.b = normal(own.rows, 1);
    if (both) factor.a *= 0.5 + random.uniform();
  }
  const auto [a, b] = own.constants(width(own));
  std::vector<Graph::Constant> constants{{"b", array_of(b)}};
  if (both) constants.emplace_back("a", array_of(a));
  graph.write_constants(set, constants);
}

void MirroredGraph::fix(alidade_variable_set set, double share, bool whole) {
  VariableSet& own = variable_sets[set];
  const Graph::Numbers which = own.in_use();
  std::vector<std::uint8_t> flags;
  for (const int i : which) {
    for (int k = 0; k < own.size; ++k) {
      if (k == 0 || !whole) flags.push_back(random.uniform() < share ? 1 : 0);
      own.coordinates[i * own.size + k].fixed = flags.back() != 0;
    }
  }
  graph.set_fixed(set, matrix(which, 1), matrix(flags, whole ? 1 : own.size));
}

void MirroredGraph::bound(alidade_variable_set set, double reach) {
  std::vector<double> lower;
  std::vector<double> upper;
  for (Coordinate& coordinate : variable_sets[set].coordinates) {
    if (random.below(5) != 0) coordinate.lower = -reach * random.uniform();
    if (random.below(5) != 0) coordinate.upper = reach * random.uniform();
    lower.push_back(coordinate.lower);
    upper.push_back(coordinate.upper);
  }
  const int size = variable_sets[set].size;
  graph.set_bounds(set, std::nullopt, matrix(lower, size), matrix(upper, size));
}

void MirroredGraph::remove_factors(alidade_factor_set set, const Graph::Numbers& which) {
  for (const int i : which) factor_sets[set].factors[i].removed = true;
  graph.remove_factors(set, matrix(which, 1));
}

alidade_factor_set MirroredGraph::drop(const std::vector<Variable>& removed, bool marginalises) {
  const auto goes = [&](Variable variable) { return std::ranges::count(removed, variable) > 0; };
  AffineGraph lost = *this;
  std::set<Variable> neighbours;
  std::size_t id = factor_sets.size();
  for (std::size_t set = 0; set < factor_sets.size(); ++set) {
    const bool is_prior = factor_sets[set].sets.empty();
    for (std::size_t i = 0; Factor& factor : factor_sets[set].factors) {
      const bool touched = !factor.removed && std::ranges::any_of(factor.variables, goes);
      const bool counts = touched && (marginalises || is_prior);
      lost.factor_sets[set].factors[i++].removed = !counts;
      factor.removed = factor.removed || touched;
      if (counts && !marginalises) id = std::min(id, set);
      if (counts && is_prior) neighbours.insert(factor.variables.begin(), factor.variables.end());
    }
  }
  std::erase_if(neighbours, goes);
  for (const auto [set, number] : marginalises ? std::set<Variable>() : neighbours) {
    VariableSet& own = lost.variable_sets[set];
    for (int k = 0; k < own.size; ++k) own.coordinates[number * own.size + k].fixed = false;
  }
  const DenseModel model(lost, start(), ALIDADE_MAX_COUNT);
  for (int set = 0; set < std::ssize(variable_sets); ++set) {
    for (const int number : variable_sets[set].in_use()) {
      const bool known = !model.hessian.diagonal()(columns({{set, number}})).isZero(0);
      if (known && !goes({set, number})) neighbours.insert({set, number});
    }
  }
  const Factor prior =
      neighbours.empty() ? Factor{}
                         : prior_of(*this, removed, {neighbours.begin(), neighbours.end()}, model);
  for (const auto [set, number] : removed) {
    VariableSet& own = variable_sets[set];
    own.removed.insert(number);
    for (int k = number * own.size; k < (number + 1) * own.size; ++k) {
      own.coordinates[k] = {own.coordinates[k].value};
    }
  }
  if (prior.a.rows() == 0) return -1;
  factor_sets.resize(std::max(factor_sets.size(), id + 1));
  factor_sets[id] = {static_cast<int>(prior.a.rows()), {}, {prior}, ""};
  added_ = factor_sets.size();
  return static_cast<alidade_factor_set>(id);
}

void MirroredGraph::remove_variables(alidade_variable_set set, const Graph::Numbers& which) {
  std::vector<Variable> removed;
  for (const int i : which) removed.push_back({set, i});
  drop(removed, false);
  graph.remove_variables(set, which);
}

void MirroredGraph::marginalise(const std::vector<Variable>& removed) {
  std::map<alidade_variable_set, Graph::Numbers> lists;
  for (const auto [set, number] : removed) lists[set].push_back(number);
  const alidade_factor_set prior = drop(removed, true);
  REQUIRE(graph.marginalise({lists.begin(), lists.end()}) == prior);
  if (prior >= 0) REQUIRE(graph.factors(prior).residual_size == factor_sets[prior].rows);
}

}  // namespace alidade::test
