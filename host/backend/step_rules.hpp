// What Levenberg-Marquardt has in common on one problem and on a batch.
#pragma once

#include <alidade/portable.hpp>

namespace alidade::host {

constexpr double kLeastDamping = 1e-14;
constexpr double kStallDamping = 1e10;
/// Of the floor under D: the least that a float holds.
constexpr double kLeastFloor = 1e-36;

/// Bounds hold coordinates by the gradient's signs, which a stiff factor's slightest strain can
/// turn. So many steps in a row must find convergence, each from a state with less strain than the
/// last.
constexpr int kVerdictsWithBounds = 3;

/// What an accepted step multiplies the damping by: Nielsen's rule, with a faster fall.
ALIDADE_FN double damping_fall(double quality) {
  const double surplus = 2 * quality - 1;
  return fmax(0.1, 1 - surplus * surplus * surplus);
}

}  // namespace alidade::host
