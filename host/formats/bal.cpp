#include "host/formats/bal.hpp"

#include <algorithm>

#include "host/formats/huge_pages.hpp"
#include "host/formats/known_formats.hpp"
#include "host/formats/output_file.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {
namespace {

/// A scene is far if its centre is more than this many of its radii from the origin.
constexpr double kFar = 10;
/// Of observations, to find that centre and radius.
constexpr std::int64_t kSampleSize = 1000;

Triple turned(const double* angle_axis, Triple point) {
  angle_axis_rotate_point(angle_axis, point.data(), point.data());
  return point;
}

double distance(const Triple& one, const Triple& other) {
  return std::hypot(one[0] - other[0], one[1] - other[1], one[2] - other[2]);
}

template <class Measure>
double median_of(const std::vector<std::int64_t>& sample, const Measure& measure) {
  std::vector<double> values(sample.size());
  std::ranges::transform(sample, values.begin(), measure);
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// Any file that begins with a number is tried as BAL, so a fault here may mean another format.
std::array<std::int64_t, 3> read_counts(TextReader& reader) try {
  constexpr std::int64_t kCountLimit = std::int64_t{ALIDADE_MAX_COUNT} + 1;
  return {reader.read_index("a BAL file's count of cameras", kCountLimit),
          reader.read_index("a BAL file's count of points", kCountLimit),
          reader.read_index("a BAL file's count of observations", kCountLimit)};
} catch (const Error& error) {
  fail(error.status(), "{}; {}", error.what(), kKnownFormats);
}

/// These files reach gigabytes, so they pass through a window and are written afresh.
class BalProblem final : public BalScene {
 public:
  BalProblem(InputFile& file, const ProblemOptions& options)
      : BalScene("bal", file.path(), options) {
    TextReader reader(file, TextReader::Layout::kFree);
    const auto [camera_count, point_count, count] = read_counts(reader);
    const std::string claim =
        fmt::format("{} cameras, {} points and {} observations", camera_count, point_count, count);
    reader.check_room(kCameraSize * camera_count + 3 * point_count + 4 * count, claim);

    std::vector<std::int32_t>& numbers = observations().numbers;
    std::vector<double>& pixels = observations().cells;
    std::vector<std::int32_t> seen;
    if (file.size() >= 0) {
      reserve_large(numbers, 2 * count);
      reserve_large(seen, count);
      reserve_large(pixels, 2 * count);
      reserve_large(points().stored, 3 * point_count);
    }
    for (std::int64_t i = 0; i < count; ++i) {
      numbers.push_back(reader.read_index("an observation's camera", camera_count));
      seen.push_back(reader.read_index("an observation's point", point_count));
      pixels.push_back(reader.read_finite("an observation's x"));
      pixels.push_back(reader.read_finite("an observation's y"));
    }
    numbers.insert(numbers.end(), seen.begin(), seen.end());
    for (std::int64_t i = 0; i < kCameraSize * camera_count; ++i) {
      cameras().stored.push_back(reader.read_finite("a camera's value"));
    }
    for (std::int64_t i = 0; i < 3 * point_count; ++i) {
      points().stored.push_back(reader.read_finite("a point's coordinate"));
    }
    reader.check_end(claim);

    complete();
    // By columns, as the graph keeps them.
    alidade_array& view = observations().variables;
    view.strides[0] = sizeof(std::int32_t);
    view.strides[1] = view.strides[0] * count;
    centre_if_far([&](std::int32_t camera, const Triple& point) {
      return turned(cameras().value(camera).data(), point);
    });
  }

  void write(const std::filesystem::path& path) const override {
    OutputFile file(path);
    const ProblemFactors& seen = factors[0];
    file.print(FMT_COMPILE("{} {} {}\n"), variables[0].count(), variables[1].count(), seen.count());
    for (std::int64_t i = 0; i < seen.count(); ++i) {
      file.print(FMT_COMPILE("{} {} {} {}\n"), seen.variable(i, 0), seen.variable(i, 1),
                 seen.cells[2 * i], seen.cells[2 * i + 1]);
    }
    for (std::int32_t i = 0; i < variables[0].count(); ++i) {
      for (const double value : camera_to_write(i)) file.print(FMT_COMPILE("{}\n"), value);
    }
    for (std::int32_t i = 0; i < variables[1].count(); ++i) {
      for (const double value : point_to_write(i)) file.print(FMT_COMPILE("{}\n"), value);
    }
    file.commit();
  }
};

}  // namespace

BalScene::BalScene(const char* format, const std::filesystem::path& source,
                   const ProblemOptions& options)
    : Problem(format, source, options) {
  variables = {{"camera", ALIDADE_VECTOR, kCameraSize, Figure::kBalCamera},
               {"point", ALIDADE_VECTOR, 3, Figure::kPoint}};
  factors.emplace_back();
  observations().type = "bal.reprojection";
  observations().sets = {0, 1};
}

std::vector<std::uint8_t> BalScene::fixed_intrinsics() const {
  std::vector<std::uint8_t> fixed(kCameraSize);
  fixed[6] = options().refine_focal_length ? 0 : 1;
  fixed[7] = fixed[8] = options().refine_distortion ? 0 : 1;
  return fixed;
}

void BalScene::complete() {
  cameras().number_in_order();
  points().number_in_order();
  observations().view_as_observations();
  if (!options().refine_focal_length || !options().refine_distortion) {
    cameras().holds.push_back({{}, fixed_intrinsics()});
  }
}

void BalScene::centre_if_far(const std::function<Triple(std::int32_t, const Triple&)>& turn) {
  const ProblemFactors& seen = observations();
  std::vector<std::int64_t> sample;
  for (std::int64_t i = 0; i < seen.count(); i += 1 + seen.count() / kSampleSize) {
    if (seen.in_use(i)) sample.push_back(i);
  }
  if (sample.empty()) return;
  const auto point = [&](std::int64_t i) {
    return triple(points().value(seen.variable(i, 1)).data());
  };
  Triple centre{};
  for (int k = 0; k < 3; ++k)
    centre[k] = median_of(sample, [&](std::int64_t i) { return point(i)[k]; });
  const double radius = median_of(sample, [&](std::int64_t i) {
    const Triple eye = centre_of(cameras().value(seen.variable(i, 0)).data());
    return std::max(distance(point(i), centre), distance(eye, centre));
  });
  if (!(distance(centre, {}) > kFar * radius)) return;

  origin_ = centre;
  cameras_as_read_ = cameras().stored;
  points_as_read_ = points().stored;
  for (std::int32_t i = 0; i < cameras().count(); ++i) {
    const Triple shift = turn(i, origin_);
    for (int k = 0; k < 3; ++k) cameras().stored[std::size_t{kCameraSize} * i + 3 + k] += shift[k];
  }
  for (std::size_t i = 0; i < points_as_read_.size(); ++i) points().stored[i] -= origin_[i % 3];
  notes +=
      fmt::format("the scene is far from the origin, so the graph has its origin at ({}, {}, {})\n",
                  origin_[0], origin_[1], origin_[2]);
}

std::array<double, BalScene::kCameraSize> BalScene::camera_to_write(std::int32_t row) const {
  std::array<double, kCameraSize> camera{};
  std::ranges::copy(variables[0].value(row), camera.begin());
  if (cameras_as_read_.empty()) return camera;
  const std::size_t first = std::size_t{kCameraSize} * row;
  const double* start = &variables[0].stored[first];
  const bool has_turned = triple(camera.data()) != triple(start);
  const Triple shift = turned(camera.data(), origin_);
  for (int k = 3; k < 6; ++k) {
    camera[k] = has_turned ? camera[k] - shift[k - 3]
                           : cameras_as_read_[first + k] + (camera[k] - start[k]);
  }
  return camera;
}

Triple BalScene::point_to_write(std::int32_t row) const {
  Triple point = triple(variables[1].value(row).data());
  if (points_as_read_.empty()) return point;
  const std::size_t first = std::size_t{3} * row;
  for (int k = 0; k < 3; ++k) {
    point[k] = points_as_read_[first + k] + (point[k] - variables[1].stored[first + k]);
  }
  return point;
}

Triple centre_of(const double* camera) {
  const Triple back{-camera[0], -camera[1], -camera[2]};
  return turned(back.data(), {-camera[3], -camera[4], -camera[5]});
}

std::unique_ptr<Problem> read_bal(InputFile& file, const ProblemOptions& options) {
  return std::make_unique<BalProblem>(file, options);
}

}  // namespace alidade::host::formats
