#pragma once

#include "host/options.hpp"

namespace alidade::host {

/// None for null.
const OptionValues& values_of(const alidade_options* options);

}  // namespace alidade::host
