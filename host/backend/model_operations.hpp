// What a back end does with whole vectors, with Jacobians as they are, and with dense priors.
// Pointers and reports are as in schur_operations.hpp.
#pragma once

#include <cstdint>
#include <variant>

#include "host/backend/batch_operations.hpp"
#include "host/backend/schur_operations.hpp"

namespace alidade::host {

/// to = a x + b y, where `y` may be null.
struct Combine {
  std::int64_t count;
  double a;
  const double* x;
  double b;
  const double* y;
  double* to;
};

struct Products {
  double plain = 0;     ///< x'y
  double weighted = 0;  ///< x'Dy
  double inverse = 0;   ///< x'D^-1 y
  double largest_weight = 0;

  ALIDADE_FN Products operator+(const Products& other) const {
    return {plain + other.plain, weighted + other.weighted, inverse + other.inverse,
            fmax(largest_weight, other.largest_weight)};
  }
};

/// D is `diagonal` as `damping` weighs it.
struct Dot {
  std::int64_t count;
  const double *x, *y, *diagonal;
  Damping damping;
  Products* report;
};

/// to = D^-1 x
struct Precondition {
  std::int64_t count;
  const double *x, *diagonal;
  Damping damping;
  double* to;
};

/// Updates the moments, and writes the step (Kingma and Ba, 2015).
struct AdamStep {
  std::int64_t count;
  double rate, first_decay, second_decay;
  double first_weight, second_weight;  ///< What each moment's terms so far sum to.
  const double* descent;
  double *first_moment, *second_moment, *step;
};

/// One range of factors' Jacobians by the variables that move.
struct FactorBlocks {
  Precision precision;
  std::int32_t count, rows, slot_count;
  KeptSlot slots[ALIDADE_MAX_SLOTS];  ///< Their columns are those of a whole step.
};

/// Writes J x to `image` unless that is null, and reports its squared length.
struct ApplyJacobian {
  FactorBlocks blocks;
  const double* x;
  double* image;
  double* report;
};

/// Adds -J'r and the diagonal of J'J for each track's variable.
struct SumTracks {
  Precision precision;
  std::int32_t count;
  Tracks tracks;
  double *descent, *diagonal;
};

/// Adds Ja' Jb over the factors that have both of a pair's variables, to each pair's block.
struct SumChosenBlocks {
  Precision precision;
  std::int32_t count, rows;
  KeptSlot left, right;
  /// The factors on each left variable from `first_variable` on. Without an `order`, they lie so.
  const std::int32_t *starts, *order;
  std::int32_t first_variable, variable_count;
  const std::int32_t *left_variables, *right_variables;
  double* blocks;
};

/// y += scale A x, with x and y reached through their maps, in which a negative place is left out.
struct MultiplyDense {
  std::int32_t count, columns;
  const double* matrix;
  std::int64_t row_step, column_step;
  double scale;
  const void* x;  ///< Null for ones.
  Precision x_precision;
  RowMap x_places;
  double* y;
  RowMap y_places;
};

/// Multiplies one set's columns of a matrix by each of their variables' own small matrix, and
/// clears those that are held. Both matrices have `columns` to a row.
struct TurnColumns {
  std::int64_t count;  ///< The entries to write.
  std::int32_t columns, first_column, width;
  WeighedSlot slot;  ///< Its blocks are the small matrices, in double; null for the identity.
  const double* from;
  double* to;
  bool transposes;
};

/// Where an entry of a dense matrix lies among its blocks.
struct BlockEntry {
  std::int32_t block, within;
};

/// Adds each block of a symmetric matrix at its place, unless that is negative.
struct AddDense {
  std::int64_t count;
  std::int32_t size, block_count;
  const double* matrix;
  const BlockEntry* entries;
  const Place* places;  ///< By rows of blocks.
  double* to;
};

/// Copies `count / (rows * columns)` blocks. A negative place is left out.
struct CopyBlocks {
  std::int64_t count;
  std::int32_t rows, columns;
  const Place *from_places, *to_places;
  const double* from;
  double* to;
};

using ModelOperation =
    std::variant<Combine, Dot, Precondition, AdamStep, ApplyJacobian, SumTracks, SumChosenBlocks,
                 MultiplyDense, TurnColumns, AddDense, CopyBlocks, FindProblems, SumProblemCosts,
                 StartProblems, FindMagnitudes, SolveProblems, JudgeProblems, AcceptProblems>;

}  // namespace alidade::host
