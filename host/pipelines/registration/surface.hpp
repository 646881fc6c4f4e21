#pragma once

#include <memory>

#include "host/pipelines/filtering/filtering.hpp"
#include "host/pipelines/registration/registration_options.hpp"

namespace alidade::host {

/// Of three packed fields.
Triples triples_in(PointFields& fields, const std::array<const char*, 3>& names);

/// A cloud as registration uses it: thinned, indexed, and with normals.
class Surface {
 public:
  Surface(Device& device, Registry& registry, const std::string& index_name);

  /// Of a cloud whose fields are x, y and z, in reach.
  void prepare(const alidade_cloud_view& cloud, double leaf, const RegistrationOptions& options);
  void forget() { leaf_ = 0; }

  [[nodiscard]] std::int32_t count() const { return index_.count(); }
  /// 0 unless it is prepared.
  [[nodiscard]] double leaf() const { return leaf_; }
  [[nodiscard]] const Triples& positions() const { return positions_; }
  [[nodiscard]] const Triples& normals() const { return normals_; }
  PointIndex& index() { return index_; }

 private:
  Device* device_;
  Registry* registry_;
  Filtering thinned_;
  PointIndex index_;
  FilterCall with_normals_;
  std::unique_ptr<FilterOptions> normal_options_;
  Triples positions_{}, normals_{};
  double leaf_ = 0;
};

}  // namespace alidade::host
