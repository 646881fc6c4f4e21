// A registration's few numbers on the host. Its pose takes the source's points less their centre.
#pragma once

#include <alidade/registration.h>

#include "host/pipelines/registration/pair_graph.hpp"

namespace alidade::host {

/// Of a caller's matrix, which may be null. Refuses one that is not rigid.
PoseValue centred_pose(const double* guess, const Vec3<double>& centre);

/// About how far apart the two put points at `radius` from the centre.
double distance_between(const PoseValue& a, const PoseValue& b, double radius);

/// As alidade_alignment.constraint.
double least_constraint(const Totals<SumContacts::kSums>& contacts);

/// Sets the transform, the pose and the information. Each residual has that variance.
void describe_motion(const PoseValue& pose, const Vec3<double>& centre, const PairGraph::Fit& fit,
                     double variance, alidade_alignment& alignment);

}  // namespace alidade::host
