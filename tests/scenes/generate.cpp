// Reference costs are published for these scenes, so neither the order of the random draws nor the
// order of the arithmetic may change.
#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <stdexcept>

#include "tests/scenes/random.hpp"
#include "tests/scenes/scene.hpp"

namespace alidade::scenes {
namespace {

struct Vector {
  double x, y, z;

  Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vector operator-() const { return {-x, -y, -z}; }
  friend Vector operator*(double s, const Vector& v) { return {s * v.x, s * v.y, s * v.z}; }
  [[nodiscard]] Vector cross(const Vector& b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  [[nodiscard]] double norm() const { return std::hypot(x, y, z); }
  void append_to(std::vector<double>& values) const { values.insert(values.end(), {x, y, z}); }
};

struct Quaternion {
  double w;
  Vector v;

  static Quaternion about(const Vector& angle_axis) {
    const double angle = angle_axis.norm();
    return {std::cos(angle / 2), (std::sin(angle / 2) / angle) * angle_axis};
  }
  Quaternion operator*(const Quaternion& b) const {
    return {w * b.w - v.x * b.v.x - v.y * b.v.y - v.z * b.v.z, w * b.v + b.w * v + v.cross(b.v)};
  }
  Vector operator*(const Vector& p) const { return p + 2 * v.cross(v.cross(p) + w * p); }
  [[nodiscard]] Vector angle_axis() const { return (2 * std::atan(v.norm() / w) / v.norm()) * v; }
};

struct Camera {
  double bearing;
  Quaternion rotation;
  Vector centre;
  double focal, k1, k2;
};

struct Track {
  double bearing, depth;
  Vector position;
  std::vector<int> cameras;
};

Vector on_loop(double bearing, double radius) {
  return {radius * std::sin(bearing), 0, radius * std::cos(bearing)};
}

Vector drift(double bearing) {
  return 0.3 * Vector{std::sin(2 * bearing), std::sin(3 * bearing + 1), std::cos(5 * bearing)};
}

double to_seven_digits(double value) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 6).ptr;
  std::from_chars(text.begin(), end, value);
  return value;
}

class Generator {
 public:
  explicit Generator(const Recipe& recipe)
      : recipe_(recipe),
        plaza_(recipe.kind == "plaza"),
        longest_track_(plaza_ ? recipe.cameras / 4 : std::min(60, recipe.cameras / 4)),
        radius_(plaza_ ? 40 : std::max(40.0, 0.4 * recipe.cameras / kTurn)),
        random_(recipe.seed) {
    if (!plaza_ && recipe.kind != "street") {
      throw std::invalid_argument("a scene is a plaza or a street");
    }
    if (recipe.points < 1 || recipe.observations < std::int64_t{2} * recipe.points ||
        recipe.observations > std::int64_t{longest_track_} * recipe.points) {
      throw std::invalid_argument("the observations must be from 2 to " +
                                  std::to_string(longest_track_) + " times the points");
    }
  }

  Scene run() {
    place_cameras();
    std::vector<Track> tracks;
    for (const int length : track_lengths()) tracks.push_back(make_track(length));
    // As in the BAL files, points are in the order that cameras first saw them.
    std::ranges::stable_sort(tracks, {}, [](const Track& track) { return track.cameras[0]; });

    Scene scene;
    observe(tracks, scene);
    for (const Camera& camera : cameras_) estimate(camera, scene.cameras);
    for (const Track& track : tracks) {
      (track.position + drift(track.bearing) + noise(0.004 * track.depth)).append_to(scene.points);
    }
    return scene;
  }

 private:
  Vector noise(double sigma) {
    return {sigma * random_.normal(), sigma * random_.normal(), sigma * random_.normal()};
  }

  void place_cameras() {
    const int count = recipe_.cameras;
    camera_at_.resize(count);
    std::iota(camera_at_.begin(), camera_at_.end(), 0);
    for (int i = count - 1; plaza_ && i > 0; --i) {
      std::swap(camera_at_[i], camera_at_[random_.below(i + 1)]);
    }
    cameras_.resize(count);
    for (int place = 0; place < count; ++place) {
      Camera& camera = cameras_[camera_at_[place]];
      camera.bearing = kTurn * (place + 0.5) / count;
      camera.rotation = Quaternion::about(noise(0.08)) * Quaternion::about({0, -camera.bearing, 0});
      camera.centre = on_loop(camera.bearing, radius_) + noise(plaza_ ? 3 : 0.2);
      camera.focal = (plaza_ ? 1200 : 400) * std::exp(0.2 * random_.normal());
      camera.k1 = 0.02 * random_.normal();
      camera.k2 = 0.002 * random_.normal();
    }
  }

  /// Each point has two views, and the rest are dealt out by log-normal weights.
  std::vector<int> track_lengths() {
    std::vector<double> cumulative(recipe_.points);
    for (double& weight : cumulative) weight = std::exp(1.2 * random_.normal());
    std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
    std::vector<int> lengths(recipe_.points, 2);
    for (std::int64_t left = recipe_.observations - std::int64_t{2} * recipe_.points; left > 0;) {
      const auto drawn =
          std::ranges::lower_bound(cumulative, random_.uniform() * cumulative.back());
      int& length = lengths[drawn - cumulative.begin()];
      if (length >= longest_track_) continue;
      ++length;
      --left;
    }
    return lengths;
  }

  Track make_track(int length) {
    const int count = recipe_.cameras;
    const int span = std::min(count / 4, length * (plaza_ ? 8 + random_.below(60) : 2));
    const int first = random_.below(count);
    Track track{};
    track.bearing = kTurn * (first + 0.5 * span) / count;
    track.depth = plaza_ ? 26 + 10 * random_.uniform() : 6 + 12 * random_.uniform() + 0.2 * span;
    track.position = on_loop(track.bearing, radius_ - track.depth) +
                     noise(0.15 * track.depth * (plaza_ ? 0.6 : 1));
    track.cameras.reserve(length);
    for (std::int64_t view = 0; view < length; ++view) {
      const std::int64_t offset = view * span / length + random_.below(span / length);
      track.cameras.push_back(camera_at_[(first + offset) % count]);
    }
    std::ranges::sort(track.cameras);
    return track;
  }

  void observe(const std::vector<Track>& tracks, Scene& scene) {
    scene.indices.resize(2 * recipe_.observations);
    scene.pixels.reserve(2 * recipe_.observations);
    for (int point = 0; point < recipe_.points; ++point) {
      for (const int id : tracks[point].cameras) {
        const Camera& camera = cameras_[id];
        const Vector seen = camera.rotation * (tracks[point].position + -camera.centre);
        const double x = -seen.x / seen.z;
        const double y = -seen.y / seen.z;
        const double radius2 = x * x + y * y;
        const double scale = camera.focal * (1 + radius2 * (camera.k1 + radius2 * camera.k2));
        const Vector error = noise(0.5 * std::exp(0.5 * random_.normal()));
        scene.indices[scene.observation_count()] = id;
        scene.indices[recipe_.observations + scene.observation_count()] = point;
        scene.pixels.push_back(to_seven_digits(scale * x + error.x));
        scene.pixels.push_back(to_seven_digits(scale * y + error.y));
      }
    }
  }

  void estimate(const Camera& camera, std::vector<double>& values) {
    const Quaternion rotation = Quaternion::about(noise(0.002)) * camera.rotation;
    const Vector centre = camera.centre + drift(camera.bearing) + noise(0.03);
    rotation.angle_axis().append_to(values);
    (-(rotation * centre)).append_to(values);
    Vector{camera.focal * (1 + 0.01 * random_.normal()), 0, 0}.append_to(values);
  }

  Recipe recipe_;
  bool plaza_;
  int longest_track_;
  double radius_;
  Random random_;
  std::vector<int> camera_at_;  // by place on the loop
  std::vector<Camera> cameras_;
};

}  // namespace

Scene generate(const Recipe& recipe) { return Generator(recipe).run(); }

}  // namespace alidade::scenes
