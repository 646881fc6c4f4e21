// What a back end does to solve (J'J + damping D) step = -J'r, where D is the diagonal of J'J.
//
// The unknowns are split into eliminated variables, of which a factor touches at most one, and kept
// ones. The factors on one eliminated variable are its track, and lie side by side. With L L' its
// damped block and Q = J_eliminated L^-T, the kept unknowns solve the reduced system
//
//   (J_kept' (I - Q Q') J_kept + damping D) x = -J_kept' (I - Q Q') r.
//
// Pointers to void are to floats or doubles, as `precision` says. Reports are as in
// data_operations.hpp.
#pragma once

#include <cstdint>
#include <variant>

#include <alidade/factor_shape.h>

#include "host/backend/graph_operations.hpp"
#include "host/backend/place.hpp"

namespace alidade::host {

/// The largest variable that can be eliminated; its block is factorised in one thread's registers.
constexpr int kMaxEliminatedSize = 6;

struct Damping {
  double factor;
  /// The least entry of D, so that a coordinate that the residuals hardly depend on is still held.
  double floor;
  bool uniform = false;  ///< Every entry of D is the floor.

  [[nodiscard]] ALIDADE_FN double weight(double diagonal) const {
    return uniform || diagonal < floor ? floor : diagonal;
  }
};

/// One factor table's residuals and its Jacobian by the eliminated variables.
struct Tracks {
  std::int32_t factor_count, rows;
  /// Of the eliminated variable; 0, with null pointers below, if there is none.
  std::int32_t size;
  std::int32_t first_variable;  ///< Tracks count from it.
  double* residuals;
  const std::int32_t* index;
  const std::int32_t* starts;
  void* jacobian;

  [[nodiscard]] ALIDADE_FN std::int32_t track_of(std::int64_t factor) const {
    return index[factor] - first_variable;
  }
};

/// One factor table's Jacobian by one of its kept variables.
struct KeptSlot {
  std::int32_t size;
  std::int32_t first_column;  ///< Of the variable's set, in the reduced system.
  const std::int32_t* index;
  const void* jacobian;
};

struct EliminatedBlocks {
  std::int32_t count, size;
  /// For each variable, L and Q'r; and once those have made its step, the step that is not taken.
  double* records;
  void* weights;       ///< D.
  void* sums;          ///< Q' J_kept x.
  float* own_damping;  ///< Each variable is damped by at least this.
  /// The factor tables on these variables.
  const Tracks* tracks;
  std::int32_t table_count;

  [[nodiscard]] ALIDADE_FN static constexpr int record_size(int size) {
    return size == 1 ? 3 : size * (size + 3) / 2;
  }
  [[nodiscard]] ALIDADE_FN double* record(std::int64_t variable) const {
    return records + variable * record_size(size);
  }
  [[nodiscard]] ALIDADE_FN double damping(std::int64_t variable, double shared) const {
    return own_damping[variable] > shared ? own_damping[variable] : shared;
  }
};

/// Fills `records` and `weights`.
struct FactoriseBlocks {
  Precision precision;
  EliminatedBlocks blocks;
  Damping damping;
};

/// Overwrites the eliminated Jacobian with Q, and the residuals with (I - Q Q') r.
struct Whiten {
  Precision precision;
  EliminatedBlocks blocks;
  Tracks tracks;
};

/// Adds blocks of the undamped reduced matrix. Each segment lists the pairs of a left and a right
/// factor that make one block.
struct SumBlocks {
  Precision precision;
  Pieces pieces;
  /// With no right list, each factor pairs with itself and only lower triangles are summed, in the
  /// Jacobians' precision: enough for a preconditioner. Otherwise sums are in double.
  const std::int32_t *left_factors, *right_factors;
  Tracks left_tracks, right_tracks;
  KeptSlot left, right;
  bool same_table, same_slot;

  double* matrix;  ///< Null to add to the vectors alone.
  /// With a right list, each segment's two variables and its place, which may be negative for none.
  /// Without one, segment a is variable a's block, and they are stored one after another, by
  /// columns.
  const std::int32_t* variables;
  const Place* places;
  /// With `same_slot`, the right-hand side and the diagonal of J'J are added too.
  double *right_hand_side, *diagonal;
};

enum class Preconditioner : std::uint8_t { kBlockJacobi, kJacobi, kNone };

/// Damps and inverts the diagonal blocks of one kept set, or as much of them as is asked for.
struct InvertBlocks {
  Preconditioner preconditioner;
  std::int32_t count, size;
  double* blocks;  ///< Overwritten.
  const double* diagonal;
  Damping damping;
  double* inverses;
};

/// Where an unknown finds its row of the preconditioner.
struct BlockRow {
  std::int64_t offset;
  std::int32_t first_column, size;
  std::int32_t split, jump;  ///< From entry `split` on, the columns lie `jump` further on.
};

struct FindBlockRows {
  std::int32_t count, size, first_column;
  std::int64_t first_offset;
  BlockRow* rows;
};

struct PcgState {
  double residual_product;  ///< r' M^-1 r
  double direction_length;  ///< A bound on sqrt(p' D p).
  double diagonal_sum;
  double gain;   ///< Twice the fall of the quadratic model so far.
  double scale;  ///< From a product to its fixed-point form.
  std::int32_t iteration, done;
};

/// Multiplies one factor table's share of the undamped reduced matrix by `direction`. The flags
/// split this in two where several tables share the eliminated variables.
struct Multiply {
  Precision precision;
  Tracks tracks;
  std::int32_t slot_count;
  KeptSlot slots[ALIDADE_MAX_SLOTS];
  const void* direction;
  /// The leading columns, of whole sets, that are worth summing in on-chip memory.
  std::int32_t near_columns, columns;
  void* track_sums;
  bool gathers;      ///< Adds Q' J_kept x to each track's sum.
  bool reads_sums;   ///< Starts each track's sum from `track_sums`.
  bool writes_sums;  ///< Leaves it there.
  /// Receives J_kept' (J_kept x - Q sum) in fixed point; null to stop at the tracks' sums.
  std::int64_t* product;
  const PcgState* state;  ///< Needed with `product`. Nothing is done once it says so.
};

/// How far the conjugate gradients go.
struct Accuracy {
  /// They stop when n times the gain of step n is below this share of all gains (Nash and Sofer),
  /// or sooner if the damping bounds what is left below that share.
  double tolerance;
  std::int32_t min_iterations, max_iterations;
};

struct PcgReport {
  std::int32_t done, iterations, converged;
};

/// Starts the conjugate gradients, or takes the step for which `product` has been summed, and sets
/// the next `direction`.
struct AdvancePcg {
  Precision precision;
  bool start;
  std::int32_t size;
  std::int32_t widest_factor;  ///< The most kept coordinates that one factor has.
  Damping damping;
  Accuracy accuracy;
  bool scaled;  ///< Whether the preconditioner follows the diagonal.
  const BlockRow* block_rows;
  const double *inverses, *right_hand_side, *diagonal;
  double *solution, *residual, *preconditioned, *image;
  void* direction;
  std::int64_t* product;
  double* plain_product;  ///< More of the product, or null. Both are left at zero.
  PcgState* state;
  PcgReport* report;
};

/// Adds each unknown's damping to `to`, at multiples of `step`.
struct AddDamping {
  std::int32_t count;
  const double* diagonal;
  Damping damping;
  double* to;
  std::int64_t step;
};

struct StepSums {
  double gain = 0;           ///< -step' J'r
  double damped = 0;         ///< damping step' D step
  double step_norm = 0;      ///< step' D step
  double state_norm = 0;     ///< state' D state, over the coordinates that move
  double largest_share = 0;  ///< Of a coordinate's step in its value.
  bool floored = false;      ///< Whether one that moves is damped by the floor.

  ALIDADE_FN StepSums operator+(const StepSums& other) const {
    return {gain + other.gain,
            damped + other.damped,
            step_norm + other.step_norm,
            state_norm + other.state_norm,
            fmax(largest_share, other.largest_share),
            floored || other.floored};
  }
};

/// Variables that a step moves. Plain vectors are moved at once; the others' steps are written out.
struct Moved {
  const double* values;
  std::int32_t size, additive_size;
  bool adds;
  double* to;

  /// What a coordinate's step is measured against: 1 where it is an angle or the like.
  [[nodiscard]] ALIDADE_FN double magnitude(std::int64_t variable, int k) const {
    return k < additive_size ? values[variable * size + k] : 1;
  }
};

/// Writes one kept set's trial state, and its step as a `direction` for the tracks' sums.
struct StepKept {
  Precision precision;
  std::int32_t count, size;
  const double *solution, *right_hand_side, *diagonal;
  Damping damping;
  /// If given and not zero, there is no solution: the state stays and the gain is NaN.
  const std::int32_t* failed;
  Moved moved;
  void* direction;
  StepSums* report;
};

/// The damping of an eliminated variable's cautious step (kernels/step_guard.hpp). In bundle
/// adjustment it keeps a point from crossing its cameras for errors of up to a fifth of the focal
/// length. With 1e-3, a first damping of 1e-8 still ended 0.003% high on two scenes.
constexpr double kCautiousDamping = 1e-2;

/// Back-substitutes, and writes one eliminated set's trial state, with cautious steps where they
/// are to be compared with the full ones. The sums are those of the full steps.
struct StepEliminated {
  Precision precision;
  EliminatedBlocks blocks;
  Damping damping;
  /// A variable's two steps are compared only if their predicted squares differ by more than this.
  double least_difference;
  Moved moved;
  StepSums* report;
};

/// Given the residuals after the cautious steps, puts the full ones in their place.
struct TryFullSteps {
  EliminatedBlocks blocks;
  double* trial;
};

/// Given the residuals after the full steps, keeps each variable's better step and sets its own
/// damping.
struct ChooseSteps {
  EliminatedBlocks blocks;
  double* trial;
  double* report;  ///< The sum of the squared residuals after the steps that were kept.
};

using AssemblyOperation =
    std::variant<FactoriseBlocks, Whiten, SumBlocks, InvertBlocks, FindBlockRows, AddDamping,
                 StepKept, StepEliminated, TryFullSteps, ChooseSteps>;
using PcgOperation = std::variant<Multiply, AdvancePcg>;

}  // namespace alidade::host
