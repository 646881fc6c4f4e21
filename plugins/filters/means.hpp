// The means of columns over each voxel's points.
//
// A column's numbers are cut into digits at fixed powers of two, and each digit is summed in a
// 64-bit integer. So a sum is exact and has the same bits in any order. Nearly all the work is in
// the first digits; those of four columns share a sector of memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "exact.hpp"
#include "ranking.hpp"

namespace alidade::filters {

using clouds::Column;

enum class Mean : std::uint8_t { kPlain, kOfSquares, kRoundedDown };

struct Channel {
  Column from;  ///< Without data, it counts the points.
  Column to;
  Mean mean = Mean::kPlain;
  BitSpan span{};
  std::int32_t digits = 1;
  /// Its further digits, then its count of numbers that are not finite: a plane of sums each.
  Wide* planes = nullptr;

  [[nodiscard]] ALIDADE_FN Exact exact(std::int64_t point) const {
    return clouds::with_type(from.type, [&](auto zero) {
      return exact_of(from.at<decltype(zero)>(point), mean == Mean::kOfSquares);
    });
  }
};

constexpr int kBundle = 4;

struct Bundle {
  Channel channels[kBundle];
  std::int32_t size = 0;
  std::int32_t width;  // of a digit
  Ranks voxels;
  Wide* firsts;  // for each voxel and channel

  /// Calls `add(sum, digit)` for the digits of one number.
  template <class Add>
  ALIDADE_FN void spread(const Channel& channel, const Exact& number, Wide* first,
                         std::int64_t voxel, const Add& add) const {
    if (!number.finite)
      return add(channel.planes + std::int64_t{channel.digits - 1} * voxels.count + voxel, 1);
    int low = channel.span.high - width;
    add(first, digit_of(number, low, width));
    for (std::int64_t k = 0; k + 1 < channel.digits && number.exponent < low; ++k) {
      low -= width;
      const std::int64_t digit = digit_of(number, low, width);
      if (digit != 0) add(channel.planes + k * voxels.count + voxel, digit);
    }
  }
};

#ifdef __CUDACC__
/// Four lanes share a point, so that their sums travel together.
struct AddPoint {
  Bundle bundle;

  __device__ void operator()(std::int64_t i) const {
    const std::int64_t point = i / kBundle;
    const auto lane = static_cast<int>(i % kBundle);
    const std::int64_t voxel = bundle.voxels.of_point[point];
    if (voxel < 0 || lane >= bundle.size) return;
    const Channel& channel = bundle.channels[lane];
    const Exact number = channel.from.data != nullptr ? channel.exact(point) : exact_of(1U);
    bundle.spread(channel, number, bundle.firsts + voxel * kBundle + lane, voxel,
                  [](Wide* sum, std::int64_t digit) { atomicAdd(sum, static_cast<Wide>(digit)); });
  }
};

inline void add_points(const kernel::Cuda& device, const Bundle& bundle, std::int32_t count) {
  pass_over(device, std::int64_t{count} * kBundle, AddPoint{bundle});
}
#endif

/// Atomics would take most of a CPU's time, so each task owns some voxels and picks their points.
inline void add_points(const kernel::Cpu& threads, const Bundle& bundle, std::int32_t count) {
  constexpr std::int64_t kLeastPoints = 1 << 14;
  constexpr std::int64_t kMostTasks = 4;
  constexpr std::int32_t kPicked = 1024;
  const std::int64_t tasks = std::min<std::int64_t>(
      std::bit_floor(static_cast<std::uint32_t>(count / kLeastPoints + 1)), kMostTasks);
  const std::int32_t* ranks = bundle.voxels.of_point;
  const auto add = [](Wide* sum, std::int64_t digit) { *sum += static_cast<Wide>(digit); };
  threads.for_each_range(bundle.voxels.count, bundle.voxels.count / tasks + 1,
                         [&](std::int64_t begin, std::int64_t end) {
                           for (std::int32_t start = 0; start < count; start += kPicked) {
                             std::int32_t picked[kPicked];
                             int size = 0;
                             for (std::int32_t point = start;
                                  point < std::min(count, start + kPicked); ++point) {
                               picked[size] = point;
                               size += static_cast<std::uint64_t>(ranks[point] - begin) <
                                       static_cast<std::uint64_t>(end - begin);
                             }
                             for (int lane = 0; lane < bundle.size; ++lane) {
                               const Bundle own = bundle;  // a copy cannot alias the sums
                               const Channel channel = own.channels[lane];
                               const auto add_all = [&](const auto& number_of) {
                                 for (int i = 0; i < size; ++i) {
                                   const std::int64_t voxel = ranks[picked[i]];
                                   own.spread(channel, number_of(picked[i]),
                                              own.firsts + voxel * kBundle + lane, voxel, add);
                                 }
                               };
                               if (channel.from.data == nullptr) {
                                 add_all([](std::int32_t /*point*/) { return exact_of(1U); });
                                 continue;
                               }
                               clouds::with_type(channel.from.type, [&](auto zero) {
                                 add_all([&](std::int32_t point) {
                                   return exact_of(channel.from.at<decltype(zero)>(point),
                                                   channel.mean == Mean::kOfSquares);
                                 });
                               });
                             }
                           }
                         });
}

/// Which voxels are in the output, and where.
struct Outputs {
  const Wide* counts;          ///< kBundle apart.
  const std::int32_t* places;  ///< Null if all are; else the outputs before each voxel.

  [[nodiscard]] ALIDADE_FN std::int64_t count(std::int64_t voxel) const {
    return static_cast<std::int64_t>(counts[voxel * kBundle]);
  }
  /// Negative for none.
  [[nodiscard]] ALIDADE_FN std::int32_t row(std::int32_t voxel) const {
    if (voxel < 0 || places == nullptr) return voxel;
    return places[voxel + 1] != places[voxel] ? places[voxel] : -1;
  }
};

/// Numbers that are not finite are left out, and the mean of none is NaN.
struct WriteMean {
  Bundle bundle;
  Outputs outputs;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const auto voxel = static_cast<std::int32_t>(i / kBundle);
    const std::int32_t row = outputs.row(voxel);
    const Channel& channel = bundle.channels[i % kBundle];
    if (row < 0 || channel.to.data == nullptr) return;
    const auto plane = [&](std::int64_t k) {
      return static_cast<std::int64_t>(channel.planes[k * bundle.voxels.count + voxel]);
    };
    const std::int64_t count =
        channel.from.data == nullptr
            ? 1
            : outputs.count(voxel) - (channel.span.gaps != 0 ? plane(channel.digits - 1) : 0);

    // In units of the first digit that is not 0, so that no range of doubles overflows.
    LongReal sum;
    int low = channel.span.high - bundle.width;
    double unit = 1;
    sum.add(static_cast<std::int64_t>(bundle.firsts[i]), unit);
    for (int k = 0; k + 1 < channel.digits; ++k) {
      if (sum.head == 0 && sum.tail == 0 && unit == 1) {
        low -= bundle.width;
      } else {
        unit /= static_cast<double>(std::int64_t{1} << bundle.width);
      }
      sum.add(plane(k), unit);
    }
    LongReal mean = sum.over(static_cast<double>(count));
    mean = {scaled(mean.head, low), scaled(mean.tail, low)};
    if (channel.mean == Mean::kOfSquares) mean = {sqrt(mean.head + mean.tail), 0};
    if (channel.mean == Mean::kRoundedDown) mean = {floor(mean.head + mean.tail), 0};
    clouds::with_type(channel.to.type, [&](auto zero) {
      channel.to.at<decltype(zero)>(row) = rounded<decltype(zero)>(mean);
    });
  }
};

/// The spans of a bundle's numbers, over the points that are in a voxel.
struct Spans {
  BitSpan of[kBundle];

  ALIDADE_FN Spans operator+(Spans other) const {
    ALIDADE_UNROLL
    for (int k = 0; k < kBundle; ++k) other.of[k] = of[k] + other.of[k];
    return other;
  }
};

struct FindSpans {
  Bundle bundle;

  ALIDADE_FN Spans operator()(std::int64_t point) const {
    Spans spans;
    if (bundle.voxels.of_point[point] < 0) return spans;
    ALIDADE_UNROLL
    for (int k = 0; k < kBundle; ++k) {
      const Channel& channel = bundle.channels[k];
      if (channel.from.data != nullptr) spans.of[k] = BitSpan(channel.exact(point));
    }
    return spans;
  }
};

/// Scratch for one bundle after another.
struct SumMemory {
  Wide* sums = nullptr;
  std::int64_t capacity = 0;
};

/// Sums a bundle whose spans are known.
template <class Kernels>
void add_up(const Kernels& kernels, const FilterJob& job, Bundle& bundle, SumMemory& memory) {
  bundle.width = 63 - static_cast<int>(std::bit_width(static_cast<std::uint32_t>(job.count())));
  std::int64_t planes = kBundle;
  for (int k = 0; k < bundle.size; ++k) {
    Channel& channel = bundle.channels[k];
    if (channel.span.high <= channel.span.low) channel.span.high = (channel.span.low = 0) + 1;
    channel.digits = (channel.span.high - channel.span.low - 1) / bundle.width + 1;
    // One digit is in units of the lowest bit, so that a count is a plain integer.
    channel.span.high = std::max(channel.span.high, channel.span.low + bundle.width);
    planes += channel.digits - 1 + channel.span.gaps;
  }
  const std::int64_t voxels = bundle.voxels.count;
  if (planes * voxels > memory.capacity) {
    memory = {kernel::scratch<Wide>(kernels.host(), planes * voxels), planes * voxels};
  }
  bundle.firsts = memory.sums;
  Wide* next = bundle.firsts + kBundle * voxels;
  for (int k = 0; k < bundle.size; ++k) {
    Channel& channel = bundle.channels[k];
    channel.planes = std::exchange(next, next + (channel.digits - 1 + channel.span.gaps) * voxels);
  }
  pass_over(kernels, planes * voxels, Clear<Wide>{bundle.firsts});
  add_points(kernels, bundle, job.count());
}

/// Takes columns one by one, and works on them four at a time.
template <class Kernels>
class Averager {
 public:
  Averager(const Kernels& kernels, const FilterJob& job, Ranks voxels, Outputs outputs)
      : kernels_(&kernels), job_(&job), voxels_(voxels), outputs_(outputs) {}

  void add(Column from, Column to, Mean mean) {
    bundle_.channels[bundle_.size++] = {from, to, mean};
    if (bundle_.size == kBundle) flush();
  }

  void flush() {
    if (bundle_.size == 0) return;
    bundle_.voxels = voxels_;
    find_spans();
    add_up(*kernels_, *job_, bundle_, memory_);
    pass_over(*kernels_, std::int64_t{voxels_.count} * kBundle, WriteMean{bundle_, outputs_});
    bundle_ = {};
  }

 private:
  /// Integers' types say enough, which spares a pass.
  void find_spans() {
    bool all_integers = true;
    for (int k = 0; k < bundle_.size; ++k) {
      Channel& channel = bundle_.channels[k];
      all_integers &= clouds::is_integer(channel.from.type);
      channel.span.low = 0;
      channel.span.high =
          (channel.mean == Mean::kOfSquares ? 16 : 8) * clouds::size_of(channel.from.type) + 1;
    }
    if (all_integers) return;
    const auto spans = job_->report_of<Spans>(
        [&](Spans* report) { kernels_->reduce(job_->count(), FindSpans{bundle_}, report); });
    for (int k = 0; k < bundle_.size; ++k) bundle_.channels[k].span = spans.of[k];
  }

  const Kernels* kernels_;
  const FilterJob* job_;
  Ranks voxels_;
  Outputs outputs_;
  Bundle bundle_{};
  SumMemory memory_;
};

}  // namespace alidade::filters
