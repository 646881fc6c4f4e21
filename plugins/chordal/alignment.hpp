/// Position fixes say nothing of one pose's rotation, but together they turn a part of the graph.
#pragma once

#include <map>
#include <numeric>

#include "pose_graph.hpp"

namespace alidade::chordal {

/// The weight with which a whole part keeps to its rigid fit: a tenth of a radian's deviation. It
/// settles what fixes on a line or a plane leave to noise.
constexpr double kStiffness = 100;

/// The connected parts that have fixes, and the rigid motions that take them there.
template <int D>
class Alignment {
 public:
  /// Notes what holds each part, so it comes before an estimate holds the free ones.
  explicit Alignment(PoseGraph<D>& graph) : graph_(&graph) {
    if (graph.fixes.empty()) return;
    roots_.resize(graph.nodes.size());
    std::iota(roots_.begin(), roots_.end(), 0);
    for (const Edge<D>& edge : graph.edges) {
      if (edge.from != graph.world()) roots_[root_of(edge.to)] = root_of(edge.from);
    }
    for (const Fix<D>& fix : graph.fixes) parts_[root_of(fix.node)].fixes.push_back(&fix);
    for (const Edge<D>& edge : graph.edges) {
      if (Part* part = part_of(edge.to); part && edge.from == graph.world()) part->turns = false;
    }
    for (std::int32_t i = 0; i < graph.world(); ++i) {
      Part* part = part_of(i);
      if (part == nullptr) continue;
      const Node<D>& node = graph.nodes[i];
      if (node.is_pose && node.rotation_known) part->turns = false;
      if (node.position_known) part->pivot = &node;
      part->members.push_back({i, node.position_known});
    }
  }

  /// Whether every part lies within this angle of its fixes, and three of their deviations.
  [[nodiscard]] bool is_within(double angle) const {
    return std::ranges::all_of(parts_, [&](const auto& entry) {
      const Motion motion = fit(entry.second);
      return motion.rotation.trace() >= least_trace<D>(angle) &&
             motion.mean_weight * (motion.to - motion.from).squaredNorm() <= 9;
    });
  }

  /// Moves the parts, and ties them to the world by an edge for each fix.
  void apply() {
    for (const auto& [root, part] : parts_) {
      const Motion motion = fit(part);
      for (const auto [i, position_known] : part.members) {
        Node<D>& node = graph_->nodes[i];
        node.position_known = position_known;
        node.stiffness = kStiffness / static_cast<double>(part.members.size());
        if (!position_known) {
          node.position = motion.to + motion.rotation * (node.position - motion.from);
        }
        if (node.is_pose && part.turns) {
          node.rotation = motion.rotation * node.rotation;
          node.rotation_known = false;
        }
        node.rigid = node.position_known && node.rotation_known;
      }
    }
    graph_->tie_fixes();
  }

 private:
  struct Member {
    std::int32_t node;
    bool position_known;
  };
  struct Part {
    std::vector<const Fix<D>*> fixes;
    std::vector<Member> members;
    bool turns = true;
    const Node<D>* pivot = nullptr;  ///< One whose position is fixed.
  };
  /// x goes to `to + rotation (x - from)`.
  struct Motion {
    Matrix<D> rotation;
    Vector<D> from, to;
    double mean_weight;
  };

  std::int32_t root_of(std::int32_t node) {
    while (roots_[node] != node) node = roots_[node] = roots_[roots_[node]];
    return node;
  }
  Part* part_of(std::int32_t node) {
    const auto found = parts_.find(root_of(node));
    return found == parts_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] Vector<D> antenna(const Fix<D>& fix) const {
    const Node<D>& node = graph_->nodes[fix.node];
    return node.position + node.rotation * fix.lever_arm;
  }

  /// Kabsch's fit. The means count from the first fix, so that points which coincide have no
  /// spread.
  [[nodiscard]] Motion fit(const Part& part) const {
    Motion motion{Matrix<D>::Identity(), antenna(*part.fixes[0]), part.fixes[0]->position, 0};
    Vector<D> from = Vector<D>::Zero();
    Vector<D> to = Vector<D>::Zero();
    double total = 0;
    for (const Fix<D>* fix : part.fixes) {
      total += fix->weight.trace();
      from += fix->weight.trace() * (antenna(*fix) - motion.from);
      to += fix->weight.trace() * (fix->position - motion.to);
    }
    motion.from += from / total;
    motion.to += to / total;
    motion.mean_weight = total / static_cast<double>(D * part.fixes.size());
    if (part.pivot != nullptr) motion.from = motion.to = part.pivot->position;
    if (!part.turns) return motion;

    Matrix<D> spread = Matrix<D>::Zero();
    for (const Fix<D>* fix : part.fixes) {
      spread += fix->weight.trace() * (fix->position - motion.to) *
                (antenna(*fix) - motion.from).transpose();
    }
    if (!std::isnormal(spread.norm())) return motion;
    // Fixes on a line leave the roll about it open. This picks the least turn.
    constexpr double kReluctance = 1e-12;
    spread.diagonal().array() += kReluctance * spread.norm();
    motion.rotation = polar_rotation<D>(spread);
    return motion;
  }

  PoseGraph<D>* graph_;
  std::vector<std::int32_t> roots_;
  std::map<std::int32_t, Part> parts_;
};

}  // namespace alidade::chordal
