#include "tests/support/dense_values.hpp"

#include <cmath>
#include <deque>

namespace alidade::test {
namespace {

std::vector<alidade_variable_set_info> sets_of(const Graph& graph) {
  return list<alidade_variable_set_info>(alidade_graph_describe_variables, graph.get());
}

}  // namespace

double largest_difference(const RowMatrix& a, const RowMatrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return INFINITY;
  double largest = 0;
  for (Eigen::Index k = 0; k < a.size(); ++k) {
    if (std::isnan(a(k)) && std::isnan(b(k))) continue;
    const double difference = std::abs(a(k) - b(k));
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

Eigen::VectorXd state_of(const Graph& graph) {
  std::vector<double> state;
  for (auto set = static_cast<int>(sets_of(graph).size()); set-- > 0;) {
    const std::vector<double> values = graph.values(set);
    state.insert(state.begin(), values.begin(), values.end());
  }
  return Eigen::Map<const Eigen::VectorXd>(state.data(), std::ssize(state));
}

void write_state(Graph& graph, const Eigen::VectorXd& state) {
  const double* values = state.data();
  alidade_variable_set set = 0;
  for (const alidade_variable_set_info& info : sets_of(graph)) {
    graph.write_variables(set++, matrix(values, info.count, info.size));
    values += std::int64_t{info.count} * info.size;
  }
}

RowMatrix assembled(const Graph& graph,
                    const std::function<void(const std::vector<Blocks>&)>& ask) {
  const std::vector<alidade_variable_set_info> sets = sets_of(graph);
  std::vector<int> firsts{0};
  for (const auto& set : sets) firsts.push_back(firsts.back() + set.count * set.tangent_size);
  std::deque<std::pair<Graph::Numbers, RowMatrix>> memory;
  std::vector<Blocks> wanted;
  for (int rows = 0; rows < std::ssize(sets); ++rows) {
    for (int columns = 0; columns < std::ssize(sets); ++columns) {
      auto& [pairs, blocks] = memory.emplace_back();
      blocks.resize(Eigen::Index{sets[rows].count} * sets[columns].count,
                    Eigen::Index{sets[rows].tangent_size} * sets[columns].tangent_size);
      for (int i = 0; i < blocks.rows(); ++i) {
        pairs.insert(pairs.end(), {i % sets[rows].count, i / sets[rows].count});
      }
      wanted.push_back({rows, columns, matrix(pairs, 2), array_of(blocks)});
    }
  }
  ask(wanted);
  RowMatrix all(firsts.back(), firsts.back());
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const auto& [pairs, blocks] = memory[k];
    const Eigen::Index height = sets[wanted[k].row_set].tangent_size;
    const Eigen::Index width = sets[wanted[k].column_set].tangent_size;
    for (Eigen::Index i = 0; i < blocks.rows(); ++i) {
      all.block(firsts[wanted[k].row_set] + pairs[2 * i] * height,
                firsts[wanted[k].column_set] + pairs[2 * i + 1] * width, height, width) =
          Eigen::Map<const RowMatrix>(&blocks(i, 0), height, width);
    }
  }
  return all;
}

RowMatrix covariance_of(Graph& graph, const Options& options) {
  return assembled(graph, [&](const auto& wanted) { graph.covariance(wanted, options); });
}

}  // namespace alidade::test
