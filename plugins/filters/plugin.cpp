#include "pointwise.hpp"
#include "voxel_grid.hpp"

using namespace alidade::filters;

ALIDADE_PLUGIN("filters", "1.0.0", VoxelGrid, CropBox, PassThrough, Range, Finite, Transform)
