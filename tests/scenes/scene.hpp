// Bundle adjustment problems in memory, with a plain reference for their cost.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <alidade/client.hpp>

namespace alidade::scenes {

struct Scene {
  /// Every observation's camera, and then every observation's point.
  std::vector<std::int32_t> indices;
  std::vector<double> pixels, cameras, points;

  [[nodiscard]] std::int64_t observation_count() const { return std::ssize(pixels) / 2; }
  [[nodiscard]] std::int32_t camera_of(std::int64_t i) const { return indices[i]; }
  [[nodiscard]] std::int32_t point_of(std::int64_t i) const {
    return indices[observation_count() + i];
  }

  /// The indices as a matrix with a row for each observation.
  [[nodiscard]] alidade_array variables() const;
  /// Cameras are set 0 and points set 1.
  [[nodiscard]] Graph make_graph(Context& context, const char* type = "bal.reprojection") const;
  void take_state(const Graph& graph);

  /// From the model's definition, sharing no code with the product.
  [[nodiscard]] double cost() const;
};

/// Cameras stand on a loop and look inwards. In a plaza they surround one landmark, in shuffled
/// order, and share points widely, as in a photo collection. In a street the loop is long and only
/// neighbours share points, as in a video. Track lengths and pixel noise are heavy-tailed, and the
/// starting estimate has both independent error and slow drift along the loop.
struct Recipe {
  std::string kind;  ///< "plaza" or "street"
  int cameras, points;
  std::int64_t observations;
  std::uint64_t seed;
};

/// The same scene on every machine, with the pixels rounded as write_bal() writes them.
Scene generate(const Recipe& recipe);

/// A plain reader for well-formed files.
Scene read_bal(const std::string& path);
void write_bal(const Scene& scene, std::FILE* file);

}  // namespace alidade::scenes
