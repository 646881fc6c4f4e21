#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <alidade/match.h>

#include "host/pipelines/matching/collection.hpp"
#include "host/pipelines/matching/match_options.hpp"

namespace alidade::host {

struct SetPair {
  std::int32_t query, train;
};

/// A caller's job, checked. It keeps its memory from one job to the next.
class MatchJob {
 public:
  void read(Device& device, const alidade_match_job& job, const Collection* collection,
            Guide guide);

  [[nodiscard]] std::int32_t set_count() const {
    return static_cast<std::int32_t>(kept_.size() + lent_.size());
  }
  [[nodiscard]] const DescriptorSet& set(std::int32_t number) const {
    return number < std::ssize(kept_) ? kept_[number] : lent_[number - kept_.size()];
  }
  /// Whether both of its sets have rows.
  [[nodiscard]] bool has_work(SetPair pair) const {
    return set(pair.query).rows() > 0 && set(pair.train).rows() > 0;
  }

  std::vector<SetPair> pairs;
  /// None, or one for each pair, without rows where it has no mask. Some have one row or column.
  std::vector<Source> masks;
  std::optional<Argument> geometry;
  /// Descriptors that stand for all that are used; null if no pair has work.
  const StridedMatrix* sample = nullptr;

 private:
  void list_pairs(std::int32_t overlap);
  void read_pairs(Device& device, const Argument& given);
  void check_sets(Guide guide);
  void read_masks(Device& device, const alidade_match_job& job);
  void read_geometry(Device& device, const alidade_array* given, Guide guide);

  std::span<const DescriptorSet> kept_;
  std::vector<DescriptorSet> lent_;
  std::vector<char> downloaded_;
};

}  // namespace alidade::host
