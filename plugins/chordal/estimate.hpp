/// The chordal relaxation (Martinec and Pajdla, 2007). Each edge asks that R_to = R_from R, which
/// is linear in the entries if they need not make rotations. Those are solved for and projected,
/// and the positions then follow from a second linear system of the same pattern.
#pragma once

#include <cmath>
#include <numeric>
#include <optional>

#include "pose_graph.hpp"

namespace alidade::chordal {

/// Weights are raised by this share of their mean, so that singular ones still hold their nodes.
constexpr double kLeastWeight = 1e-6;
/// Where loops disagree, the relaxed rotations shrink with the distance from a known one. Below
/// this size, which takes thousands of loops in a row, their squares are lost.
constexpr double kLeastSize = 1e-140;

template <int D>
class Estimate {
 public:
  Estimate(const kernel::Cpu& threads, const alidade_initialiser_call& call, PoseGraph<D>& graph)
      : threads_(threads), call_(&call), graph_(&graph), starts_(graph.nodes.size() + 2) {
    pairs_.reserve(2 * graph.edges.size());
    pair_of_.reserve(graph.edges.size());
    for (const Edge<D>& edge : graph.edges) {
      const bool paired = edge.from != edge.to && edge.from != graph.world();
      pair_of_.push_back(paired ? static_cast<std::int32_t>(pairs_.size() / 2) : -1);
      if (paired) {
        pairs_.push_back(edge.from);
        pairs_.push_back(edge.to);
      }
      ++starts_[edge.from + 2];
      ++starts_[edge.to + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    incident_.resize(starts_.back());
    for (std::int32_t k = 0; k < std::ssize(graph.edges); ++k) {
      const Edge<D>& edge = graph.edges[k];
      incident_[starts_[edge.from + 1]++] = {k, edge.to, edge.turns};
      incident_[starts_[edge.to + 1]++] = {k, edge.from, edge.turns};
    }
  }

  /// Returns false if a system has no solution.
  bool find_poses() {
    if (!find_rotations()) return false;
    // Positions count from a known one, so that a scene far from the origin loses no digits.
    for (const Step& step : span_forest(&Node<D>::position_known, false)) {
      graph_->nodes[step.to].position = graph_->nodes[step.from].position;
    }
    return adjust_positions();
  }

  /// Keeps the rotations. Every part must be held by now.
  bool adjust_positions() {
    const std::vector<Node<D>>& nodes = graph_->nodes;
    const double least =
        least_weight([](const Edge<D>& edge) { return edge.position_weight.trace() / D; });
    const auto x = minimise<D, 1>(&Node<D>::position_known, [&](const Edge<D>& edge) {
      const Node<D>& from = nodes[edge.from];
      return Term<D, 1>{Matrix<D>::Identity(),
                        from.rotation * edge.position_weight * from.rotation.transpose() +
                            least * Matrix<D>::Identity(),
                        (from.position - nodes[edge.to].position) + from.rotation * edge.position};
    });
    if (!x) return false;
    for_each_node([&](std::int64_t i, Node<D>& node) { node.position += Vector<D>(&(*x)[D * i]); });
    return true;
  }

  /// Odometry drifts by more than a rigid fit can undo. Rotations and positions are relaxed
  /// together here, as the rows of [R p], so that fixes turn the poses near them. Only rotations
  /// are kept.
  void bend_to_fixes() {
    constexpr int kSize = D + 1;
    const auto columns = [](const Matrix<D>& rotation, const Vector<D>& position) {
      return (Eigen::Matrix<double, kSize, D>() << rotation.transpose(), position.transpose())
          .finished();
    };
    const double least =
        least_weight([](const Edge<D>& edge) { return edge.position_weight.trace() / D; });
    const auto x = minimise<kSize, D>(&Node<D>::rigid, [&](const Edge<D>& edge) {
      const Node<D>& from = graph_->nodes[edge.from];
      const Node<D>& to = graph_->nodes[edge.to];
      Term<kSize, D> term{Matrix<kSize>::Identity(), Matrix<kSize>::Zero(),
                          columns(Matrix<D>::Zero(),
                                  (from.position - to.position) + from.rotation * edge.position)};
      term.turn.template leftCols<D>() = columns(edge.rotation, edge.position);
      Vector<kSize> point = Vector<kSize>::Unit(D);
      if (const Fix<D>* fix = graph_->fix_of(edge)) point.template head<D>() = fix->lever_arm;
      term.weight = (edge.position_weight.trace() / D + least) * point * point.transpose();
      if (edge.turns) {
        // A small turn changes the entries by the root of 2 times its angle.
        term.weight.diagonal().template head<D>().setConstant(edge.rotation_weight / 2);
        term.target.template topRows<D>() =
            (from.rotation * edge.rotation - to.rotation).transpose();
      }
      return term;
    });
    if (!x) return;
    for_each_node([&](std::int64_t i, Node<D>& node) {
      if (node.rigid || node.rotation_known) return;
      for (std::int64_t k = 0; k < D; ++k) {
        node.rotation.row(k) += Vector<D>(&(*x)[kSize * (k * graph_->world() + i)]);
      }
      node.rotation = polar_rotation<D>(node.rotation);
    });
  }

 private:
  using Known = bool Node<D>::*;

  /// The weighted square of `x_to - turn x_from - target`, for each of K columns.
  template <int B, int K>
  struct Term {
    Matrix<B> turn, weight;
    Eigen::Matrix<double, B, K> target;
  };
  struct Link {
    std::int32_t edge, other;
    bool turns;
  };
  struct Step {
    std::int32_t from, to;
  };

  template <class Body>
  void for_each_node(const Body& body) {
    threads_.for_each(
        graph_->world(),
        [&](std::int64_t i) { body(static_cast<std::int32_t>(i), graph_->nodes[i]); }, kGrain);
  }

  [[nodiscard]] std::span<const Link> links_of(std::int32_t node) const {
    return {incident_.data() + starts_[node], incident_.data() + starts_[node + 1]};
  }

  /// A breadth-first forest from the known nodes. A part that has none is held at its first.
  std::vector<Step> span_forest(Known known, bool only_turning) {
    std::vector<Node<D>>& nodes = graph_->nodes;
    std::vector<Step> steps;
    steps.reserve(nodes.size());
    std::vector<std::uint8_t> seen(nodes.size());
    std::ranges::transform(nodes, seen.begin(), known);
    const auto leave = [&](std::int32_t node) {
      for (const auto [edge, other, turns] : links_of(node)) {
        if (seen[other] != 0 || (only_turning && !turns)) continue;
        seen[other] = 1;
        steps.push_back({node, other});
      }
    };
    for (std::int32_t node = 0; node < std::ssize(nodes); ++node) {
      if (nodes[node].*known) leave(node);
    }
    for (std::size_t node = 0, done = 0; node < nodes.size(); ++node) {
      for (; done < steps.size(); ++done) leave(steps[done].to);
      if (std::exchange(seen[node], 1) != 0) continue;
      nodes[node].*known = true;
      leave(static_cast<std::int32_t>(node));
    }
    return steps;
  }

  /// Minimises the sum of `term_of(edge)` with x held at 0 in the known nodes. Column k of node i
  /// is at B (k nodes + i) of the result.
  template <int B, int K, class TermOf>
  std::optional<std::vector<double>> minimise(Known known, const TermOf& term_of) {
    using Block = Eigen::Matrix<double, B, B, Eigen::RowMajor>;
    const std::int64_t count = graph_->world();
    const std::int64_t pair_count = std::ssize(pairs_) / 2;
    std::vector<double> vectors(count * B * K);
    blocks_.resize((count + pair_count) * B * B);
    const auto block = [&](std::int64_t k) { return Block::Map(&blocks_[k * B * B]); };
    for_each_node([&](std::int32_t i, const Node<D>& node) {
      Matrix<B> diagonal = Matrix<B>::Zero();
      if constexpr (B > D) diagonal.diagonal().template head<D>().setConstant(node.stiffness);
      Eigen::Matrix<double, B, K> pull = Eigen::Matrix<double, B, K>::Zero();
      for (const Link& link : links_of(i)) {
        const Edge<D>& edge = graph_->edges[link.edge];
        if (edge.from == edge.to) continue;
        const Term<B, K> term = term_of(edge);
        if (edge.to == i) {
          diagonal += term.weight;
          pull += term.weight * term.target;
          continue;
        }
        const Matrix<B> coupling = -term.turn.transpose() * term.weight;
        diagonal -= coupling * term.turn;
        pull += coupling * term.target;
        const bool held = node.*known || graph_->nodes[edge.to].*known;
        block(count + pair_of_[link.edge]) = (held ? 0.0 : 1.0) * coupling;
      }
      block(i) = node.*known ? Matrix<B>::Identity() : diagonal;
      for (int k = 0; k < K && !(node.*known); ++k) {
        Vector<B>::Map(&vectors[B * (k * count + i)]) = pull.col(k);
      }
    });
    const alidade_block_system system{sizeof system,   B,
                                      graph_->world(), static_cast<std::int32_t>(pair_count),
                                      pairs_.data(),   blocks_.data(),
                                      vectors.data(),  K};
    if (call_->solve(call_, &system) == 0) return std::nullopt;
    return vectors;
  }

  template <class Weight>
  [[nodiscard]] double least_weight(const Weight& weight) const {
    double sum = 0;
    for (const Edge<D>& edge : graph_->edges) sum += weight(edge);
    return sum > 0 ? kLeastWeight * sum / static_cast<double>(graph_->edges.size()) : 1;
  }

  /// The unknowns are the rotations' leading rows, as columns.
  bool find_rotations() {
    constexpr int kRows = Space<D>::kRows;
    using Rows = Eigen::Matrix<double, kRows, D>;
    std::vector<Node<D>>& nodes = graph_->nodes;
    const std::vector<Step> forest = span_forest(&Node<D>::rotation_known, true);
    const double least = least_weight([](const Edge<D>& edge) { return edge.rotation_weight; });
    const auto x = minimise<D, kRows>(&Node<D>::rotation_known, [&](const Edge<D>& edge) {
      Matrix<D> target = Matrix<D>::Zero();
      if (nodes[edge.from].rotation_known) target += nodes[edge.from].rotation * edge.rotation;
      if (nodes[edge.to].rotation_known) target -= nodes[edge.to].rotation;
      return Term<D, kRows>{edge.rotation.transpose(),
                            (edge.turns ? edge.rotation_weight + least : 0) * Matrix<D>::Identity(),
                            target.template topRows<kRows>().transpose()};
    });
    if (!x) return false;
    std::vector<std::uint8_t> lost(nodes.size());
    for_each_node([&](std::int32_t i, Node<D>& node) {
      if (node.rotation_known) return;
      Rows rows;
      for (std::int64_t k = 0; k < kRows; ++k) {
        rows.row(k) = Vector<D>(&(*x)[D * (k * graph_->world() + i)]);
      }
      lost[i] = !(rows.norm() > kLeastSize);
      if (lost[i] == 0) node.rotation = Space<D>::nearest_rotation(rows);
    });
    for (const Step& step : forest) {
      if (lost[step.to] != 0) follow_neighbours(step.to, lost);
    }
    return true;
  }

  /// All of them count, since the branches of a tree would drift apart.
  void follow_neighbours(std::int32_t node, std::vector<std::uint8_t>& lost) {
    Matrix<D> sum = Matrix<D>::Zero();
    for (const auto [k, other, turns] : links_of(node)) {
      if (!turns || lost[other] != 0) continue;
      const Edge<D>& edge = graph_->edges[k];
      sum += graph_->nodes[other].rotation *
             (edge.to == node ? edge.rotation : edge.rotation.transpose());
    }
    graph_->nodes[node].rotation =
        Space<D>::nearest_rotation(sum.template topRows<Space<D>::kRows>());
    lost[node] = 0;
  }

  kernel::Cpu threads_;
  const alidade_initialiser_call* call_;
  PoseGraph<D>* graph_;
  std::vector<std::int64_t> starts_;
  std::vector<Link> incident_;
  std::vector<std::int32_t> pairs_, pair_of_;
  std::vector<double> blocks_;
};

}  // namespace alidade::chordal
