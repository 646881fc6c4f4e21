// g2o's text format: a line for each vertex and edge, begun by a tag that a plugin declares.
#pragma once

#include <memory>

#include "host/formats/input_file.hpp"
#include "host/formats/problem.hpp"

namespace alidade::host::formats {

std::unique_ptr<Problem> read_g2o(InputFile file, alidade_context* context,
                                  const ProblemOptions& options);

}  // namespace alidade::host::formats
