// What a back end does between a registration's searches and its solves. Pointers and reports are
// as in schur_operations.hpp.
#pragma once

#include <cstdint>
#include <variant>

#include <alidade/vec3.hpp>

#include "host/backend/data_operations.hpp"

namespace alidade::host {

/// Three packed arrays, all of floats or all of doubles.
struct Triples {
  void* axes[3];
  bool wide;
};

/// The source's points count from `centre`, about which `pose` turns them.
struct Posed {
  Triples positions;
  Vec3<double> centre;
  const double* pose;
};

struct MovePoints {
  std::int32_t count;
  Posed source;
  Triples to;
};

/// Each of the source's points with its nearest in the target.
struct Pairs {
  Posed source;
  Triples source_normals, target, target_normals;
  const std::int32_t* partners;  ///< -1 for none.
  /// Points further from the centre weigh less, so that one stray cannot hold the rotation.
  double longest_arm;
  double grain;  ///< The points are no further apart.
};

template <int Count>
struct Totals {
  double of[Count] = {};

  ALIDADE_FN Totals operator+(Totals other) const {
    ALIDADE_UNROLL
    for (int k = 0; k < Count; ++k) other.of[k] += of[k];
    return other;
  }
};

/// Writes a factor's constants for each of the source's points; all are 0 where it has no partner.
struct WritePairs {
  enum Field : std::uint8_t { kSource, kTarget, kSourceNormal, kTargetNormal, kWeight, kFields };

  std::int32_t count;
  Pairs pairs;
  double weight;
  char* records;
  std::int32_t record_size;
  std::int32_t offsets[kFields];  ///< Negative for a field that the factor lacks.
};

/// Counts the pairs and sums their squared gaps. The other sums are over the points that lie on the
/// target's surface, in the target's axes about the source's centre. A point p with the normal n
/// resists the motion (t, w) by (n, p x n) . (t, w). Each product takes n from the source once and
/// from the target once, so that their noise cancels.
struct SumContacts {
  enum Sum : std::uint8_t {
    kInliers,
    kGaps,
    kCount,
    kSquares,
    kPosition,
    kProducts = 7,
    kSums = kProducts + 21
  };

  std::int32_t count;
  Pairs pairs;
  Totals<kSums>* report;  ///< The products are the lower triangle, by rows.
};

/// Writes six numbers for each point: its own position and its partner's, or NaN.
struct ListPairedPoints {
  std::int32_t count;
  Pairs pairs;
  double* to;
};

using PairingOperation = std::variant<MovePoints, WritePairs, SumContacts, ListPairedPoints>;

}  // namespace alidade::host
