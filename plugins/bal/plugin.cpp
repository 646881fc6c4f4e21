#include <alidade/sdk.hpp>

#include "reprojection.hpp"

ALIDADE_PLUGIN("bal", "1.0.0", alidade::bal::Reprojection)
