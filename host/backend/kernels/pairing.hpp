#pragma once

#include <cstdint>

#include <alidade/poses.hpp>

#include "host/backend/kernels/each.hpp"
#include "host/backend/pairing_operations.hpp"

namespace alidade::host::kernels {

ALIDADE_FN Vec3<double> triple_at(const Triples& triples, std::int64_t i) {
  const auto axis = [&](int k) -> double {
    return triples.wide ? static_cast<const double*>(triples.axes[k])[i]
                        : static_cast<const float*>(triples.axes[k])[i];
  };
  return {axis(0), axis(1), axis(2)};
}

ALIDADE_FN void element(const MovePoints& job, std::int64_t i) {
  double moved[3];
  Pose3::to_parent(job.source.pose, triple_at(job.source.positions, i) - job.source.centre)
      .store(moved);
  ALIDADE_UNROLL
  for (int k = 0; k < 3; ++k) {
    if (job.to.wide) {
      static_cast<double*>(job.to.axes[k])[i] = moved[k];
    } else {
      static_cast<float*>(job.to.axes[k])[i] = static_cast<float>(moved[k]);
    }
  }
}

/// All zeros unless it is `paired`. Only `source` is in the source's axes.
struct PointPair {
  ALIDADE_FN PointPair(const Pairs& pairs, std::int64_t i) {
    const std::int32_t partner = pairs.partners[i];
    if (partner < 0) return;
    const Vec3<double> own_normal = triple_at(pairs.source_normals, i);
    const Vec3<double> other_normal = triple_at(pairs.target_normals, partner);
    paired = true;
    const Quaternion<double> turn = Pose3::rotation(pairs.source.pose);
    source = triple_at(pairs.source.positions, i) - pairs.source.centre;
    target = triple_at(pairs.target, partner);
    if (isfinite(own_normal.dot(other_normal))) {
      source_normal = turn.rotate(own_normal);
      target_normal = other_normal;
    }
    arm = turn.rotate(source);
    gap = (Pose3::translation(pairs.source.pose) - target) + arm;
    weight = fmin(pairs.longest_arm / source.norm(), 1.0);
    // A point over the target has its partner at its foot. One beyond the edge would be drawn in,
    // and take the source with it. Its say fades, since a sharp cut makes the steps chatter.
    const double height = gap.dot(target_normal);
    const double aside = (gap - height * target_normal).norm();
    footing = fmin(fmax(2 - aside / (0.75 * pairs.grain + 0.05 * fabs(height)), 0.0), 1.0);
  }

  bool paired = false;
  double weight = 0, footing = 0;
  Vec3<double> source{}, target{}, source_normal{}, target_normal{}, arm{}, gap{};
};

ALIDADE_FN void element(const WritePairs& job, std::int64_t i) {
  const PointPair pair(job.pairs, i);
  const auto field = [&](int which) {
    return reinterpret_cast<double*>(job.records + i * job.record_size + job.offsets[which]);
  };
  const Vec3<double> vectors[]{pair.source, pair.target, pair.source_normal, pair.target_normal};
  ALIDADE_UNROLL
  for (int k = 0; k < WritePairs::kWeight; ++k) {
    if (job.offsets[k] >= 0) vectors[k].store(field(k));
  }
  *field(WritePairs::kWeight) = pair.weight * pair.footing * job.weight;
}

ALIDADE_FN Totals<SumContacts::kSums> element(const SumContacts& job, std::int64_t i) {
  const PointPair pair(job.pairs, i);
  Totals<SumContacts::kSums> terms{{pair.paired ? 1.0 : 0.0, pair.gap.squared_norm()}};
  // On a real pair of scans, this takes in 72% of the points, and in a false minimum at most 18%.
  constexpr double kLeastCosine = 0.8;
  const double agreement = pair.source_normal.dot(pair.target_normal);
  if (pair.weight < 1 || fabs(agreement) < kLeastCosine || pair.gap.norm() > 2 * job.pairs.grain ||
      fabs(pair.gap.dot(pair.target_normal)) > job.pairs.grain / 2) {
    return terms;
  }
  terms.of[SumContacts::kCount] = 1;
  terms.of[SumContacts::kSquares] = pair.arm.squared_norm();
  pair.arm.store(terms.of + SumContacts::kPosition);

  double own[6], other[6];
  pair.source_normal.store(own);
  pair.arm.cross(pair.source_normal).store(own + 3);
  pair.target_normal.store(other);
  pair.arm.cross(pair.target_normal).store(other + 3);
  ALIDADE_UNROLL
  for (int row = 0; row < 6; ++row) {
    ALIDADE_UNROLL
    for (int column = 0; column <= row; ++column) {
      terms.of[SumContacts::kProducts + row * (row + 1) / 2 + column] =
          copysign(0.5, agreement) * (own[row] * other[column] + other[row] * own[column]);
    }
  }
  return terms;
}

ALIDADE_FN void element(const ListPairedPoints& job, std::int64_t i) {
  const PointPair pair(job.pairs, i);
  triple_at(job.pairs.source.positions, i).store(job.to + 6 * i);
  (pair.paired ? pair.target : Vec3<double>{NAN, NAN, NAN}).store(job.to + 6 * i + 3);
}

}  // namespace alidade::host::kernels
