#include "tests/support/colmap_model.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "tests/scenes/random.hpp"

namespace alidade::test {
namespace {

/// Writes fields in either encoding.
class Table {
 public:
  Table(const std::string& folder, const std::string& stem, bool binary, std::uint64_t records)
      : file_(folder + "/" + stem + (binary ? ".bin" : ".txt"), std::ios::binary), binary_(binary) {
    file_.precision(17);
    if (!binary) file_ << "# List of " << stem << "\n";
    count(records);
  }

  template <class T>
  Table& operator<<(const T& value) {
    if (binary_) {
      file_.write(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      file_ << std::exchange(space_, " ") << +value;
    }
    return *this;
  }
  void word(const std::string& text) {
    if (binary_) {
      file_ << text << '\0';
    } else {
      file_ << " " << text;
    }
  }
  void named(std::int32_t number, const std::string& name) {
    binary_ ? void(*this << number) : word(name);
  }
  void count(std::uint64_t value) {
    if (binary_) *this << value;
  }
  void end_line() {
    if (!binary_) file_ << "\n";
    space_ = "";
  }

 private:
  std::ofstream file_;
  bool binary_;
  const char* space_ = "";
};

void write_frames(const ColmapModel& model, const std::string& folder, bool binary) {
  Table rigs(folder, "rigs", binary, model.cameras.size());
  for (const auto& [id, camera] : model.cameras) {
    (rigs << id << 1).named(0, "CAMERA");
    (rigs << id).end_line();
  }
  Table frames(folder, "frames", binary, model.images.size());
  for (const auto& [id, image] : model.images) {
    frames << id + 100 << image.camera;
    for (const double value : image.pose) frames << value;
    (frames << 1).named(0, "CAMERA");
    (frames << image.camera << std::int64_t{id}).end_line();
  }
}

void write(const ColmapModel& model, const std::string& folder, bool binary, bool frames) {
  std::filesystem::create_directory(folder);
  if (frames) write_frames(model, folder, binary);
  const auto& kinds = colmap_camera_models();
  Table cameras(folder, "cameras", binary, model.cameras.size());
  for (const auto& [id, camera] : model.cameras) {
    const auto kind = std::ranges::find(kinds, camera.model, &std::pair<std::string, int>::first);
    (cameras << id).named(static_cast<int>(kind - kinds.begin()), camera.model);
    cameras << std::int64_t{640} << std::int64_t{480};
    for (const double value : camera.parameters) cameras << value;
    cameras.end_line();
  }
  std::map<std::int64_t, std::vector<std::pair<int, int>>> tracks;
  Table images(folder, "images", binary, model.images.size());
  for (const auto& [id, image] : model.images) {
    images << id;
    for (const double value : image.pose) images << value;
    (images << image.camera).word(image.name);
    images.end_line();
    images.count(image.keypoints.size());
    for (int place = 0; const auto& [x, y, point] : image.keypoints) {
      images << x << y << point;
      tracks[point].emplace_back(id, place++);
    }
    images.end_line();
  }
  Table points(folder, "points3D", binary, model.points.size());
  for (const auto& [id, point] : model.points) {
    points << id << point.position[0] << point.position[1] << point.position[2];
    points << std::uint8_t{255} << std::uint8_t{128} << std::uint8_t{0} << point.error;
    points.count(tracks[id].size());
    for (const auto& [image, place] : tracks[id]) points << image << place;
    points.end_line();
  }
}

template <class Read>
void for_each_line(const std::string& path, const Read& read) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    if (std::int64_t id = 0; words >> id) read(id, words, file);
  }
}

double distance(const std::array<double, 2>& pixel, const ColmapModel::Keypoint& keypoint) {
  return std::hypot(pixel[0] - keypoint.x, pixel[1] - keypoint.y);
}

}  // namespace

const std::vector<std::pair<std::string, int>>& colmap_camera_models() {
  static const std::vector<std::pair<std::string, int>> models{{"SIMPLE_PINHOLE", 3},
                                                               {"PINHOLE", 4},
                                                               {"SIMPLE_RADIAL", 4},
                                                               {"RADIAL", 5},
                                                               {"OPENCV", 8},
                                                               {"OPENCV_FISHEYE", 8},
                                                               {"FULL_OPENCV", 12},
                                                               {"FOV", 5},
                                                               {"SIMPLE_RADIAL_FISHEYE", 4},
                                                               {"RADIAL_FISHEYE", 5},
                                                               {"THIN_PRISM_FISHEYE", 12},
                                                               {"RAD_TAN_THIN_PRISM_FISHEYE", 16},
                                                               {"SIMPLE_DIVISION", 4},
                                                               {"DIVISION", 5},
                                                               {"SIMPLE_FISHEYE", 3},
                                                               {"FISHEYE", 4},
                                                               {"EUCM", 6},
                                                               {"EQUIRECTANGULAR", 2}};
  return models;
}

ColmapModel::Vector ColmapModel::Image::to_camera(const Vector& point) const {
  const auto [w, x, y, z, tx, ty, tz] = pose;
  const double s = 2 / (w * w + x * x + y * y + z * z);
  const auto [a, b, c] = point;
  return {tx + a + s * (-(y * y + z * z) * a + (x * y - w * z) * b + (x * z + w * y) * c),
          ty + b + s * ((x * y + w * z) * a - (x * x + z * z) * b + (y * z - w * x) * c),
          tz + c + s * ((x * z - w * y) * a + (y * z + w * x) * b - (x * x + y * y) * c)};
}

std::array<double, 2> ColmapModel::project(const Image& image, const Vector& point) const {
  const auto [x, y, z] = image.to_camera(point);
  const auto& [model, p] = cameras.at(image.camera);
  if (model == "PINHOLE") return {p[0] * x / z + p[2], p[1] * y / z + p[3]};
  const double scale = p[0] * (1 + p[3] * (x * x + y * y) / (z * z)) / z;
  return {scale * x + p[1], scale * y + p[2]};
}

double ColmapModel::cost() const {
  double sum = 0;
  for (const auto& [id, image] : images) {
    for (const Keypoint& keypoint : image.keypoints) {
      if (keypoint.point < 0) continue;
      sum += std::pow(distance(project(image, points.at(keypoint.point).position), keypoint), 2);
    }
  }
  return sum / 2;
}

double ColmapModel::mean_error(std::int64_t point) const {
  double sum = 0;
  int count = 0;
  for (const auto& [id, image] : images) {
    for (const Keypoint& keypoint : image.keypoints) {
      if (keypoint.point != point) continue;
      sum += distance(project(image, points.at(point).position), keypoint);
      ++count;
    }
  }
  return sum / count;
}

ColmapModel ColmapModel::generate() {
  scenes::Random random(3);
  ColmapModel model;
  model.cameras = {{2, {"PINHOLE", {500, 510, 320, 240}}},
                   {5, {"SIMPLE_RADIAL", {450, 321, 239, 0.05}}},
                   {9, {"SIMPLE_RADIAL", {400, 320, 240, 0}}}};
  for (std::int64_t i = 1; i <= 40; ++i) {
    model.points[i < 40 ? 3 * i : std::int64_t{1} << 40] = {
        {random.normal(), random.normal(), random.normal()}, 9};
  }
  for (int i = 0; i < 6; ++i) {
    Image image{{1, 0.2 * random.normal(), 0.3 * i - 0.7, 0.2 * random.normal(), random.normal(),
                 random.normal(), 7},
                i % 2 == 0 ? 2 : 5,
                "day 1/image #" + std::to_string(i) + ".jpg",
                {{10.5, 20.25, -1}}};
    for (const auto& [id, point] : model.points) {
      const auto [x, y] = model.project(image, point.position);
      image.keypoints.push_back({x + 0.3 * random.normal(), y + 0.3 * random.normal(), id});
    }
    model.images[10 * i + 10] = image;
  }
  model.images[5] = {{1, 0, 0, 0, 1, 2, 3}, 9, "2024 05 17.png", {}};
  model.points[1] = {{0.5, 0.5, 0.5}, 9};
  model.points[2] = {{-0.5, 0.5, 0.5}, -1};
  const auto [x, y] = model.project(model.images[30], model.points[1].position);
  model.images[30].keypoints.push_back({x + 1, y, 1});
  return model;
}

ColmapModel ColmapModel::read_text(const std::string& folder) {
  ColmapModel model;
  for_each_line(folder + "/cameras.txt", [&](int id, std::istream& words, std::istream&) {
    int size = 0;
    words >> model.cameras[id].model >> size >> size;
    for (double value = 0; words >> value;) model.cameras[id].parameters.push_back(value);
  });
  for_each_line(folder + "/images.txt", [&](int id, std::istream& words, std::istream& file) {
    Image& image = model.images[id];
    for (double& value : image.pose) words >> value;
    std::getline(words >> image.camera >> std::ws, image.name);
    std::string line;
    std::getline(file, line);
    std::istringstream triples(line);
    for (Keypoint each{}; triples >> each.x >> each.y >> each.point;)
      image.keypoints.push_back(each);
  });
  for_each_line(folder + "/points3D.txt", [&](std::int64_t id, std::istream& words, std::istream&) {
    Point& point = model.points[id];
    int colour = 0;
    for (double& value : point.position) words >> value;
    words >> colour >> colour >> colour >> point.error;
  });
  return model;
}

void ColmapModel::write_text(const std::string& folder, bool frames) const {
  write(*this, folder, false, frames);
}

void ColmapModel::write_binary(const std::string& folder, bool frames) const {
  write(*this, folder, true, frames);
}

void ColmapModel::perturb(double size, std::uint64_t seed) {
  scenes::Random random(seed);
  for (auto& [id, camera] : cameras) camera.parameters[0] *= 1 + size / 2 * random.normal();
  for (auto& [id, image] : images) {
    for (int i = 0; i < 7; ++i) image.pose[i] += (i < 4 ? size / 10 : size) * random.normal();
  }
  for (auto& [id, point] : points) {
    for (double& value : point.position) value += size * random.normal();
  }
}

}  // namespace alidade::test
