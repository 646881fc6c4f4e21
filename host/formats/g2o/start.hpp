// What a g2o file may leave open: values for its vertices, and a frame for each part.
#pragma once

#include "host/formats/g2o/records.hpp"

namespace alidade::host::formats::g2o {

/// Gives the vertices without a line the values that a spanning tree of measurements implies,
/// or else their bearings. The others keep their type's identity.
void guess_values(Records& records, const InputFile& file);

/// Fixes the pose of lowest id in each connected part that has no fixed vertex, and whose
/// edges are all known to leave its frame free. Returns how many.
std::int64_t anchor_parts(Records& records);

}  // namespace alidade::host::formats::g2o
