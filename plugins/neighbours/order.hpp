// Puts a cloud's points in order along Hilbert's curve, with those that are not finite last.
//
// The curve's box comes from a sample, and points beyond it count as on its faces. Where too many
// then share a cell, as when a stray point has stretched the box, they get a curve of their own.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <alidade/kernel/sort.hpp>
#include <alidade/neighbour_index.hpp>

namespace alidade::neighbours {

using clouds::Triple;
using clouds::Vectors;

/// So many points with one key are a crowd.
constexpr std::int32_t kCrowd = 64;

/// Puts two zeros between each of 21 bits and the next.
ALIDADE_FN std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x1f00000000ffff;
  bits = (bits | bits << 16) & 0x1f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// A cell's place on the curve, by Skilling's method.
ALIDADE_FN std::uint64_t hilbert_place(Triple<std::uint32_t> cell, int bits) {
  for (int bit = bits - 1; bit > 0; --bit) {
    const std::uint32_t below = (1U << bit) - 1;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const std::uint32_t set = 0 - (cell[k] >> bit & 1);
      const std::uint32_t exchanged = (cell[0] ^ cell[k]) & below & ~set;
      cell[0] ^= exchanged | (below & set);
      cell[k] ^= exchanged;
    }
  }
  std::uint64_t place =
      spread_bits(cell[0]) << 2 | spread_bits(cell[1]) << 1 | spread_bits(cell[2]);
  ALIDADE_UNROLL
  for (int shift = 1; shift < 64; shift *= 2) place ^= place >> shift;  // undoes Gray's code
  return place;
}

struct Cube {
  Triple<double> centre;
  double per_side;
};

/// The points as they are sorted so far. A run is those with one key; at first, all are one.
template <class T>
struct Runs {
  Vectors<T> positions;
  std::int32_t count;
  kernel::Keyed sorted;

  [[nodiscard]] ALIDADE_FN std::int32_t row(std::int64_t place) const {
    return sorted.values != nullptr ? sorted.values[place] : static_cast<std::int32_t>(place);
  }
  [[nodiscard]] ALIDADE_FN std::int32_t start(std::int64_t place) const {
    if (sorted.keys == nullptr) return 0;
    return kernel::partition_point(
        count, [&](std::int32_t i) { return sorted.keys[i] < sorted.keys[place]; });
  }
  [[nodiscard]] ALIDADE_FN std::int32_t end(std::int64_t place) const {
    if (sorted.keys == nullptr) return count;
    return kernel::partition_point(
        count, [&](std::int32_t i) { return sorted.keys[i] <= sorted.keys[place]; });
  }
};

/// For the run that place i * kCrowd is in, if that is its first such place.
template <class T>
struct FindCube {
  Runs<T> runs;
  Cube* cubes;

  ALIDADE_FN void operator()(std::int64_t i) const {
    constexpr int kSamples = 16;
    const std::int64_t start = runs.start(i * kCrowd);
    const std::uint64_t length = runs.end(i * kCrowd) - start;
    if (start <= (i - 1) * kCrowd) return;
    // All are fetched before any is looked at, so that a GPU waits for memory once.
    Triple<T> samples[kSamples];
    ALIDADE_UNROLL
    for (std::uint32_t k = 0; k < kSamples; ++k) {
      const std::uint64_t share = std::uint64_t{k} * 0x9e3779b9 & UINT32_MAX;
      samples[k] =
          runs.positions[runs.row(start + static_cast<std::int64_t>(share * length >> 32))];
    }
    Triple<T> low{{INFINITY, INFINITY, INFINITY}}, high{{-INFINITY, -INFINITY, -INFINITY}};
    ALIDADE_UNROLL
    for (const Triple<T>& point : samples) {
      ALIDADE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const T value = isfinite(point[k]) ? point[k] : NAN;
        low[k] = value < low[k] ? value : low[k];
        high[k] = value > high[k] ? value : high[k];
      }
    }
    // Four times the sample's size. Copies of one point get a cube that holds nothing else.
    Cube cube{{}, 1e300};
    for (int k = 0; k < 3 && low[k] <= high[k]; ++k) {
      cube.centre[k] = 0.5 * low[k] + 0.5 * high[k];
      cube.per_side = fmin(cube.per_side, 0.125 / (0.5 * high[k] - 0.5 * low[k]));
    }
    cubes[i] = cube;
  }
};

/// The run's start, above a bit for a point that is not finite, above its place on the run's curve.
template <class T>
struct FindKey {
  Runs<T> runs;
  const Cube* cubes;
  int bits;
  kernel::Keyed to;

  ALIDADE_FN void operator()(std::int64_t place) const {
    const std::int64_t start = runs.start(place);
    const std::int32_t row = runs.row(place);
    const Triple<T> point = runs.positions[row];
    std::uint64_t key = (2 * static_cast<std::uint64_t>(start) + (point.is_finite() ? 0 : 1))
                        << 3 * bits;
    if (point.is_finite() && (runs.sorted.keys == nullptr || runs.end(place) - start >= kCrowd)) {
      const Cube cube = cubes[(start + kCrowd - 1) / kCrowd];
      const double cells = 1 << bits;
      Triple<std::uint32_t> cell{};
      ALIDADE_UNROLL
      for (int k = 0; k < 3; ++k) {
        // Copies of the centre are in the middle of a cell.
        const double along = ((point[k] - cube.centre[k]) * cube.per_side + 0.5) * cells + 0.5;
        cell[k] = static_cast<std::uint32_t>(along > 0 ? (along < cells ? along : cells - 1) : 0);
      }
      key |= hilbert_place(cell, bits);
    }
    to.keys[place] = key;
    to.values[place] = row;
  }
};

/// Raises a flag if a crowd has points that differ.
template <class T>
struct FindCrowd {
  Runs<T> runs;
  std::int32_t* flag;

  ALIDADE_FN void operator()(std::int64_t i) const {
    if (runs.sorted.keys[i] != runs.sorted.keys[i + kCrowd]) return;
    const Triple<T> a = runs.positions[runs.row(i)];
    const Triple<T> b = runs.positions[runs.row(i + kCrowd)];
    if (!a.is_finite() || (a[0] == b[0] && a[1] == b[1] && a[2] == b[2])) return;
#ifdef __CUDA_ARCH__
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
  }
};

/// Returns the rows in order, as scratch. The order decides only how fast a search is.
template <class Kernels, class T>
std::int32_t* order_points(const Kernels& kernels, const IndexJob& job,
                           const Vectors<T>& positions) {
  constexpr int kMostRounds = 16;
  constexpr int kCrowdBits = 10;
  const std::int32_t count = job.count();
  const auto count_bits = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(count)));
  const auto make_pairs = [&] {
    return kernel::Keyed{kernel::scratch<std::uint64_t>(kernels.host(), count),
                         kernel::scratch<std::int32_t>(kernels.host(), count)};
  };
  kernel::Keyed next = make_pairs();
  kernel::Keyed last = make_pairs();
  const kernel::Sorter<Kernels> sorter(kernels, count);
  const std::int32_t cube_count = (count + kCrowd - 1) / kCrowd;
  auto* cubes = kernel::scratch<Cube>(kernels.host(), cube_count);

  Runs<T> runs{positions, count, {}};
  for (int round = 0; round < kMostRounds; ++round) {
    // At first, enough for a surface to have about a point in each cell.
    const int bits = round == 0 ? std::max(count_bits / 2 + 4, kCrowdBits) : kCrowdBits;
    kernels.for_each(round == 0 ? 1 : cube_count, FindCube<T>{runs, cubes});
    kernels.for_each(count, FindKey<T>{runs, cubes, bits, next});
    sorter.sort(next, last, 3 * bits + 1 + (round == 0 ? 0 : count_bits));
    std::swap(next, last);
    runs.sorted = last;
    const auto look_for_crowds = [&](std::int32_t* flag) {
      *flag = 0;
      kernels.for_each(count - kCrowd, FindCrowd<T>{runs, flag});
    };
    if (count <= kCrowd || job.report_of<std::int32_t>(look_for_crowds) == 0) break;
  }
  return runs.sorted.values;
}

}  // namespace alidade::neighbours
