// What a back end does between a graph and its plugins: weights, masks, bounds and selections.
// Pointers and reports are as in data_operations.hpp.
#pragma once

#include <cstdint>
#include <variant>

#include <alidade/factor_shape.h>

#include "host/backend/data_operations.hpp"

namespace alidade::host {

enum class Precision : std::uint8_t { kFloat, kDouble };

/// What is known of one factor set. Its arrays are in the order that its factors were added in.
struct SetWeights {
  std::int32_t first;  ///< The number in its table of its first factor.
  std::int32_t level;  ///< Of all its factors, if `levels` is null.
  std::int32_t loss;   ///< Among its table's losses, or -1.
  const std::int32_t* levels;
  /// Upper triangular U with U'U the information, stored by rows; null for the identity.
  const double* roots;
  std::int64_t root_step;  ///< 0 if one serves all.
};

/// Tells which factor of which set stands at a place in a range of a table.
struct Numbering {
  const std::int32_t* origin;  ///< Each one's number in its table; if null they count from `first`.
  std::int32_t first;
  const std::int32_t* set_of;  ///< Among the table's sets; null if it has one.

  [[nodiscard]] ALIDADE_FN std::int32_t number(std::int64_t i) const {
    return origin != nullptr ? origin[i] : first + static_cast<std::int32_t>(i);
  }
  [[nodiscard]] ALIDADE_FN std::int32_t set(std::int64_t i) const {
    return set_of != nullptr ? set_of[i] : 0;
  }
};

struct Weighing {
  /// A level at which even the factors that are switched off count.
  static constexpr std::int32_t kEveryFactor = -1;

  std::int32_t count, rows;
  Numbering numbering;
  const SetWeights* sets;
  std::int32_t level;
  bool uses_information;

  [[nodiscard]] ALIDADE_FN bool in_use(std::int64_t i) const {
    const SetWeights& set = sets[numbering.set(i)];
    const std::int32_t own =
        set.levels != nullptr ? set.levels[numbering.number(i) - set.first] : set.level;
    return level == kEveryFactor || (own >= 0 && own <= level);
  }
  [[nodiscard]] ALIDADE_FN const double* root(std::int64_t i) const {
    const SetWeights& set = sets[numbering.set(i)];
    if (!uses_information || set.roots == nullptr) return nullptr;
    return set.roots + (numbering.number(i) - set.first) * set.root_step;
  }
};

/// Fills Numbering::set_of.
struct FindSets {
  std::int32_t count, set_count;
  const std::int32_t* origin;
  const SetWeights* sets;
  std::int32_t* set_of;
};

/// to[i] = number * scale + shifts[set]
struct Renumber {
  std::int32_t count;
  Numbering numbering;
  std::int32_t scale;
  const std::int64_t* shifts;
  std::int32_t* to;
};

/// Sets keys[i] to 1 where flags[index[i]] is not 0. Without an index, that is flags[i].
struct MarkFactors {
  std::int32_t count;
  const std::int32_t* index;
  const std::uint8_t* flags;
  std::int32_t* keys;
};

/// Sets flags[index[i]] to 1 for each factor in use.
struct MarkVariables {
  Weighing weighing;
  const std::int32_t* index;
  std::uint8_t* flags;
};

struct InformationFaults {
  Lowest not_finite, not_symmetric;
  std::int64_t indefinite = 0;

  ALIDADE_FN InformationFaults operator+(const InformationFaults& other) const {
    return {not_finite + other.not_finite, not_symmetric + other.not_symmetric,
            indefinite + other.indefinite};
  }
};

/// Makes SetWeights::roots from packed rows in any of the forms that factors.h allows.
struct FindRoots {
  std::int32_t count, rows, columns;
  const double* information;
  double* roots;
  InformationFaults* report;
};

/// Multiplies residuals by their roots, and clears those of factors that are not in use.
struct WeighResiduals {
  Weighing weighing;
  double* residuals;
  double* chi2;                      ///< Out, or null.
  double* losses;                    ///< Out, or null: what a loss would write if there were none.
  std::int32_t* settings = nullptr;  ///< Out, or null: as PickLoss fills them for the first loss.
};

/// Fills alidade_loss_call::settings for one of a table's losses.
struct PickLoss {
  Weighing weighing;
  std::int32_t loss;
  std::int32_t* settings;
};

/// What weighted residuals are made to stand for.
enum class LossForm : std::uint8_t {
  kValue,     ///< Their squares sum to rho.
  kSlope,     ///< They, and the Jacobians, are scaled by the root of rho's slope.
  kCurvature  ///< Likewise, with rho's curvature where that is positive (Triggs and others, 2000).
};

/// Scales the residuals, and leaves in `losses` what WeighJacobians needs.
struct ApplyLoss {
  std::int32_t count, rows;
  LossForm form;
  const double* chi2;
  double *losses, *residuals;
};

struct WeighedSlot {
  std::int32_t size;
  const std::int32_t* index;
  const std::uint8_t* held;  ///< For each coordinate of each variable's step; null if none is.
  void* jacobian;
};

/// Does to Jacobians what has been done to their residuals, and clears held columns.
struct WeighJacobians {
  Precision precision;
  Weighing weighing;
  const double *residuals, *losses;
  std::int32_t slot_count, width;
  WeighedSlot slots[ALIDADE_MAX_SLOTS];
};

/// Where a factor has one variable in both slots, adds the second block to the first and clears it.
struct MergeSlots {
  Precision precision;
  std::int32_t count, rows;
  WeighedSlot first, second;
};

/// Multiplies Jacobians by values with their variables' plus-Jacobians.
struct ToTangent {
  Precision precision;
  std::int32_t count, rows, size, tangent_size;
  const std::int32_t* index;
  const double* plus_jacobians;
  const void* from;
  void* to;
};

/// Rounds Jacobians to bfloat16, or widens them again.
struct PackJacobians {
  std::int64_t count;
  float* wide;
  std::uint16_t* packed;
  bool packs;
};

/// One variable set's values, and the limits on them.
struct Limits {
  std::int32_t count, size, tangent_size, additive_size;
  const double* values;
  const double *lower, *upper;  ///< Shaped like the values; null if there are no bounds.
  const std::uint8_t* held;     ///< As WeighedSlot::held.
};

/// Clears the held coordinates of steps, and shortens those that would cross a bound.
struct LimitSteps {
  Limits limits;
  double* steps;
};

/// The share of a step that fits within the bounds.
struct Room {
  double share = 1;

  ALIDADE_FN Room operator+(const Room& other) const { return {fmin(share, other.share)}; }
};

struct FindRoom {
  Limits limits;
  const double* steps;
  Room* report;
};

/// Completes `moved`, which has what the type's `plus` made of the steps. Whatever does not move
/// keeps its bits, and a coordinate that reaches its bound is exactly on it.
struct FinishSteps {
  Limits limits;
  const double* steps;
  double* moved;
};

/// Moves the free coordinates of the variables that are `used` inside their bounds.
struct EnterBounds {
  Limits limits;
  const std::uint8_t* used;
  double* values;
};

/// Holds each coordinate that is held in `limits`, or is on a bound that `pull` points beyond.
struct HoldAtBounds {
  Limits limits;
  const double* pull;
  std::uint8_t* held;
};

using GraphOperation =
    std::variant<FindSets, Renumber, MarkFactors, MarkVariables, FindRoots, WeighResiduals,
                 PickLoss, ApplyLoss, WeighJacobians, MergeSlots, ToTangent, PackJacobians,
                 LimitSteps, FindRoom, FinishSteps, EnterBounds, HoldAtBounds>;

}  // namespace alidade::host
