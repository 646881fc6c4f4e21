#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "host/loader/registry.hpp"
#include "host/pipelines/lender.hpp"

namespace alidade::host {

/// A neighbour index over one cloud after another. Calls only queue their work.
class PointIndex : public Lender<PointIndex, alidade_index_build> {
 public:
  /// The component of that name, which must last, is looked for at the first build.
  PointIndex(Device& device, Registry& registry, const std::string& name)
      : Lender(device), registry_(&registry), name_(&name) {}

  /// Both take clouds whose fields are in reach and of rank 2, and use only x, y and z.
  void build(const alidade_cloud_view& points);
  void search(alidade_search request);
  void clear();

  [[nodiscard]] bool is_built() const { return built_by_ != nullptr; }
  [[nodiscard]] std::int32_t count() const { return count_; }

 private:
  Registry* registry_;
  const std::string* name_;
  const NeighbourIndex* built_by_ = nullptr;
  std::vector<std::max_align_t> state_;
  std::vector<Buffer<char>> kept_;
  std::int32_t count_ = 0;
  alidade_element_type type_ = 0;
};

/// Refuses a k or a distance that no search takes.
void check_search(std::int32_t k, double max_distance, bool has_lists);

}  // namespace alidade::host
