// A COLMAP model: a folder with the files cameras, images and points3D, as text or binary.
#pragma once

#include <memory>

#include "host/formats/problem.hpp"

namespace alidade::host::formats {

std::unique_ptr<Problem> read_colmap(const std::filesystem::path& folder,
                                     const ProblemOptions& options);

}  // namespace alidade::host::formats
