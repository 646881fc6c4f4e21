#include <alidade/sdk.hpp>

#include "se2.hpp"
#include "se3.hpp"
#include "sim3.hpp"
#include "vectors.hpp"

using namespace alidade::slam;

ALIDADE_PLUGIN("slam", "1.0.0", se2::Between, se2::Prior, se2::Landmark, se2::Bearing, se2::Range,
               se2::Position, se3::Between, se3::Prior, se3::Landmark, se3::Range, se3::Position,
               sim3::Between, sim3::Prior, vectors::Prior, vectors::Difference)
