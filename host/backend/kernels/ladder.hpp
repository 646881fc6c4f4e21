// The short ladder of block sizes that kernels are compiled for.
#pragma once

#include <type_traits>

#include "host/backend/schur_operations.hpp"

namespace alidade::host::kernels {

/// On an exact rung the three sizes are the factor's own, and it has one kept variable. On an open
/// rung they are capacities: rows and kept columns are worked through in tiles, padded with zeros
/// in registers and never in memory, so any shape costs about the same for each entry.
template <bool Exact, int Rows, int Kept, int Eliminated>
struct Rung {
  static constexpr bool kExact = Exact;
  static constexpr int kRows = Rows;
  static constexpr int kKept = Kept;
  static constexpr bool kEliminates = Eliminated > 0;
  static constexpr int kEliminated = kEliminates ? Eliminated : 1;  // as an array's length

  ALIDADE_FN static int rows(const Tracks& tracks) { return Exact ? Rows : tracks.rows; }
  ALIDADE_FN static int kept(const KeptSlot& slot) { return Exact ? Kept : slot.size; }
  ALIDADE_FN static int eliminated(const Tracks& tracks) {
    return Exact ? Eliminated : tracks.size;
  }
};

/// Calls `visit` with the best rung. A `kept` size of 0 asks for an open one.
template <class Visit>
void with_rung(int rows, int kept, int eliminated, const Visit& visit) {
  if (rows == 2 && kept == 9 && eliminated == 3) {
    visit(Rung<true, 2, 9, 3>{});
  } else if (rows == 2 && kept == 6 && eliminated == 3) {
    visit(Rung<true, 2, 6, 3>{});
  } else if (rows <= 2 && eliminated <= 3) {
    visit(Rung<false, 2, 4, 3>{});
  } else {
    visit(Rung<false, 4, 4, kMaxEliminatedSize>{});
  }
}

/// Likewise where nothing is eliminated. The exact rungs are those of poses.
template <bool Exact, class Visit>
void with_plain_rung(int rows, int kept, const Visit& visit) {
  if constexpr (Exact) {
    if (rows == 6 && kept == 6) return visit(Rung<true, 6, 6, 0>{});
    if (rows == 3 && kept == 3) return visit(Rung<true, 3, 3, 0>{});
    if (rows == 2 && kept == 6) return visit(Rung<true, 2, 6, 0>{});
  }
  visit(Rung<false, 2, 4, 0>{});
}

/// Calls `visit` with a float or a double.
template <class Visit>
void with_scalar(Precision precision, const Visit& visit) {
  if (precision == Precision::kFloat) {
    visit(float{});
  } else {
    visit(double{});
  }
}

/// Calls `visit` with an eliminated variable's size as a constant.
template <int Size = 1, class Visit>
void with_eliminated_size(int size, const Visit& visit) {
  if (size == Size) {
    visit(std::integral_constant<int, Size>{});
  } else if constexpr (Size < kMaxEliminatedSize) {
    with_eliminated_size<Size + 1>(size, visit);
  }
}

}  // namespace alidade::host::kernels
