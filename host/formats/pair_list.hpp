#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "host/formats/set_folder.hpp"

namespace alidade::host::formats {

struct PairList {
  std::vector<NamedSet> sets;
  std::vector<std::int32_t> pairs;  ///< Two sets for each.
};

PairList read_pair_list(const std::filesystem::path& folder, const std::filesystem::path& path);

}  // namespace alidade::host::formats
