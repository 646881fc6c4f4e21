// Filters that look at one point at a time. Limits are inclusive, and are rounded to the type that
// they are compared with, so that a float 0.1 is within a limit of 0.1.
#pragma once

#include "motion.hpp"

namespace alidade::filters {

constexpr auto kNegativeOption = switch_option("negative", "Keep the points outside the limits");

constexpr alidade_option_info limit_option(alidade_option_type type, bool upper, const char* help) {
  return number_option(type, upper ? "max" : "min", upper ? "inf" : "-inf", -kUnlimited, kUnlimited,
                       help);
}

struct Interval {
  double least, most;

  Interval(double min, double max, alidade_element_type type) : least(min), most(max) {
    if (min > max) FilterJob::refuse("option min is above option max");
    if (type != ALIDADE_FLOAT32) return;
    // GCC 12 drops both roundings when it makes one vector of them.
    const volatile auto rounded_min = static_cast<float>(min);
    const volatile auto rounded_max = static_cast<float>(max);
    least = rounded_min;
    most = rounded_max;
  }
  [[nodiscard]] ALIDADE_FN bool holds(double value) const {
    return value >= least && value <= most;
  }
};

struct Finite {
  static constexpr auto name = "finite";
  static constexpr std::array<alidade_option_info, 0> kOptions{};

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t /*point*/, const Triple<T>& /*position*/) const {
    return true;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    job.with_vectors(kPositionNames, [&](const auto& positions) {
      keep_points(kernels, job, positions, Finite{});
    });
  }
};

struct CropBox {
  static constexpr auto name = "crop-box";
  static constexpr std::array kOptions{
      limit_option(ALIDADE_OPTION_REALS, false, "The box's least x, y and z"),
      limit_option(ALIDADE_OPTION_REALS, true, "Its greatest x, y and z"), kNegativeOption,
      motion_option("pose", "The box's frame in the cloud's, as 3 or 4 rows of 4 numbers")};

  Interval axes[3];
  bool negative;
  Motion pose;

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t /*point*/, const Triple<T>& position) const {
    const Triple<double> own = pose.undo(position);
    return (axes[0].holds(own[0]) && axes[1].holds(own[1]) && axes[2].holds(own[2])) != negative;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    const Triple<double> min = triple_of(job.option(0), "min");
    const Triple<double> max = triple_of(job.option(1), "max");
    const auto axis = [&](int k) { return Interval(min[k], max[k], job.field("x").type); };
    const CropBox box{
        {axis(0), axis(1), axis(2)}, job.number(2) != 0, Motion(job.option(3), "pose")};
    job.with_vectors(kPositionNames,
                     [&](const auto& positions) { keep_points(kernels, job, positions, box); });
  }
};

/// A point whose field is not finite is dropped either way, as in PCL.
struct PassThrough {
  static constexpr auto name = "pass-through";
  static constexpr std::array kOptions{
      limit_option(ALIDADE_OPTION_REAL, false, "The field's least value"),
      limit_option(ALIDADE_OPTION_REAL, true, "Its greatest value"), kNegativeOption,
      text_option("field", "z", "", "The field to look at")};

  Interval limits;
  bool negative;
  clouds::Column field;

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t point, const Triple<T>& /*position*/) const {
    const double value = field.number(point);
    return isfinite(value) && limits.holds(value) != negative;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    const clouds::Column field = job.column(job.option(3).text);
    const PassThrough test{{job.number(0), job.number(1), field.type}, job.number(2) != 0, field};
    job.with_vectors(kPositionNames,
                     [&](const auto& positions) { keep_points(kernels, job, positions, test); });
  }
};

struct Range {
  static constexpr auto name = "range";
  static constexpr std::array kOptions{
      limit_option(ALIDADE_OPTION_REAL, false, "The least distance from the origin"),
      limit_option(ALIDADE_OPTION_REAL, true, "The greatest distance"), kNegativeOption,
      number_option(ALIDADE_OPTION_REALS, "origin", "0", -1e300, 1e300, "The sensor's x, y and z")};

  Interval limits;
  bool negative;
  Triple<double> origin;

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t /*point*/, const Triple<T>& position) const {
    double squared = 0;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k)
      squared = fma(position[k] - origin[k], position[k] - origin[k], squared);
    return limits.holds(static_cast<T>(sqrt(squared))) != negative;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    const Range test{{job.number(0), job.number(1), job.field("x").type},
                     job.number(2) != 0,
                     triple_of(job.option(3), "origin")};
    job.with_vectors(kPositionNames,
                     [&](const auto& positions) { keep_points(kernels, job, positions, test); });
  }
};

template <class T>
struct MoveVectors {
  Vectors<T> from, to;
  Motion motion;
  double shift;  // 0 for directions

  ALIDADE_FN void operator()(std::int64_t point) const {
    const Triple<T> vector = from[point];
    if (vector.is_finite()) return to.set(point, motion.apply(vector, shift));
    to.set(point, vector);
  }
};

/// Moves positions and turns normals, in double. Every point keeps its row.
struct Transform {
  static constexpr auto name = "transform";
  static constexpr std::array kOptions{
      motion_option("matrix", "The rigid motion, as 3 or 4 rows of 4 numbers")};

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    if (job.option(0).count == 0) FilterJob::refuse("option matrix must be given");
    const Motion motion(job.option(0), "matrix");
    const auto move = [&](const VectorNames& names, double shift) {
      job.with_vectors(names, [&]<class T>(const Vectors<T>& from) {
        kernels.for_each(job.count(), MoveVectors<T>{from, job.write<T>(names), motion, shift});
      });
    };
    move(kPositionNames, 1);
    const auto is_there = [&](const char* axis) { return job.find(axis) != nullptr; };
    if (std::ranges::any_of(kNormalNames, is_there)) move(kNormalNames, 0);
  }
};

}  // namespace alidade::filters
