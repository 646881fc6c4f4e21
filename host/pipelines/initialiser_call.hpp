#pragma once

#include "host/linear/cholesky/ordering.hpp"
#include "host/pipelines/initialiser_input.hpp"

namespace alidade::host {

/// Lends an initialiser the host's threads and the device's sparse solver, and leaves its estimate
/// in the input's values.
void call_initialiser(Device& device, const Initialiser& initialiser, InitialiserInput& input,
                      bool asked_for, OrderingMemo& ordering);

}  // namespace alidade::host
