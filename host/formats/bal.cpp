#include "host/formats/bal.hpp"

#include <algorithm>

#include <alidade/graph.h>

#include "host/formats/output_file.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host {
namespace {

/// Never more room than the file can fill, whatever its header claims.
template <class T>
void reserve(std::vector<T>& values, std::int64_t count, const TextReader& reader) {
  values.reserve(std::min(count, reader.most_numbers()));
}

std::vector<double> read_values(TextReader& reader, std::int64_t count, std::string_view what) {
  std::vector<double> values;
  reserve(values, count, reader);
  while (std::ssize(values) < count) values.push_back(reader.read_finite(what));
  return values;
}

}  // namespace

BalProblem read_bal(const std::filesystem::path& path) {
  constexpr std::int64_t kCountLimit = std::int64_t{ALIDADE_MAX_COUNT} + 1;
  TextReader reader(path);
  const std::int64_t cameras = reader.read_index("a BAL file's count of cameras", kCountLimit);
  const std::int64_t points = reader.read_index("a BAL file's count of points", kCountLimit);
  const std::int64_t observations =
      reader.read_index("a BAL file's count of observations", kCountLimit);

  BalProblem problem;
  std::vector<std::int32_t> point_indices;
  reserve(problem.indices, 2 * observations, reader);
  reserve(point_indices, observations, reader);
  reserve(problem.pixels, 2 * observations, reader);
  for (std::int64_t i = 0; i < observations; ++i) {
    problem.indices.push_back(reader.read_index("an observation's camera", cameras));
    point_indices.push_back(reader.read_index("an observation's point", points));
    problem.pixels.push_back(reader.read_finite("an observation's x"));
    problem.pixels.push_back(reader.read_finite("an observation's y"));
  }
  problem.indices.insert(problem.indices.end(), point_indices.begin(), point_indices.end());
  problem.cameras = read_values(reader, cameras * BalProblem::kCameraSize, "a camera's value");
  problem.points = read_values(reader, points * BalProblem::kPointSize, "a point's coordinate");
  reader.check_last_real();
  if (!reader.at_end()) {
    reader.fail_here(fmt::format(
        "the file goes on after the {} cameras, {} points and {} observations that it announces",
        cameras, points, observations));
  }
  return problem;
}

void write_bal(const BalProblem& problem, const std::filesystem::path& path) {
  OutputFile file(path);
  const std::int64_t count = problem.observation_count();
  file.print(FMT_COMPILE("{} {} {}\n"), problem.camera_count(), problem.point_count(), count);
  for (std::int64_t i = 0; i < count; ++i) {
    file.print(FMT_COMPILE("{} {} {} {}\n"), problem.indices[i], problem.indices[count + i],
               problem.pixels[2 * i], problem.pixels[2 * i + 1]);
  }
  for (const double value : problem.cameras) file.print(FMT_COMPILE("{}\n"), value);
  for (const double value : problem.points) file.print(FMT_COMPILE("{}\n"), value);
  file.commit();
}

}  // namespace alidade::host
