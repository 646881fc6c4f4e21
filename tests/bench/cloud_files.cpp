// Times reading and writing a coloured cloud in each format on one core, beside a plain copy.
//
//   bench_cloud_files [POINTS]
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

#include <alidade/client.hpp>
#include <fmt/core.h>

#include "tests/bench/problems.hpp"
#include "tests/scenes/random.hpp"

namespace alidade::bench {
namespace {

/// The processor's time, so that the disk is left out.
template <class Job>
double best_seconds(const Job& job) {
  constexpr int kRepeats = 5;
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  for (int i = 0; i < kRepeats; ++i) {
    const std::clock_t start = std::clock();
    job();
    best = std::min(best, std::clock() - start);
  }
  return static_cast<double>(best) / CLOCKS_PER_SEC;
}

/// The least that a reader does: the file's bytes into fresh memory, on huge pages.
void copy_file(const std::string& path, std::size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::FILE* file = std::fopen(path.c_str(), "rb");
  madvise(memory, size, MADV_HUGEPAGE);
  if (memory == MAP_FAILED || file == nullptr || std::fread(memory, 1, size, file) != size) {
    throw std::runtime_error("cannot copy " + path);
  }
  std::fclose(file);
  munmap(memory, size);
}

void run(std::span<char*> arguments) {
  struct Point {
    float x, y, z;
    std::uint32_t rgb;
  };
  std::vector<Point> points(arguments.empty() ? 4'000'000 : std::stoll(arguments[0]));
  scenes::Random random(1);
  const auto metres = [&](int span) { return static_cast<float>(random.below(1000 * span) / 1e3); };
  for (Point& point : points) {
    point = {metres(200), metres(200), metres(10), static_cast<std::uint32_t>(random.bits())};
  }
  std::vector<alidade_array> arrays(4);
  std::vector<alidade_named_array> fields;
  for (const char* name : {"x", "y", "z", "rgb"}) {
    alidade_array& array = arrays[fields.size()];
    array = alidade_matrix(reinterpret_cast<const char*>(points.data()) + 4 * fields.size(),
                           ALIDADE_FLOAT32, std::ssize(points), 1);
    array.strides[0] = sizeof(Point);
    fields.push_back({sizeof(alidade_named_array), name, &array});
  }
  const alidade_cloud_view cloud{sizeof cloud, 4, std::ssize(points), fields.data()};

  fmt::print("{:<16} {:>6} {:>10} {:>10} {:>10}\n", "file", "MB", "read MB/s", "copy MB/s",
             "write MB/s");
  for (const auto& [extension, encoding] : {std::pair{"pcd", "ascii"},
                                            {"ply", "ascii"},
                                            {"csv", "ascii"},
                                            {"xyz", "ascii"},
                                            {"pcd", "binary"},
                                            {"ply", "binary"},
                                            {"bin", "binary"},
                                            {"las", "binary"},
                                            {"pcd", "compressed"}}) {
    const std::string path =
        std::filesystem::temp_directory_path() / fmt::format("alidade-{}.{}", getpid(), extension);
    Options options;
    options.set("encoding", encoding).set("drop", "fields");
    const double writing = best_seconds([&] { write_cloud(path, cloud, options); });
    const std::size_t size = std::filesystem::file_size(path);
    const double megabytes = static_cast<double>(size) / 1e6;
    const double reading = best_seconds([&] { const CloudFile file(path); });
    const double copying = best_seconds([&] { copy_file(path, size); });
    std::filesystem::remove(path);
    fmt::print("{} {:<12} {:>6.0f} {:>10.0f} {:>10.0f} {:>10.0f}\n", extension, encoding, megabytes,
               megabytes / reading, megabytes / copying, megabytes / writing);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
