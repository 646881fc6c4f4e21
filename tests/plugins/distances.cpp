// A third party's metrics, one for each way of writing them, and a reduction.
#include <cstdint>

#include <alidade/sdk.hpp>

namespace {

struct L1 {
  static constexpr auto name = "test.l1";
  using Element = float;
  using Sum = float;

  ALIDADE_FN static float add(float sum, float a, float b) { return sum + fabsf(a - b); }
};

struct L1Rows {
  static constexpr auto name = "test.l1_rows";
  using Element = float;

  ALIDADE_FN float operator()(const float* a, const float* b, int size) const {
    float sum = 0;
    for (int i = 0; i < size; ++i) sum += fabsf(a[i] - b[i]);
    return sum;
  }
};

/// The weighted Jaccard distance of two histograms, in whole thousandths.
struct Jaccard {
  static constexpr auto name = "test.jaccard";
  using Element = std::uint16_t;

  struct Sum {
    std::uint32_t both, either;
  };

  ALIDADE_FN static Sum add(Sum sum, Element a, Element b) {
    return {sum.both + (a < b ? a : b), sum.either + (a < b ? b : a)};
  }
  ALIDADE_FN static std::uint32_t finish(Sum sum) {
    if (sum.either == 0) return 0;
    return static_cast<std::uint32_t>(std::uint64_t{1000} * (sum.either - sum.both) / sum.either);
  }
};

/// Ranks the greatest inner product first, so its distances are of either sign.
struct NegativeDot {
  static constexpr auto name = "test.negative_dot";
  using Element = std::int8_t;
  using Sum = std::int32_t;

  ALIDADE_FN static Sum add(Sum sum, Element a, Element b) { return sum + a * b; }
  [[nodiscard]] ALIDADE_FN float finish(Sum sum) const { return -static_cast<float>(sum); }
};

struct SquaredDistance {
  static constexpr auto name = "test.ssd";
  static constexpr int kSums = 1;
  static constexpr std::uint64_t kTypes = 1U << ALIDADE_INT8 | 1U << ALIDADE_UINT32;

  template <class T>
  ALIDADE_FN void operator()(T a, T b, T* sums) const {
    sums[0] += (a - b) * (a - b);
  }
};

}  // namespace

ALIDADE_PLUGIN("distances", "1.0.0", L1, L1Rows, Jaccard, NegativeDot, SquaredDistance)
