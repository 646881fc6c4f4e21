#pragma once

#include <memory>

#include "host/formats/problem.hpp"

namespace alidade::host::formats {

/// Tells the format from the path and the content. `context` may be null.
std::unique_ptr<Problem> read_problem(const std::filesystem::path& path, alidade_context* context,
                                      const ProblemOptions& options);

}  // namespace alidade::host::formats
