// Every ModelOperation, for any back end's executor.
#pragma once

#include "host/backend/kernels/batch.hpp"
#include "host/backend/kernels/dense_terms.hpp"
#include "host/backend/kernels/jacobian_products.hpp"
#include "host/backend/kernels/vectors.hpp"
