#include "tests/scenes/scene.hpp"

#include <fstream>
#include <stdexcept>

#include <Eigen/Geometry>
#include <fmt/core.h>

namespace alidade::scenes {

alidade_array Scene::variables() const {
  alidade_array array = matrix(indices.data(), observation_count(), 2);
  array.strides[0] = sizeof(std::int32_t);
  array.strides[1] = array.strides[0] * observation_count();
  return array;
}

Graph Scene::make_graph(Context& context, const char* type) const {
  Graph graph(context);
  const auto camera_set = graph.add_variables(matrix(cameras, 9));
  const auto point_set = graph.add_variables(matrix(points, 3));
  graph.add_factors(type, {camera_set, point_set}, variables(), {{"pixel", matrix(pixels, 2)}});
  return graph;
}

void Scene::take_state(const Graph& graph) {
  graph.read_variables(0, matrix(cameras, 9));
  graph.read_variables(1, matrix(points, 3));
}

double Scene::cost() const {
  using Eigen::Vector2d;
  using Eigen::Vector3d;
  std::vector<Eigen::Matrix3d> rotations;
  for (std::size_t first = 0; first < cameras.size(); first += 9) {
    const Vector3d axis(&cameras[first]);
    rotations.push_back(Eigen::AngleAxisd(axis.norm(), axis.normalized()).matrix());
  }
  long double sum = 0;
  for (std::int64_t i = 0; i < observation_count(); ++i) {
    const double* camera = &cameras[std::size_t{9} * camera_of(i)];
    const Vector3d point(&points[std::size_t{3} * point_of(i)]);
    const Vector2d p = -(rotations[camera_of(i)] * point + Vector3d(camera + 3)).hnormalized();
    const double radius2 = p.squaredNorm();
    const double scale = camera[6] * (1 + camera[7] * radius2 + camera[8] * radius2 * radius2);
    sum += (scale * p - Vector2d(&pixels[2 * i])).squaredNorm();
  }
  return static_cast<double>(sum / 2);
}

Scene read_bal(const std::string& path) {
  std::ifstream file(path);
  std::size_t cameras = 0;
  std::size_t points = 0;
  std::size_t count = 0;
  file >> cameras >> points >> count;
  Scene scene{std::vector<std::int32_t>(2 * count), std::vector<double>(2 * count),
              std::vector<double>(9 * cameras), std::vector<double>(3 * points)};
  for (std::size_t i = 0; i < count; ++i) {
    file >> scene.indices[i] >> scene.indices[count + i] >> scene.pixels[2 * i] >>
        scene.pixels[2 * i + 1];
  }
  for (double& value : scene.cameras) file >> value;
  for (double& value : scene.points) file >> value;
  if (!file) throw std::runtime_error("cannot read " + path);
  return scene;
}

void write_bal(const Scene& scene, std::FILE* file) {
  fmt::print(file, "{} {} {}\n", scene.cameras.size() / 9, scene.points.size() / 3,
             scene.observation_count());
  for (std::int64_t i = 0; i < scene.observation_count(); ++i) {
    fmt::print(file, "{} {} {:.6e} {:.6e}\n", scene.camera_of(i), scene.point_of(i),
               scene.pixels[2 * i], scene.pixels[2 * i + 1]);
  }
  for (const std::vector<double>* values : {&scene.cameras, &scene.points}) {
    for (const double value : *values) {
      fmt::print(file, "{}\n", value == 0 ? "0" : fmt::format("{:.16e}", value));
    }
  }
}

}  // namespace alidade::scenes
