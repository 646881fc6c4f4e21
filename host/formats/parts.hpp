#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace alidade::host::formats {

/// The connected parts of a graph, by union and find. A part is named by its lowest member.
class Parts {
 public:
  explicit Parts(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::int32_t of(std::int32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::int32_t one, std::int32_t other) {
    one = of(one);
    other = of(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<std::int32_t> parents_;
};

}  // namespace alidade::host::formats
