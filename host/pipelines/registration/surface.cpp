#include "host/pipelines/registration/surface.hpp"

namespace alidade::host {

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

Surface::Surface(Device& device, Registry& registry, const std::string& index_name)
    : device_(&device),
      registry_(&registry),
      thinned_(device, registry, index_name, device.facts().kind),
      index_(device, registry, index_name),
      with_normals_(device) {}

void Surface::prepare(const alidade_cloud_view& cloud, double leaf,
                      const RegistrationOptions& options) {
  const auto& normals = registry_->find<Filter>("normals");
  require_kernels(*device_, normals);
  if (!normal_options_) {
    normal_options_ =
        std::make_unique<FilterOptions>(normals, OptionValues{{"neighbours", options.neighbours}});
  }
  forget();
  with_normals_.clear();
  index_.clear();
  if (options.thins) {
    thinned_.run("voxel-grid", cloud, {{"leaf", leaf}});
  } else {
    thinned_.run("finite", cloud, {});
  }
  positions_ = triples_in(thinned_.fields(), kPositionNames);
  const alidade_cloud_view& points = thinned_.fields().view_for_plugins(*device_);
  index_.build(points);
  with_normals_.run(normals, points, normal_options_->values(), index_);
  normals_ = triples_in(with_normals_.written, {"normal_x", "normal_y", "normal_z"});
  leaf_ = leaf;
}

}  // namespace alidade::host
