#pragma once

#include <cstdint>
#include <vector>

#include "host/graph/linearization.hpp"
#include "host/linear/plan.hpp"

namespace alidade::host {

/// The system on the kept unknowns (schur_operations.hpp): the way into it from a linearization,
/// products with it, and the way back to a step in all the variables. Calls only queue their work.
class ReducedSystem {
 public:
  /// Rounded to float, Q is orthonormal to about 6e-8, and with less damping than that the reduced
  /// matrix of a graph with a free gauge is indefinite.
  static constexpr double kLeastFloatDamping = 1e-7;

  ReducedSystem(Graph& graph, Plan& plan, Linearization& linearization);

  /// What the kept unknowns get of a step's damping.
  [[nodiscard]] Damping kept_damping(Damping damping) const;

  /// Uses up the linearization. The right-hand side and the diagonal are left at zero, for the
  /// solver's SumBlocks to add to.
  void eliminate(Damping damping);
  /// Adds the undamped matrix times direction() to `product`.
  void multiply(std::int64_t* product, const PcgState* state);
  /// Moves the trial state by solution() and the eliminated variables' answer to it. `cost` is the
  /// present one.
  void back_substitute(Damping damping, double cost, const std::int32_t* failed, TrialState& trial);
  /// Evaluates the trial state, and settles on each eliminated variable's better step.
  void evaluate_step(double damping, TrialState& trial);
  /// Once the device has been waited for.
  [[nodiscard]] StepSums step_sums() const;
  [[nodiscard]] StepSums kept_step_sums() const;
  [[nodiscard]] double trial_cost() const;

  [[nodiscard]] Device& device() const { return graph_->device(); }
  [[nodiscard]] Plan& plan() const { return *plan_; }
  [[nodiscard]] const Linearization& linearization() const { return *linearization_; }
  [[nodiscard]] std::int32_t size() const { return plan_->structure().reduced_size; }
  [[nodiscard]] double* right_hand_side() const { return vectors_.data(); }
  [[nodiscard]] double* diagonal() const { return right_hand_side() + size(); }
  [[nodiscard]] double* solution() const { return diagonal() + size(); }
  [[nodiscard]] void* direction() const { return direction_.data(); }

 private:
  /// What one group needs to eliminate its variables and to take part in a product.
  struct Elimination {
    const Group* group;
    Buffer<double> records;
    Buffer<float> own_damping;
    Buffer<char> weights, sums;
    Buffer<Tracks> tracks;
    EliminatedBlocks blocks;
    std::vector<Multiply> products;  // one for each factor table with kept variables
  };

  [[nodiscard]] Elimination prepare(const Group& group) const;
  [[nodiscard]] std::int32_t near_columns() const;
  void clear_sums(const Elimination& elimination) const;

  Graph* graph_;
  Plan* plan_;
  Linearization* linearization_;
  Buffer<double> vectors_;
  Buffer<char> direction_;
  Buffer<StepSums> reports_;
  Buffer<double> trial_squares_;
  int report_count_ = 0;
  std::vector<Elimination> eliminations_;
};

}  // namespace alidade::host
