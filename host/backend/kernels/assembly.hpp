// Every AssemblyOperation, for any back end's executor.
#pragma once

#include "host/backend/kernels/block_sums.hpp"
#include "host/backend/kernels/damping.hpp"
#include "host/backend/kernels/elimination.hpp"
#include "host/backend/kernels/step.hpp"
