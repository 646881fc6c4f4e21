#pragma once

#include <optional>

#include "host/pipelines/filtering/filtering.hpp"
#include "host/pipelines/registration/registration_options.hpp"
#include "host/pipelines/registration/spread.hpp"

namespace alidade::host {

/// A cloud as registration uses it: thinned, indexed, and with normals.
class Surface {
 public:
  Surface(Device& device, Registry& registry, const std::string& index_name);

  /// A `leaf` of 0 is chosen from the cloud.
  void prepare(const alidade_cloud_view& cloud, double leaf, const RegistrationOptions& options);

  [[nodiscard]] std::int32_t count() const { return index_.count(); }
  [[nodiscard]] double leaf() const { return leaf_; }
  /// The leaf, or the one that would have been chosen if that is larger.
  [[nodiscard]] double grain() const { return grain_; }
  [[nodiscard]] const Vec3<double>& centre() const { return centre_; }
  [[nodiscard]] double radius() const { return radius_; }
  [[nodiscard]] const Triples& positions() const { return positions_; }
  [[nodiscard]] const Triples& normals() const { return normals_; }
  PointIndex& index() { return index_; }

 private:
  void thin(const alidade_cloud_view& in_reach, double leaf, bool thins);

  Device* device_;
  Registry* registry_;
  PointFields given_;
  Filtering thinned_;
  PointIndex index_;
  FilterCall with_normals_;
  std::optional<FilterOptions> normal_options_;
  Triples positions_{}, normals_{};
  Vec3<double> centre_{};
  double leaf_ = 0, grain_ = 0, radius_ = 0;
};

}  // namespace alidade::host
