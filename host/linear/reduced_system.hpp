#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/plan.hpp"

namespace alidade::host {

/// The system on the kept unknowns (schur_operations.hpp): the way into it from a linearization,
/// and products with it. Calls only queue their work.
class ReducedSystem {
 public:
  /// Rounded to float, Q is orthonormal to about 6e-8, and with less damping than that the reduced
  /// matrix of a graph with a free gauge is indefinite.
  static constexpr double kLeastFloatDamping = 1e-7;

  /// What one group needs to eliminate its variables and to take part in a product.
  struct Elimination {
    const Group* group;
    int part;
    Buffer<double> records;
    Buffer<float> own_damping;
    Buffer<char> weights, sums;
    Buffer<Tracks> tracks;
    EliminatedBlocks blocks;
    std::vector<Multiply> products;  // one for each factor table with kept variables
  };

  ReducedSystem(Graph& graph, Plan& plan, Linearization& linearization);

  /// What the kept unknowns get of a step's damping.
  [[nodiscard]] Damping kept_damping(Damping damping) const;

  /// Both eliminate, set the right-hand side and the diagonal, and add the undamped matrix's blocks
  /// to `matrix`: those on the diagonal, as diagonal_places() has them, with any couples'; or all
  /// at their places.
  void reduce_to_diagonal(Damping damping, const Couples* couples, double* matrix);
  void reduce(Damping damping, const Placement& placement, double* matrix);

  /// Adds the undamped matrix times direction() to `product` and `plain_product`.
  void multiply(std::int64_t* product, double* plain_product, const PcgState* state);
  /// Sets a group's sums to Q' J_kept direction().
  void sum_tracks(const Elimination& elimination);

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] Device& device() const { return graph_->device(); }
  [[nodiscard]] Plan& plan() const { return *plan_; }
  [[nodiscard]] Linearization& linearization() const { return *linearization_; }
  [[nodiscard]] const std::vector<Elimination>& eliminations() const { return eliminations_; }
  [[nodiscard]] std::int32_t size() const { return plan_->structure().reduced_size; }
  [[nodiscard]] double* right_hand_side() const { return vectors_.data(); }
  [[nodiscard]] double* diagonal() const { return right_hand_side() + size(); }
  [[nodiscard]] double* solution() const { return diagonal() + size(); }
  [[nodiscard]] char* direction() const { return direction_.data(); }

 private:
  [[nodiscard]] Elimination prepare(const Group& group, int part) const;
  [[nodiscard]] std::int32_t near_columns() const;
  /// Lists, and the places of those that have right factors.
  using Sums = std::pair<std::span<const BlockList>, std::span<const Buffer<Place>>>;
  void reduce(Damping damping, std::initializer_list<Sums> all, const Placement& placement,
              double* matrix);
  void sum_blocks(int part, const Sums& sums, double* matrix);
  void whiten(const Elimination& elimination);
  void clear_sums(const Elimination& elimination) const;

  Graph* graph_;
  Plan* plan_;
  Linearization* linearization_;
  Buffer<double> vectors_;
  Buffer<char> direction_;
  std::vector<Elimination> eliminations_;
};

}  // namespace alidade::host
