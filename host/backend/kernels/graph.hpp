// Every GraphOperation, for any back end's executor.
#pragma once

#include "host/backend/kernels/information.hpp"
#include "host/backend/kernels/limits.hpp"
#include "host/backend/kernels/selection.hpp"
#include "host/backend/kernels/weights.hpp"
