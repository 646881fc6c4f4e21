#include "host/pipelines/registration/surface.hpp"

#include <algorithm>
#include <cmath>

namespace alidade::host {
namespace {

/// Leaves some thousands of points of a scan, and is no finer than a sparse cloud's own spacing.
double leaf_for(const Spread& spread) {
  constexpr double kLeavesInRadius = 25;
  if (spread.radius == 0) return 1;
  const double leaf =
      std::clamp(spread.radius * std::max(1 / kLeavesInRadius, 2 / std::sqrt(spread.finite_count)),
                 1e-29, 1e29);
  const double second_digit = std::pow(10, std::floor(std::log10(leaf)) - 1);
  return std::round(leaf / second_digit) / (1 / second_digit);
}

Triples triples_in(PointFields& fields, const std::array<const char*, 3>& names) {
  Triples found{};
  for (int k = 0; k < 3; ++k) {
    const PointField* field = fields.find(names.at(k));
    if (field == nullptr) fail(ALIDADE_PLUGIN_ERROR, "a filter gave no field '{}'", names.at(k));
    found.axes[k] = field->matrix.data;
    found.wide = field->matrix.type == ALIDADE_FLOAT64;
  }
  return found;
}

}  // namespace

Surface::Surface(Device& device, Registry& registry, const std::string& index_name)
    : device_(&device),
      registry_(&registry),
      thinned_(device, registry, index_name, device.facts().kind),
      index_(device, registry, index_name),
      with_normals_(device) {}

void Surface::thin(const alidade_cloud_view& in_reach, double leaf, bool thins) {
  Spread spread(*device_, given_, in_reach.point_count);
  if (!thins || !spread.is_telling) thinned_.run("finite", in_reach, {});
  if (!spread.is_telling) spread = {*device_, thinned_.fields(), thinned_.info().view->point_count};
  centre_ = spread.centre;
  radius_ = spread.radius;
  leaf_ = leaf > 0 ? leaf : leaf_for(spread);
  grain_ = std::max(leaf_, leaf_for(spread));
  if (thins) thinned_.run("voxel-grid", in_reach, {{"leaf", leaf_}});
}

void Surface::prepare(const alidade_cloud_view& cloud, double leaf,
                      const RegistrationOptions& options) {
  const auto& normals = registry_->find<Filter>("normals");
  require_kernels(*device_, normals);
  if (!normal_options_)
    normal_options_.emplace(normals, OptionValues{{"neighbours", options.neighbours}});
  with_normals_.clear();
  index_.clear();
  given_.borrow_positions(*device_, cloud, [&](const alidade_cloud_view& in_reach) {
    thin(in_reach, leaf, options.thins);
  });
  positions_ = triples_in(thinned_.fields(), kPositionNames);
  const DeviceFacts& facts = device_->facts();
  const alidade_cloud_view& points =
      thinned_.fields().view(thinned_.info().view->point_count, facts.kind, facts.index, 2);
  index_.build(points);
  with_normals_.run(normals, points, normal_options_->values(), index_);
  normals_ = triples_in(with_normals_.written, {"normal_x", "normal_y", "normal_z"});
}

}  // namespace alidade::host
