// Each check throws a Fault, or else returns what it had to leave out.
#pragma once

#include <alidade/client.hpp>
#include <alidade/plugin/factor.h>
#include <alidade/plugin/loss.h>
#include <alidade/plugin/variable.h>

#include "host/cli/check_calls.hpp"

namespace alidade::cli {

/// No multiple of a vector's or a warp's width.
constexpr std::int32_t kCheckedCount = 67;

/// `shape` is the library's copy. `cuda` is null if the type is not to be run there.
std::string check_factor_type(Caller& caller, const alidade_factor_type& type,
                              const alidade_factor_shape& shape, Context& cpu, Context* cuda);
void check_variable_type(Caller& caller, const alidade_variable_type& type);
void check_loss(Caller& caller, const alidade_loss& loss);

}  // namespace alidade::cli
