#pragma once

#include <array>
#include <cstdint>

#include "host/backend/pairing_operations.hpp"
#include "host/loader/registry.hpp"
#include "host/options.hpp"

namespace alidade::host {

/// With the components that they name. Lengths of 0 are chosen from the clouds.
struct RegistrationOptions {
  RegistrationOptions(Registry& registry, const CheckedOptions& options);
  static OptionTable table();

  const FactorType* factor;
  /// Of the fields of WritePairs in the factor's constants.
  std::array<std::int32_t, WritePairs::kFields> offsets;
  const Loss* loss;  ///< Null for none.
  double leaf, max_distance, loss_scale;
  bool thins;
  std::int64_t neighbours, max_iterations;
  double tolerance, min_overlap, min_constraint;
};

}  // namespace alidade::host
