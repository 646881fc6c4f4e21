/// The factors of one space, as edges between nodes.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <alidade/kernel/cpu.hpp>
#include <alidade/plugin/initialiser.h>

#include "space.hpp"

namespace alidade::chordal {

/// Elements of some tens of nanoseconds that outweigh the handing out of a task.
constexpr std::int64_t kGrain = 512;

/// A pose or a landmark, or the world's frame, from which priors lead.
template <int D>
struct Node {
  double* value = nullptr;
  Matrix<D> rotation = Matrix<D>::Identity();
  Vector<D> position = Vector<D>::Zero();
  bool is_pose = false;
  bool rotation_known = true, position_known = true;
  /// Whether fixes leave it as it is, and if not, the weight with which it keeps its rotation.
  bool rigid = true;
  double stiffness = 0;
};

template <int D>
struct Edge {
  std::int32_t from, to;
  bool turns;  ///< Whether it leads to a pose.
  // In the frame of `from`:
  Matrix<D> rotation;
  Vector<D> position;
  Matrix<D> position_weight;
  double rotation_weight;
};

/// Where an antenna on a pose was measured, in the world's frame.
template <int D>
struct Fix {
  std::int32_t node;
  Vector<D> lever_arm, position;
  Matrix<D> weight;
};

template <int D>
class PoseGraph {
 public:
  PoseGraph(const kernel::Cpu& threads, const alidade_initialiser_call& call) {
    std::vector<Part> parts;
    std::vector<std::int32_t> first_nodes(call.variable_set_count, -1);
    std::int64_t edge_count = 0;
    for (const auto& factors : std::span(call.factors, call.factor_set_count)) {
      if (!std::string_view(factors.type).starts_with(Space<D>::kPrefix)) continue;
      parts.emplace_back(call, factors, edge_count);
      if (!parts.back().locates) edge_count += factors.count;
      for (const auto set : std::span(factors.sets, factors.shape->slot_count))
        first_nodes[set] = 0;
    }
    for (std::size_t set = 0; set < first_nodes.size(); ++set) {
      if (first_nodes[set] == 0) first_nodes[set] = add_nodes(threads, call.variables[set]);
    }
    nodes.emplace_back();
    edges.resize(edge_count);
    first_tie_ = edge_count;
    for (const Part& part : parts) {
      if (part.locates) {
        add_fixes(part, first_nodes);
        continue;
      }
      threads.for_each(
          part.factors->count,
          [&](std::int64_t i) { edges[part.first_edge + i] = part.edge(i, first_nodes, world()); },
          kGrain);
    }
  }

  [[nodiscard]] std::int32_t world() const { return static_cast<std::int32_t>(nodes.size()) - 1; }

  /// Adds an edge from the world for each fix, at the present rotations, or renews those.
  void tie_fixes() {
    edges.resize(first_tie_);
    for (const Fix<D>& fix : fixes) {
      const Vector<D> body = fix.position - nodes[fix.node].rotation * fix.lever_arm;
      edges.push_back({world(), fix.node, false, Matrix<D>::Identity(), body, fix.weight, 0});
    }
  }
  /// Null if the edge ties none.
  [[nodiscard]] const Fix<D>* fix_of(const Edge<D>& edge) const {
    const std::int64_t k = &edge - edges.data() - first_tie_;
    return k < 0 ? nullptr : &fixes[k];
  }

  /// Gives the call what has been estimated.
  void write(const kernel::Cpu& threads) const {
    const auto write_node = [&](std::int64_t i) {
      const Node<D>& node = nodes[i];
      if (!node.position_known) Vector<D>::Map(node.value) = node.position;
      if (!node.rotation_known) Space<D>::set_rotation(node.value, node.rotation);
    };
    threads.for_each(world(), write_node, kGrain);
  }

  std::vector<Node<D>> nodes;
  std::vector<Edge<D>> edges;
  std::vector<Fix<D>> fixes;

 private:
  static constexpr int kTurns = Space<D>::kTangentSize - D;

  /// One of the call's sets of factors. Another plugin may own their type's name, so the shape is
  /// checked.
  struct Part {
    Part(const alidade_initialiser_call& call, const alidade_initialiser_factors& of,
         std::int64_t first)
        : factors(&of),
          first_edge(first),
          locates(std::string_view(of.type).ends_with(".position")),
          turns(!locates && !std::string_view(of.type).ends_with(".landmark")),
          measurement(find(*of.shape->constants, "measurement", turns ? Space<D>::kPoseSize : D)),
          offset(find(*of.shape->shared, "offset", Space<D>::kPoseSize)),
          lever_arm(find(*of.shape->shared, "lever_arm", D)) {
      const std::int64_t slots = of.shape->slot_count;
      const auto fits = [&](std::int64_t slot, bool pose) {
        const alidade_initialiser_variables& set = call.variables[of.sets[slot]];
        return set.size == (pose ? Space<D>::kPoseSize : D) &&
               set.tangent_size == (pose ? Space<D>::kTangentSize : D);
      };
      if (measurement < 0 || slots > (locates ? 1 : 2) || !fits(0, true) ||
          !fits(slots - 1, turns || locates) ||
          of.shape->residual_size != (turns ? Space<D>::kTangentSize : D)) {
        throw std::runtime_error(std::string(of.type) + " is not shaped as in the plugin slam");
      }
    }

    /// The field's offset, or -1.
    static std::int32_t find(const alidade_record& record, std::string_view name, int count) {
      for (const alidade_field& field : std::span(record.fields, record.field_count)) {
        if (field.name == name && field.type == ALIDADE_FLOAT64 && field.count == count) {
          return field.offset;
        }
      }
      return -1;
    }
    static const double* at(const void* records, std::int64_t bytes) {
      return reinterpret_cast<const double*>(static_cast<const char*>(records) + bytes);
    }

    [[nodiscard]] Edge<D> edge(std::int64_t i, const std::vector<std::int32_t>& first_nodes,
                               std::int32_t world) const {
      const auto node = [&](int slot) {
        return first_nodes[factors->sets[slot]] + factors->indices[slot][i];
      };
      const double* measured =
          at(factors->constants, i * factors->shape->constants->size + measurement);
      const bool prior = factors->shape->slot_count == 1;
      Edge<D> made{prior ? world : node(0), node(prior ? 0 : 1),   turns, Matrix<D>::Identity(),
                   Vector<D>(measured),     Matrix<D>::Identity(), 1};
      if (turns) {
        made.rotation = Space<D>::rotation(measured);
      } else if (offset >= 0) {
        made.rotation = Space<D>::rotation(at(factors->shared, offset));
        made.position = Vector<D>(at(factors->shared, offset)) + made.rotation * made.position;
      }
      if (factors->roots != nullptr) weigh(made, factors->roots + i * factors->root_step);
      return made;
    }

    /// The errors' axes are those of the measured frame.
    void weigh(Edge<D>& edge, const double* root) const {
      const std::int64_t size = factors->shape->residual_size;
      Matrix<D> weight = Matrix<D>::Zero();
      edge.rotation_weight = 0;
      for (const double* row = root; row < root + size * size; row += size) {
        weight += Vector<D>(row) * Vector<D>(row).transpose();
        if (turns) edge.rotation_weight += Vector<kTurns>::Map(row + D).squaredNorm();
      }
      edge.rotation_weight /= kTurns;
      edge.position_weight = edge.rotation * weight * edge.rotation.transpose();
    }

    const alidade_initialiser_factors* factors;
    std::int64_t first_edge;
    bool locates, turns;
    std::int32_t measurement, offset, lever_arm;
  };

  void add_fixes(const Part& part, const std::vector<std::int32_t>& first_nodes) {
    Vector<D> arm = Vector<D>::Zero();
    if (part.lever_arm >= 0) arm = Vector<D>(Part::at(part.factors->shared, part.lever_arm));
    for (std::int64_t i = 0; i < part.factors->count; ++i) {
      const Edge<D> edge = part.edge(i, first_nodes, world());
      if (edge.position_weight.trace() > 0) {
        fixes.push_back({edge.to, arm, edge.position, edge.position_weight});
      }
    }
  }

  /// Returns the first one's number. What is fixed only in part is estimated as if it were free.
  std::int32_t add_nodes(const kernel::Cpu& threads, const alidade_initialiser_variables& set) {
    const auto first = static_cast<std::int32_t>(nodes.size());
    nodes.reserve(nodes.size() + set.count + 1);
    nodes.resize(nodes.size() + set.count);
    const auto read = [&](std::int64_t i) {
      const auto fixed = [&](int begin, int end) {
        if (set.fixed == nullptr) return begin == end;
        const std::uint8_t* flags = set.fixed + i * set.tangent_size;
        return std::count(flags + begin, flags + end, 0) == 0;
      };
      Node<D>& node = nodes[first + i];
      node.value = set.values + i * set.size;
      node.position = Vector<D>(node.value);
      node.is_pose = set.size > D;
      if (node.is_pose) node.rotation = Space<D>::rotation(node.value);
      node.position_known = fixed(0, D);
      node.rotation_known = fixed(D, set.tangent_size);
    };
    threads.for_each(set.count, read, kGrain);
    return first;
  }

  std::int64_t first_tie_ = 0;
};

}  // namespace alidade::chordal
