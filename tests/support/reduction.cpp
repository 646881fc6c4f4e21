#include "tests/support/reduction.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>

#include "tests/scenes/random.hpp"

namespace alidade::test {
namespace {

using scenes::Random;
using Bytes = std::vector<std::uint8_t>;

std::int64_t product(const Extents& shape, std::size_t first = 0) {
  std::int64_t count = 1;
  for (std::size_t axis = first; axis < shape.size(); ++axis) count *= shape[axis];
  return count;
}

/// Packed elements, and what they stand for.
struct Values {
  alidade_element_type type;
  Extents shape;
  Bytes bytes{};
  std::vector<double> numbers{};

  void add(std::uint64_t bits, double number) {
    for (int i = 0; i < alidade_element_size(type); ++i) bytes.push_back(bits >> 8 * i);
    numbers.push_back(number);
  }
  [[nodiscard]] alidade_array array() const { return packed(bytes.data(), type, shape); }
};

/// Integers take their whole range, and floats eight binades, by IEEE 754's definition.
Values random_values(Random& random, alidade_element_type type, const Extents& shape) {
  Values values{type, shape};
  const auto width = static_cast<int>(8 * alidade_element_size(type));
  const int exponent_width = type == ALIDADE_FLOAT16 ? 5 : type == ALIDADE_FLOAT64 ? 11 : 8;
  for (std::int64_t left = product(shape); left > 0; --left) {
    const std::uint64_t bits = random.bits() >> (64 - width);
    const std::uint64_t sign = bits >> (width - 1);
    if (type < ALIDADE_FLOAT16) {
      const double wrap = type <= ALIDADE_INT64 && sign != 0 ? std::ldexp(1, width) : 0;
      values.add(bits, static_cast<double>(bits) - wrap);
      continue;
    }
    const int digits = width - 1 - exponent_width, power = random.below(8) - 4;
    const std::uint64_t one = std::uint64_t{1} << digits;
    const std::uint64_t exponent = (1 << (exponent_width - 1)) - 1 + power;
    values.add(
        sign << (width - 1) | exponent << digits | bits % one,
        std::ldexp(static_cast<double>(one + bits % one), power - digits) * (sign != 0 ? -1 : 1));
  }
  return values;
}

/// Any order of axes, with gaps, reversals and an odd start. The gaps hold NaN, or large integers.
alidade_array scatter(Random& random, const Values& values, Bytes& store) {
  alidade_array array = values.array();
  const std::int64_t size = alidade_element_size(values.type);
  const int disorder = random.below(4);
  Extents order(array.rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (disorder == 3 && !order.empty())
    std::swap(order[0], order[random.below(static_cast<int>(array.rank))]);
  std::int64_t start = disorder > 0 ? size * random.below(16) : 0;
  const bool pitched = disorder == 0 && random.below(2) == 0;
  std::int64_t bytes = start + size;
  for (std::int64_t stride = size; const std::int64_t axis : order) {
    if (disorder > (stride == size ? 2 : 1)) stride += size * random.below(3);
    if (pitched && stride > size) stride = stride / 16 * 16 + 16;
    const std::int64_t reach = std::max<std::int64_t>(array.shape[axis] - 1, 0) * stride;
    const bool reversed = disorder == 3 && random.below(3) == 0;
    array.strides[axis] = reversed ? -stride : stride;
    start += reversed ? reach : 0;
    bytes += reach;
    stride += reach;
  }
  store.assign(bytes, 0xFF);
  for (std::int64_t i = 0; i < std::ssize(values.numbers); ++i) {
    std::int64_t place = start;
    for (std::int64_t axis = array.rank - 1, rest = i; axis >= 0; rest /= array.shape[axis--]) {
      place += rest % array.shape[axis] * array.strides[axis];
    }
    std::memcpy(&store[place], &values.bytes[i * size], size);
  }
  array.data = &store[start];
  return array;
}

struct Entry {
  Values a, b, mask;

  Entry(Random& random, alidade_element_type type, const Extents& shape)
      : a(random_values(random, type, shape)),
        b(random_values(random, type, shape)),
        mask{ALIDADE_UINT8, random.below(3) == 0 ? shape : Extents{}} {
    if (!mask.shape.empty() && random.below(2) == 0) mask.shape.pop_back();
    int byte = 1;
    for (std::int64_t left = product(mask.shape); left > 0; --left) {
      if (!mask.shape.empty() && random.below(4) == 0) byte = random.below(3) * 127;
      mask.add(byte, byte);
    }
  }

  void check(const std::string& name, std::int64_t first, std::int64_t length,
             const alidade_reduced& found) const {
    std::vector<std::int64_t> chosen;
    long double mean_a = 0, mean_b = 0;
    for (std::int64_t i = first; i < first + length; ++i) {
      if (mask.numbers[i / (a.numbers.size() / mask.numbers.size())] == 0) continue;
      chosen.push_back(i);
      mean_a += a.numbers[i];
      mean_b += b.numbers[i];
    }
    REQUIRE(found.count == std::ssize(chosen));
    mean_a = name == "ncc" ? mean_a / chosen.size() : 0;
    mean_b = name == "ncc" ? mean_b / chosen.size() : 0;
    long double aa = 0, bb = 0, ab = 0;
    Int128 exact = 0;
    for (const std::int64_t i : chosen) {
      const long double x = a.numbers[i] - mean_a;
      const long double y = name == "sum" ? 1 : b.numbers[i] - mean_b;
      aa += x * x;
      bb += y * y;
      ab += x * y;
      exact += Int128{static_cast<std::int64_t>(x)} * static_cast<std::int64_t>(y);
    }
    const auto check_within = [&](long double expected, long double scale) {
      CHECK(found.exact == 0);
      CHECK(std::abs(found.value - expected) <= 1e-14 * scale);
    };
    if (name == "norm") return check_within(std::sqrt(aa), std::sqrt(aa));
    if (name == "ncc" && aa * bb > 0) return check_within(ab / std::sqrt(aa * bb), 1);
    if (name != "ncc" && a.type >= ALIDADE_FLOAT16) return check_within(ab, std::sqrt(aa * bb));
    CHECK((name == "ncc" ? std::isnan(found.value)
                         : found.exact == 1 && integer_of(found) == exact &&
                               found.value == static_cast<double>(exact)));
  }
};

/// One that is empty, and then ever larger ones: for a warp, for a block and for several.
std::vector<Entry> random_entries(Random& random, alidade_element_type type, bool large) {
  const auto some = [&](int most) { return std::int64_t{1} + random.below(most); };
  const std::int64_t row = (large ? 80000 : 9000) / alidade_element_size(type);
  std::vector<Entry> entries;
  for (const Extents& shape : std::vector<Extents>{{some(3), 0, 2},
                                                   {some(40)},
                                                   {some(20), some(40)},
                                                   {some(3), some(9), some(70), some(4)},
                                                   {some(40), 16 * some(30)},
                                                   {4, row + some(99)}}) {
    entries.emplace_back(random, type, shape);
  }
  return entries;
}

}  // namespace

alidade_array packed(const void* data, alidade_element_type type, const Extents& shape) {
  alidade_array array = alidade_matrix(data, type, 0, 0);
  array.rank = std::ssize(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    array.shape[axis] = shape[axis];
    array.strides[axis] = product(shape, axis + 1) * alidade_element_size(type);
  }
  return array;
}

alidade_reduce_job job_of(const char* reduction, const std::vector<alidade_array>& a,
                          const std::vector<alidade_array>& b,
                          std::vector<alidade_reduced>& results) {
  auto job = blank<alidade_reduce_job>();
  job.count = static_cast<std::int32_t>(a.size());
  job.reduction = reduction;
  job.a = a.data();
  job.b = b.empty() ? nullptr : b.data();
  job.results = results.data();
  job.result_count = std::ssize(results);
  return job;
}

bool same_bits(const alidade_reduced& a, const alidade_reduced& b) {
  return std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value) &&
         a.count == b.count && a.exact == b.exact && a.low == b.low && a.high == b.high;
}

void check_random_reductions(Context& context, Context& other, int seed,
                             const UploadBytes& upload) {
  Random random(seed);
  for (alidade_element_type type = ALIDADE_INT8; type <= ALIDADE_FLOAT64; ++type) {
    if (type == ALIDADE_INT64 || type == ALIDADE_UINT64) continue;
    const std::vector<Entry> entries = random_entries(random, type, random.below(4) == 0);
    std::deque<Bytes> stores;
    const auto lay_out = [&](const Values& values) {
      Bytes& store = stores.emplace_back();
      alidade_array array = scatter(random, values, store);
      if (!upload || random.below(5) == 0) return array;
      array.data = static_cast<char*>(upload(store)) +
                   (static_cast<std::uint8_t*>(array.data) - store.data());
      array.device = ALIDADE_CUDA;
      return array;
    };
    std::vector<alidade_array> a, b, masks;
    for (const Entry& entry : entries) {
      a.push_back(lay_out(entry.a));
      b.push_back(lay_out(entry.b));
      masks.push_back(lay_out(entry.mask));
    }
    for (const std::string name : {"dot", "sum", "norm", "ncc"}) {
      const bool paired = name == "dot" || name == "ncc";
      const int kept_axes = random.below(2);
      const auto count_of = [&](const Entry& entry) {
        return kept_axes == 1 ? entry.a.shape[0] : 1;
      };
      std::vector<alidade_reduced> results;
      for (const Entry& entry : entries) results.resize(results.size() + count_of(entry));
      alidade_reduce_job job = job_of(name.c_str(), a, b, results);
      job.b = paired ? job.b : nullptr;
      job.masks = masks.data();
      job.kept_axes = kept_axes;
      reduce(context, job);

      const alidade_reduced* found = results.data();
      for (const Entry& entry : entries) {
        CAPTURE(seed, type, name, kept_axes, entry.a.shape, entry.mask.shape);
        const alidade_array plain[]{entry.a.array(), entry.b.array(), entry.mask.array()};
        std::vector<alidade_reduced> alone(count_of(entry));
        reduce(other, {sizeof job, 1, job.reduction, plain, paired ? plain + 1 : nullptr, plain + 2,
                       kept_axes, ALIDADE_CPU, alone.data(), std::ssize(alone)});
        const std::int64_t length = product(entry.a.shape, kept_axes);
        for (std::int64_t r = 0; r < std::ssize(alone); ++r, ++found) {
          entry.check(name, r * length, length, *found);
          CHECK(same_bits(*found, alone[r]));
        }
      }
    }
  }
}

}  // namespace alidade::test
