#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace alidade::host::formats {

/// From a file's ids to numbers. Most files count from 0 with few gaps, and theirs are looked up in
/// an array.
class IdTable {
 public:
  static constexpr std::int32_t kNone = -1;

  /// The array takes no more memory than the file has bytes.
  explicit IdTable(std::size_t file_bytes = 0) : direct_limit_(file_bytes / sizeof(std::int32_t)) {}

  [[nodiscard]] std::int32_t find(std::uint64_t id) const {
    if (id < direct_.size()) return direct_[id];
    const auto found = hashed_.find(id);
    return found != hashed_.end() ? found->second : kNone;
  }

  /// Returns false, and changes nothing, if the id is taken.
  bool add(std::uint64_t id, std::int32_t number) {
    if (id >= direct_limit_) return hashed_.emplace(id, number).second;
    if (id >= direct_.size()) direct_.resize(std::min(2 * id + 1, direct_limit_), kNone);
    if (direct_[id] != kNone) return false;
    direct_[id] = number;
    return true;
  }

 private:
  std::uint64_t direct_limit_;
  std::vector<std::int32_t> direct_;
  std::unordered_map<std::uint64_t, std::int32_t> hashed_;
};

}  // namespace alidade::host::formats
