// The dot product, and what image registration needs beside it.
#include <cfloat>
#include <cstdint>

#include <alidade/plugin.hpp>

#include "x86_dot.hpp"

namespace alidade::reductions {

struct Dot {
  static constexpr auto name = "dot";
  static constexpr int kSums = 1;

  template <class T>
  ALIDADE_FN void operator()(T a, T b, T* sums) const {
    sums[0] += a * b;
  }

  template <class Element, class T>
  static std::int64_t add_run(const Element* a, const Element* b, std::int64_t count, T* sums) {
    const PartialDot done = x86_dot(a, b, count);
    sums[0] += static_cast<T>(done.sum);
    return done.count;
  }

  static bool add_rounds(const float* a, const float* b, std::int64_t count, Lanes& lanes) {
    return x86_rounds(a, b, count, lanes);
  }
};

struct Sum {
  static constexpr auto name = "sum";
  static constexpr int kSums = 1;

  template <class T>
  ALIDADE_FN void operator()(T a, T* sums) const {
    sums[0] += a;
  }
};

struct Norm {
  static constexpr auto name = "norm";
  static constexpr int kSums = 1;

  template <class T>
  ALIDADE_FN void operator()(T a, T* sums) const {
    sums[0] += a * a;
  }

  template <class Element, class T>
  static std::int64_t add_run(const Element* a, const Element* /*b*/, std::int64_t count, T* sums) {
    return Dot::add_run(a, a, count, sums);
  }

  ALIDADE_FN static double result(const double* sums, std::int64_t /*count*/) {
    return sqrt(sums[0]);
  }
};

/// The first pass finds the means, and the second sums about them, so that a large mean cancels no
/// digits. What rounding left in the means is taken out at the end.
struct Correlation {
  static constexpr auto name = "ncc";
  enum : std::uint8_t { kA, kB, kAa, kBb, kAb };
  static constexpr int kSums = 5;

  double mean_a = 0, mean_b = 0;

  ALIDADE_FN void operator()(double a, double b, double* sums) const {
    a -= mean_a;
    b -= mean_b;
    sums[kA] += a;
    sums[kB] += b;
    sums[kAa] += a * a;
    sums[kBb] += b * b;
    sums[kAb] += a * b;
  }

  ALIDADE_FN static Correlation refined(const double* sums, std::int64_t count) {
    return {sums[kA] / static_cast<double>(count), sums[kB] / static_cast<double>(count)};
  }

  ALIDADE_FN static double result(const double* sums, std::int64_t count) {
    const Correlation rest = refined(sums, count);
    const double aa = sums[kAa] - sums[kA] * rest.mean_a;
    const double bb = sums[kBb] - sums[kB] * rest.mean_b;
    const double ab = sums[kAb] - sums[kA] * rest.mean_b;
    if (!(aa > 0 && bb > 0 && aa <= DBL_MAX && bb <= DBL_MAX)) return NAN;
    // One root makes an array's correlation with itself exactly 1.
    const double both = aa * bb;
    const double scale = both >= DBL_MIN && both <= DBL_MAX ? sqrt(both) : sqrt(aa) * sqrt(bb);
    return fmax(-1.0, fmin(ab / scale, 1.0));
  }
};

}  // namespace alidade::reductions

ALIDADE_PLUGIN("reductions", "1.0.0", alidade::reductions::Dot, alidade::reductions::Sum,
               alidade::reductions::Norm, alidade::reductions::Correlation)
