// Whether two files say the same, as far as the six digits of an older COLMAP's text can tell.
#pragma once

#include "host/formats/colmap/model.hpp"

namespace alidade::host::formats::colmap {

bool alike(const Rigid& one, const Rigid& other);
bool alike(const Model& model, const Model& other);

}  // namespace alidade::host::formats::colmap
