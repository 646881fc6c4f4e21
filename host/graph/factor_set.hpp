#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <alidade/factors.h>

#include "host/graph/arrays.hpp"
#include "host/loader/component.hpp"

namespace alidade::host {

/// What belongs to one batch of factors, as factors.h describes it. Its arrays keep the batch's
/// order, wherever its factors go. A call that fails changes nothing.
struct FactorSet {
  /// Returns how many of the matrices were indefinite.
  std::int64_t set_information(Device& device, const alidade_array* information, std::int32_t rows);
  void set_loss(const Device& device, const Loss* new_loss, const double* parameters,
                std::int64_t parameter_count);
  void set_levels(Device& device, const alidade_array* new_levels);

  alidade_factor_set id = 0;
  std::int32_t first = 0;  ///< The number in its table of its first factor.
  std::int32_t count = 0, removed_count = 0;
  std::vector<char> shared;

  Buffer<double> roots;
  std::int64_t root_step = 0;
  Buffer<std::int32_t> levels;
  std::int32_t level = 0;
  const Loss* loss = nullptr;
  std::array<double, ALIDADE_MAX_LOSS_PARAMETERS> loss_parameters{};
};

/// A table's sets, as the device reads them.
struct TableWeights {
  TableWeights(Device& device, std::span<const FactorSet> factor_sets);

  /// Whether some factors may be out of use at this level.
  [[nodiscard]] bool selects(std::int32_t level) const {
    return level != Weighing::kEveryFactor && (own_levels || highest_level > level);
  }

  /// Whether any set has information or a loss.
  [[nodiscard]] bool weighs() const { return has_information || !losses.empty(); }

  Buffer<SetWeights> sets;
  Buffer<double> loss_parameters;
  Buffer<char> shared;
  std::vector<const Loss*> losses;
  bool has_information = false, own_levels = false;
  std::int32_t highest_level = 0;
};

}  // namespace alidade::host
