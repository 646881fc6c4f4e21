#include "host/formats/bal.hpp"

#include "host/formats/huge_pages.hpp"
#include "host/formats/output_file.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {
namespace {

/// These files reach gigabytes, so they pass through a window and are written afresh.
class BalProblem final : public BalScene {
 public:
  BalProblem(InputFile& file, const ProblemOptions& options)
      : BalScene("bal", file.path(), options) {
    constexpr std::int64_t kCountLimit = std::int64_t{ALIDADE_MAX_COUNT} + 1;
    TextReader reader(file, TextReader::Layout::kFree);
    const std::int64_t camera_count =
        reader.read_index("a BAL file's count of cameras", kCountLimit);
    const std::int64_t point_count = reader.read_index("a BAL file's count of points", kCountLimit);
    const std::int64_t count = reader.read_index("a BAL file's count of observations", kCountLimit);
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
  }

  void write(const std::filesystem::path& path) const override {
    OutputFile file(path);
    const ProblemFactors& seen = factors[0];
    file.print(FMT_COMPILE("{} {} {}\n"), variables[0].count(), variables[1].count(), seen.count());
    for (std::int64_t i = 0; i < seen.count(); ++i) {
      file.print(FMT_COMPILE("{} {} {} {}\n"), seen.variable(i, 0), seen.variable(i, 1),
                 seen.cells[2 * i], seen.cells[2 * i + 1]);
    }
    for (const ProblemVariables& set : variables) {
      for (const double value : set.values()) file.print(FMT_COMPILE("{}\n"), value);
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

Triple centre_of(const double* camera) {
  const Triple back{-camera[0], -camera[1], -camera[2]};
  Triple centre{-camera[3], -camera[4], -camera[5]};
  angle_axis_rotate_point(back.data(), centre.data(), centre.data());
  return centre;
}

std::unique_ptr<Problem> read_bal(InputFile& file, const ProblemOptions& options) {
  return std::make_unique<BalProblem>(file, options);
}

}  // namespace alidade::host::formats
