#pragma once

#include <cstdint>
#include <string>

#include "host/backend/match_operations.hpp"
#include "host/options.hpp"

namespace alidade::host {

struct MatchOptions {
  static constexpr std::int32_t kAll = INT32_MAX;

  explicit MatchOptions(const OptionValues& given);
  static OptionTable table();

  /// Whether each query's two nearest decide its matches.
  [[nodiscard]] bool needs_only_two() const { return k <= 2; }

  std::string metric;
  std::int32_t k;  ///< The most matches of a query.
  float max_distance;
  double ratio;
  bool cross_check;
  Guide guide;
  float guide_distance;
  alidade_instructions instructions;
  std::int64_t memory;
};

}  // namespace alidade::host
