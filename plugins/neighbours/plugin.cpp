#include "normals.hpp"
#include "outliers.hpp"
#include "search.hpp"

using namespace alidade::neighbours;

ALIDADE_PLUGIN("neighbours", "1.0.0", BoxTree, StatisticalOutliers, RadiusOutliers, Normals,
               Covariances)
