#include "host/formats/colmap/model.hpp"

#include <algorithm>

#include "host/formats/colmap/alike.hpp"
#include "host/formats/colmap/decoders.hpp"
#include "host/formats/huge_pages.hpp"

namespace alidade::host::formats::colmap {
namespace {

/// A view is listed twice, in its image and in its point's track. The sums of these over both must
/// agree, which shows a cut or a mix of two models with no search and no second copy of the views.
std::uint64_t fingerprint(std::uint32_t image, std::uint32_t keypoint) {
  const std::uint64_t mixed = ((std::uint64_t{image} << 32 | keypoint) + 1) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
}

std::string factor_type(const CameraModel& kind) {
  std::string type = "colmap.";
  for (const char c : kind.name)
    type += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return type;
}

template <class Decoder>
class Parser {
 public:
  explicit Parser(Model& model) : model_(&model) {}

  void parse() {
    model_->variables = {{"image", "se3", 7, Figure::kCamera},
                         {"point", ALIDADE_VECTOR, 3, Figure::kPoint}};
    read_table(kCameras, model_->camera_numbers, "a camera", 40, &Parser::read_camera);
    read_table(kPoints, model_->point_numbers, "a point", 51, &Parser::read_point);
    reserve_observations();
    read_table(kImages, model_->image_numbers, "an image", 73, &Parser::read_image);
    check_tracks();
    IdTable unused;
    if (model_->files[kFrames]) read_table(kFrames, unused, "a frame", 68, &Parser::read_frame);
    for (ProblemFactors& set : model_->observations) set.view_as_observations();
  }

 private:
  /// `bytes` is the least that a binary record takes.
  void read_table(Table table, IdTable& numbers, std::string_view what, int bytes,
                  void (Parser::*read)(Decoder&)) {
    InputFile& file = model_->file(table);
    Decoder in(file);
    numbers = IdTable(file.bytes().size());
    if (table == kPoints) reserve_points(in.announced_records(bytes));
    in.records(what, bytes, [&] { (this->*read)(in); });
  }

  template <class Id>
  static Id read_new_id(Decoder& in, IdTable& numbers, std::size_t count, std::string_view what) {
    const Id id = in.template integer<Id>(what);
    if (count == ALIDADE_MAX_COUNT) in.fail_here("there are too many records");
    if (!numbers.add(id, static_cast<std::int32_t>(count))) {
      in.fail_here(fmt::format("{} is {}, which is taken", what, id));
    }
    return id;
  }

  [[noreturn]] void fail_to_find(Decoder& in, std::string_view what, std::uint64_t id,
                                 Table table) const {
    in.fail_here(fmt::format("there is no {} {} in {}; it is cut off or of another model", what, id,
                             model_->file(table).path().filename().string()));
  }

  /// Files hold camera_from_world, with the quaternion's w first.
  static Rigid read_world_from_camera(Decoder& in) {
    std::array<double, 7> pose{};
    for (double& value : pose) value = in.real("a value of a pose");
    const Rigid motion = Rigid::normalised(triple(&pose[4]), triple(&pose[1]), pose[0]);
    if (!std::isfinite(motion.w)) in.fail_here("the quaternion is zero, which is no rotation");
    return motion.inverse();
  }

  static const CameraModel& read_kind(Decoder& in) {
    std::string given;
    if constexpr (Decoder::kText) {
      const std::string_view name = in.word("a camera's model");
      const auto* found = std::ranges::find(kCameraModels, name, &CameraModel::name);
      if (found != kCameraModels.end()) return *found;
      given = quoted_word(name);
    } else {
      const auto number = in.template integer<std::uint32_t>("a camera's model");
      if (number < kCameraModels.size()) return kCameraModels[number];
      given = std::to_string(number);
    }
    in.fail_here(fmt::format("the camera model {} is none of: {}", given,
                             join_names(kCameraModels, &CameraModel::name)));
  }

  void read_camera(Decoder& in) {
    const auto id = read_new_id<std::uint32_t>(in, model_->camera_numbers, model_->cameras.size(),
                                               "a camera's id");
    const CameraModel& kind = read_kind(in);
    const int place = std::ranges::find(model_->kinds, &kind) - model_->kinds.begin();
    if (place == std::ssize(model_->kinds)) {
      model_->kinds.push_back(&kind);
      model_->variables.push_back({"camera", ALIDADE_VECTOR, kind.size});
      ProblemFactors& observations = model_->observations.emplace_back();
      observations.type = factor_type(kind);
      observations.sets = {kImageSet, kPointSet, kFirstCameraSet + place};
    }
    in.template integer<std::uint64_t>("a camera's width");
    in.template integer<std::uint64_t>("a camera's height");
    ProblemVariables& set = model_->variables[kFirstCameraSet + place];
    model_->cameras.push_back({id, place, set.count(), in.offset()});
    set.ids.push_back(id);
    for (int i = 0; i < kind.size; ++i) set.stored.push_back(in.real("a camera's parameter"));
  }

  void read_point(Decoder& in) {
    ProblemVariables& set = model_->variables[kPointSet];
    set.ids.push_back(
        read_new_id<std::uint64_t>(in, model_->point_numbers, set.ids.size(), "a point's id"));
    const std::size_t offset = in.offset();
    for (int i = 0; i < 3; ++i) set.stored.push_back(in.real("a point's coordinate"));
    for (int i = 0; i < 3; ++i) in.template integer<std::uint8_t>("a point's colour");
    model_->points.push_back({offset, in.offset()});
    in.skip_real("a point's error");
    std::uint64_t sum = 0;
    in.template list<std::uint64_t>("a view", 8, [&] {
      const auto image = in.template integer<std::uint32_t>("a view's image");
      sum += fingerprint(image, in.template integer<std::uint32_t>("a view's keypoint"));
      ++view_count_;
    });
    balances_.push_back(sum);
  }

  void reserve_points(std::size_t count) {
    reserve_large(model_->variables[kPointSet].ids, count);
    reserve_large(model_->variables[kPointSet].stored, 3 * count);
    reserve_large(model_->points, count);
    reserve_large(balances_, count);
  }

  void reserve_observations() {
    if (model_->observations.size() != 1) return;
    reserve_large(model_->observations[0].numbers, 3 * view_count_);
    reserve_large(model_->observations[0].cells, 2 * view_count_);
  }

  void read_image(Decoder& in) {
    ProblemVariables& set = model_->variables[kImageSet];
    const std::int32_t image = set.count();
    const auto id = read_new_id<std::uint32_t>(in, model_->image_numbers, image, "an image's id");
    set.ids.push_back(id);
    const std::size_t offset = in.offset();
    for (const double value : read_world_from_camera(in).se3()) set.stored.push_back(value);
    const auto camera_id = in.template integer<std::uint32_t>("an image's camera");
    const std::int32_t number = model_->camera_numbers.find(camera_id);
    if (number == IdTable::kNone) fail_to_find(in, "camera", camera_id, kCameras);
    model_->images.push_back({number, offset});
    if (!in.skip_name()) return;

    const Model::Camera& camera = model_->cameras[number];
    ProblemFactors& seen = model_->observations[camera.kind];
    std::uint32_t keypoint = 0;
    in.template list<std::uint64_t>("a keypoint", 24, [&] {
      const double x = in.real("a keypoint's x");
      const double y = in.real("a keypoint's y");
      if (const std::uint64_t point_id = in.point_id("a keypoint's point"); point_id != kNoPoint) {
        const std::int32_t point = model_->point_numbers.find(point_id);
        if (point == IdTable::kNone) fail_to_find(in, "point", point_id, kPoints);
        balances_[point] -= fingerprint(id, keypoint);
        for (const std::int32_t each : {image, point, camera.row}) seen.numbers.push_back(each);
        for (const double each : {x, y}) seen.cells.push_back(each);
      }
      ++keypoint;
    });
  }

  void check_tracks() const {
    const auto odd = std::ranges::find_if(balances_, [](std::uint64_t sum) { return sum != 0; });
    if (odd == balances_.end()) return;
    fail(ALIDADE_BAD_FILE,
         "{}: the track of point {} is not the keypoints that name it in {}; one of the files is "
         "cut off or of another model",
         model_->file(kPoints).path().string(),
         model_->variables[kPointSet].ids[odd - balances_.begin()],
         model_->file(kImages).path().filename().string());
  }

  static bool read_whether_camera(Decoder& in) {
    if constexpr (Decoder::kText) {
      return in.word("a sensor's type") == "CAMERA";
    } else {
      return in.template integer<std::int32_t>("a sensor's type") == 0;
    }
  }

  void read_frame(Decoder& in) {
    const auto id = in.template integer<std::uint32_t>("a frame's id");
    in.template integer<std::uint32_t>("a frame's rig");
    const std::size_t offset = in.offset();
    const Rigid pose = read_world_from_camera(in);
    if constexpr (Decoder::kText) in.template integer<std::uint32_t>("a frame's count of data");
    std::vector<std::int32_t> images;
    in.template list<std::uint32_t>("a frame's datum", 16, [&] {
      const bool camera = read_whether_camera(in);
      in.template integer<std::uint32_t>("a sensor's id");
      const std::int32_t image =
          model_->image_numbers.find(in.template integer<std::uint64_t>("a datum's id"));
      if (camera && image != IdTable::kNone) images.push_back(image);
    });
    if (images.empty()) return;
    if (images.size() > 1 || !alike(pose, pose_of(model_->variables, images[0]))) {
      in.fail_here(fmt::format(
          "frame {} {}, and a solve cannot keep a rig rigid. To solve each image on its own, take "
          "the files rigs and frames out of the folder",
          id, images.size() > 1 ? "has several images" : "is not where its image is"));
    }
    model_->frames.push_back({images[0], offset});
  }

  Model* model_;
  std::vector<std::uint64_t> balances_;  ///< Of fingerprints, for each point.
  std::size_t view_count_ = 0;
};

}  // namespace

Model::Model(const ModelPaths& paths) : encoding(paths.encoding) {
  for (int table = 0; table < kTableCount; ++table) {
    if (!paths.tables[table].empty())
      files[table] = std::make_unique<InputFile>(paths.tables[table]);
  }
  if (files[kRigs]) files[kRigs]->read_all();
  if (encoding == Encoding::kText) {
    Parser<TextDecoder>(*this).parse();
  } else {
    Parser<BinaryDecoder>(*this).parse();
  }
}

}  // namespace alidade::host::formats::colmap
