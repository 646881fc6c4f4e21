#include "host/formats/bundler.hpp"

#include <algorithm>

#include <Eigen/Geometry>

#include "host/formats/bal.hpp"
#include "host/formats/gauge.hpp"
#include "host/formats/rewriter.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {
namespace {

using Rotation = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

/// Enough for a matrix that was written with four decimals.
constexpr double kRotationTolerance = 1e-3;

class BundlerProblem final : public BalScene {
 public:
  BundlerProblem(InputFile file, const ProblemOptions& options)
      : BalScene("bundler", file.path(), options), file_(std::move(file)) {
    constexpr std::int64_t kCountLimit = std::int64_t{ALIDADE_MAX_COUNT} + 1;
    file_.read_all();
    TextReader reader(file_, TextReader::Layout::kFree);
    const std::int64_t camera_count = reader.read_index("the count of cameras", kCountLimit);
    const std::int64_t point_count = reader.read_index("the count of points", kCountLimit);
    const std::string claim = fmt::format("{} cameras and {} points", camera_count, point_count);
    reader.check_room(15 * camera_count + 7 * point_count, claim);
    std::vector<Rotation> rotations;
    std::generate_n(std::back_inserter(rotations), camera_count,
                    [&] { return read_camera(reader); });
    for (std::int32_t i = 0; i < point_count; ++i) read_point(reader, i);
    reader.check_end(claim);
    complete();
    switch_off_unregistered();
    centre_if_far([&](std::int32_t camera, const Triple& point) {
      const Eigen::Vector3d turned = rotations[camera] * Eigen::Vector3d(point.data());
      return triple(turned.data());
    });
    if (options.anchor) fix_gauge();
  }

  void write(const std::filesystem::path& path) const override {
    OutputFile output(path);
    Rewriter rewriter(file_.bytes(), Encoding::kText, output);
    for (std::int32_t i = 0; i < variables[0].count(); ++i) {
      const auto values = camera_to_write(i);
      const std::span<const double> camera = values;
      const CameraOffsets& offsets = camera_offsets_[i];
      rewriter.replace(offsets.intrinsics, camera.subspan(6));
      if (triple(camera.data()) != triple(&variables[0].stored[std::size_t{kCameraSize} * i])) {
        const Eigen::Vector3d turn(camera.data());
        const Rotation rotation = Eigen::AngleAxisd(turn.norm(), turn.normalized()).matrix();
        rewriter.replace(offsets.rotation, {rotation.data(), 9});
      }
      rewriter.replace(offsets.translation, camera.subspan(3, 3));
    }
    for (std::int32_t i = 0; i < variables[1].count(); ++i) {
      rewriter.replace(point_offsets_[i], point_to_write(i));
    }
    rewriter.copy_rest();
    output.commit();
  }

 private:
  struct CameraOffsets {
    std::size_t intrinsics, rotation, translation;
  };

  Rotation read_camera(TextReader& reader) {
    const auto read = [&](double* values, int count, std::string_view what) {
      const std::size_t offset = reader.offset();
      std::generate_n(values, count, [&] { return reader.read_finite(what); });
      return offset;
    };
    std::array<double, kCameraSize> camera{};
    Rotation rotation;
    CameraOffsets& offsets = camera_offsets_.emplace_back();
    offsets.intrinsics = read(&camera[6], 3, "a camera's focal length or radial term");
    offsets.rotation = read(rotation.data(), 9, "an entry of a camera's rotation");
    if (camera[6] != 0) {
      if (!rotation.isUnitary(kRotationTolerance) || rotation.determinant() < 0) {
        reader.fail_here("the camera's matrix is not a rotation");
      }
      const Eigen::AngleAxisd turn(rotation);
      Eigen::Vector3d::Map(camera.data()) = turn.angle() * turn.axis();
    }
    offsets.translation = read(&camera[3], 3, "a camera's translation");
    cameras().stored.insert(cameras().stored.end(), camera.begin(), camera.end());
    return rotation;
  }

  void read_point(TextReader& reader, std::int32_t point) {
    point_offsets_.push_back(reader.offset());
    for (int i = 0; i < 3; ++i)
      points().stored.push_back(reader.read_finite("a point's coordinate"));
    for (int i = 0; i < 3; ++i) reader.read_finite("a point's colour");
    ProblemFactors& seen = observations();
    for (auto views = reader.read_integer<std::int32_t>("a point's count of views", 0); views > 0;
         --views) {
      seen.numbers.push_back(reader.read_index("a view's camera", std::ssize(camera_offsets_)));
      seen.numbers.push_back(point);
      reader.read_integer<std::int64_t>("a view's key");
      seen.cells.push_back(reader.read_finite("a view's x"));
      seen.cells.push_back(reader.read_finite("a view's y"));
    }
  }

  /// Bundler gives those cameras a focal length of 0.
  void switch_off_unregistered() {
    for (std::int64_t i = 0; i < observations().count(); ++i) {
      if (cameras().value(observations().variable(i, 0))[6] != 0) continue;
      observations().switch_off(i);
      ++unused_count;
    }
  }

  void fix_gauge() {
    std::vector<Triple> centres(cameras().count());
    for (std::size_t i = 0; i < centres.size(); ++i)
      centres[i] = centre_of(cameras().value(i).data());
    std::vector<ProblemVariables::Hold> holds(4, {{}, fixed_intrinsics()});
    std::fill_n(holds[3].coordinates.begin(), 6, 1);
    for (int axis = 0; axis < 3; ++axis) holds[axis].coordinates[3 + axis] = 1;
    for (Gauge& gauge : choose_gauges(centres, points().count(), factors)) {
      ++anchor_count;
      holds[3].which.push_back(gauge.anchor);
      if (gauge.second == Gauge::kNone) continue;
      // A translation is in its camera's axes.
      angle_axis_rotate_point(cameras().value(gauge.second).data(), gauge.baseline.data(),
                              gauge.baseline.data());
      holds[longest_axis(gauge.baseline)].which.push_back(gauge.second);
    }
    cameras().hold_some(holds);
  }

  InputFile file_;
  std::vector<CameraOffsets> camera_offsets_;
  std::vector<std::size_t> point_offsets_;
};

}  // namespace

std::unique_ptr<Problem> read_bundler(InputFile file, const ProblemOptions& options) {
  return std::make_unique<BundlerProblem>(std::move(file), options);
}

}  // namespace alidade::host::formats
