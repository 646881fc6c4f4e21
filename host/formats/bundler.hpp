// Bundler's text format, v0.3: the counts of cameras and points; each camera's focal length, two
// radial terms, rotation matrix and translation; each point's position, colour and views.
#pragma once

#include <memory>

#include "host/formats/input_file.hpp"
#include "host/formats/problem.hpp"

namespace alidade::host::formats {

std::unique_ptr<Problem> read_bundler(InputFile file, const ProblemOptions& options);

}  // namespace alidade::host::formats
