// The variable types are defined in the SDK, where any plugin's factors can name them.
#include <alidade/sdk.hpp>

ALIDADE_PLUGIN("manifolds", "1.0.0", alidade::Rotation2, alidade::Pose2, alidade::Rotation3,
               alidade::Pose3, alidade::Similarity3, alidade::UnitVector<2>, alidade::UnitVector<3>,
               alidade::UnitVector<4>)
