// Times reductions through the C API, from the call until the result is on the host. The arrays
// are on the context's device unless a row says otherwise. With OpenCV, cv::Mat::dot is timed
// beside the default threads, and beside one, since it uses no more.
//
//   bench_dot DEVICE [PART_OF_A_NAME]...
//   bench_dot_opencv cpu [PART_OF_A_NAME]...
#include <cstdio>
#include <cstring>
#include <deque>

#include <fmt/core.h>
#ifdef WITH_OPENCV
#include <opencv2/core.hpp>
#endif

#include "tests/bench/problems.hpp"
#include "tests/bench/workloads.hpp"
#include "tests/scenes/random.hpp"
#ifdef WITH_CUDA
#include "tests/host/backend/cuda_copy.hpp"
#endif

namespace alidade::bench {
namespace {

struct Row {
  std::string name;
  alidade_element_type type = ALIDADE_FLOAT32;
  std::int64_t rows = 1080, columns = 1920, channels = 1;
  std::int64_t margin = 0;  ///< Pixels of the image on each side of the region.
  const char* reduction = "dot";
  bool masked = false, from_host = false;
  bool by_axis = false, by_entries = false;  ///< Ways to make each row a pair of its own.
  double goal = 0;                           ///< Microseconds on an H100.
};

std::vector<Row> all_rows(bool on_cuda) {
  const std::int64_t tall = on_cuda ? 8192 : 2048;
  std::vector<Row> rows{{.name = "float32 1920x1080", .goal = 15},
                        {.name = "float32 2^26", .rows = 8192, .columns = 8192, .goal = 195},
                        {.name = "float32 640x480", .rows = 480, .columns = 640},
                        {.name = "float32 8x8", .rows = 8, .columns = 8}};
  for (const alidade_element_type type :
       {ALIDADE_UINT8, ALIDADE_INT8, ALIDADE_UINT16, ALIDADE_INT16, ALIDADE_INT32, ALIDADE_FLOAT16,
        ALIDADE_FLOAT32, ALIDADE_FLOAT64}) {
    const std::string name = alidade_element_name(type);
    const std::int64_t size = alidade_element_size(type);
    if (type != ALIDADE_FLOAT32) {
      rows.push_back({name + " 1920x1080", type});
      rows.push_back({name + " large", type, tall, 32768 / size});
    }
    if (type != ALIDADE_UINT8 && type != ALIDADE_FLOAT32) continue;
    rows.push_back({name + " large, pitched", type, tall, 32768 / size, 1, 256});
    rows.push_back({name + " large, odd region of 3 channels", type, tall, 10923 / size, 3, 1});
    rows.push_back({.name = name + " large, 3 channels, mask",
                    .type = type,
                    .rows = tall,
                    .columns = 10923 / size,
                    .channels = 3,
                    .masked = true});
    rows.push_back({.name = name + " 1920x1080 ncc", .type = type, .reduction = "ncc"});
  }
  rows.push_back({.name = "float32 100000 pairs of 64, by axis",
                  .rows = 100000,
                  .columns = 64,
                  .by_axis = true});
  rows.push_back({.name = "float32 1000 pairs of 4096, as entries",
                  .rows = 1000,
                  .columns = 4096,
                  .by_entries = true});
  if (on_cuda) rows.push_back({.name = "float32 1920x1080 from the host", .from_host = true});
  return rows;
}

/// Random images, which last as long as this does.
class Pictures {
 public:
  explicit Pictures(bool on_device) : on_device_(on_device) {}

  /// A mask is set in runs of 16 pixels.
  alidade_array make(const Row& row, bool as_mask) {
    const alidade_element_type type = as_mask ? alidade_element_type{ALIDADE_UINT8} : row.type;
    const std::int64_t size = alidade_element_size(type);
    const std::int64_t pixel = as_mask ? 1 : size * row.channels;
    const std::int64_t pitch = (row.columns + 2 * row.margin) * pixel;
    std::vector<std::uint64_t>& words = stores_.emplace_back(row.rows * pitch / 16 * 2 + 2);
    // The top of each exponent is that of 1, so that floats are neither huge nor subnormal.
    const std::uint64_t tops = type < ALIDADE_FLOAT16 ? 0
                               : size == 2            ? 0x0100010001000100
                               : size == 4            ? 0x0100000001000000
                                                      : 1ULL << 56;
    for (std::uint64_t& word : words)
      word = (random_.bits() & ~(tops * 0x7F)) | tops * (size == 2 ? 0x3C : 0x3F);
    for (std::size_t i = 0; as_mask && i < words.size(); i += 2) {
      words[i] = words[i + 1] = random_.below(4) != 0 ? UINT64_MAX : 0;
    }
    alidade_array array{sizeof array,
                        type,
                        words.data(),
                        ALIDADE_CPU,
                        0,
                        as_mask ? 2 : 3,
                        {row.rows, row.columns, row.channels},
                        {pitch, pixel, size}};
#ifdef WITH_CUDA
    if (on_device_) array = copies_.emplace_back(words, array, nullptr).array;
#endif
    array.data = static_cast<char*>(array.data) + row.margin * pixel;
    return array;
  }

 private:
  [[maybe_unused]] bool on_device_;
  scenes::Random random_{1};
  std::deque<std::vector<std::uint64_t>> stores_;
#ifdef WITH_CUDA
  std::vector<test::DeviceCopy> copies_;
#endif
};

std::vector<alidade_array> entries_of(const Row& row, alidade_array array) {
  if (!row.by_entries) return {array};
  std::vector<alidade_array> entries;
  for (array.shape[0] = 1; std::ssize(entries) < row.rows;) {
    entries.push_back(array);
    array.data = static_cast<char*>(array.data) + array.strides[0];
  }
  return entries;
}

#ifdef WITH_OPENCV
void time_opencv(Context& context, const Row& row, const alidade_reduce_job& job) {
  constexpr int kDepths[]{-1, CV_8S, CV_16S, CV_32S, -1,     CV_8U, CV_16U,
                          -1, -1,    -1,     -1,     CV_32F, CV_64F};
  if (kDepths[row.type] < 0 || row.masked || job.result_count > 1 ||
      std::strcmp(row.reduction, "dot") != 0)
    return;
  const auto view = [&](const alidade_array& array) {
    return cv::Mat(static_cast<int>(row.rows), static_cast<int>(row.columns),
                   CV_MAKETYPE(kDepths[row.type], static_cast<int>(row.channels)), array.data,
                   array.strides[0]);
  };
  const cv::Mat a = view(*job.a), b = view(*job.b);
  Context single(Options().set("device", "cpu").set("threads", 1));
  double value = 0, ours = INFINITY, alone = INFINITY, theirs = INFINITY;
  for (int round = 0; round < 5; ++round) {
    ours = std::min(ours, median_seconds([&] { reduce(context, job); }));
    alone = std::min(alone, median_seconds([&] { reduce(single, job); }));
    theirs = std::min(theirs, median_seconds([&] { value = a.dot(b); }));
  }
  fmt::print("  OpenCV {:>8.2f}; default {:>8.2f}, {:.2f}x; one thread {:>8.2f}, {:.2f}x",
             1e6 * theirs, 1e6 * ours, theirs / ours, 1e6 * alone, theirs / alone);
  fmt::print("; they differ by {:.0e}", std::abs(value / job.results->value - 1));
}
#endif

void time_row(Context& context, const Row& row, bool on_cuda) {
  Pictures pictures(on_cuda && !row.from_host);
  const std::vector a = entries_of(row, pictures.make(row, false));
  const std::vector b = entries_of(row, pictures.make(row, false));
  const alidade_array mask = row.masked ? pictures.make(row, true) : alidade_array{};
  std::vector<alidade_reduced> results(row.by_axis || row.by_entries ? row.rows : 1);
  const alidade_reduce_job job{sizeof job,
                               static_cast<std::int32_t>(a.size()),
                               row.reduction,
                               a.data(),
                               b.data(),
                               row.masked ? &mask : nullptr,
                               row.by_axis ? 1 : 0,
                               ALIDADE_CPU,
                               results.data(),
                               std::ssize(results)};
  reduce(context, job);
  const double seconds = median_seconds([&] { reduce(context, job); });
  const std::int64_t bytes =
      2 * row.rows * row.columns * row.channels * alidade_element_size(row.type);
  fmt::print("{:<42} {:>10.2f} {:>7.0f}", row.name, 1e6 * seconds,
             1e-9 * static_cast<double>(bytes) / seconds);
  if (on_cuda && row.goal > 0) {
    fmt::print("  goal {}: {}", row.goal, 1e6 * seconds <= row.goal ? "met" : "MISSED");
  }
#ifdef WITH_OPENCV
  time_opencv(context, row, job);
#endif
  fmt::print("\n");
  std::fflush(stdout);
}

void run(std::span<char*> arguments) {
  if (arguments.empty()) throw std::invalid_argument("usage: bench_dot DEVICE [PART_OF_A_NAME]...");
  Context context(Options().set("device", arguments[0]));
  const alidade_context_info info = context.info();
  fmt::print("{}, {} threads; medians of warm runs\n{:<42} {:>10} {:>7}\n", info.device_model,
             info.threads, "job", "us", "GB/s");
  const bool on_cuda = info.device_kind == ALIDADE_CUDA;
  for (const Row& row : all_rows(on_cuda)) {
    if (is_wanted(row.name, arguments.subspan(1))) time_row(context, row, on_cuda);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
