#pragma once

#include <optional>

#include <alidade/registration.h>

#include "host/pipelines/registration/pair_graph.hpp"
#include "host/pipelines/registration/spread.hpp"
#include "host/pipelines/registration/surface.hpp"

namespace alidade::host {

/// As registration.h describes it.
class Registration {
 public:
  Registration(Device& device, Registry& registry, const std::string& index_name,
               const OptionValues& options);

  void set_target(const alidade_cloud_view& cloud);
  alidade_alignment align(const alidade_cloud_view& source, const double* guess);
  void read_inliers(const alidade_array* to);

 private:
  struct Rest {
    PoseValue pose;
    double scale;  ///< Of the residuals.
  };

  /// Thins the source, and the target unless it has that leaf already.
  void prepare(const alidade_cloud_view& source);
  /// For the source's partners, and for its moved points in the target's type.
  void make_room();
  [[nodiscard]] double max_distance() const;
  [[nodiscard]] Pairs pairs_at(const double* pose) const;
  void pair(PairGraph& graph, double scale);
  /// Leaves the points paired at the last pose. Sets the iterations, and whether they came to rest.
  Rest iterate(PairGraph& graph, PoseValue pose, alidade_alignment& alignment);
  void judge(PairGraph& graph, const Rest& last, alidade_alignment& alignment);

  Device* device_;
  Registry* registry_;
  RegistrationOptions options_;
  SolveOptions step_options_;
  PointFields given_, whole_target_, moved_source_;
  Spread target_spread_, source_spread_;
  double grain_ = 0;
  Surface target_, source_;
  Buffer<std::int32_t> partners_;
  std::optional<PoseValue> last_pose_;  // while the partners are an alignment's
};

}  // namespace alidade::host
