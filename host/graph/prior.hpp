#pragma once

#include <cstdint>
#include <vector>

#include <alidade/graph.h>

#include "host/backend/device.hpp"

namespace alidade::host {

/// What marginalising leaves: residual + jacobian minus(value, point), over any number of
/// variables.
struct Prior {
  /// Its variables in one set, whose columns lie side by side.
  struct Member {
    alidade_variable_set set;
    std::vector<std::int32_t> variables;  ///< Ascending.
    std::int32_t first_column;
    Buffer<std::int32_t> index;
    Buffer<double> points;

    [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(variables.size()); }
  };

  alidade_factor_set id = -1;
  std::int32_t rows = 0, columns = 0;
  std::vector<Member> members;
  /// The matrices are stored by rows. `hessian` is jacobian' jacobian.
  Buffer<double> residual, jacobian, hessian;
};

}  // namespace alidade::host
