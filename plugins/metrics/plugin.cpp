#include <alidade/sdk.hpp>

#include "cpu_folds.hpp"
#include "metrics.hpp"
#include "tensor.hpp"

using namespace alidade::metrics;

ALIDADE_PLUGIN("metrics", "1.0.0", Hamming, Hamming2, alidade::Overloads<L2Bytes, L2Floats>, Cosine)
