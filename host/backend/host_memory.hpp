#pragma once

#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

namespace alidade::host {

/// The bytes that the host can still give. Linux promises more than that, and then kills the
/// process that touches them.
inline std::int64_t available_host_bytes() {
  std::ifstream figures("/proc/meminfo");
  for (std::string line; std::getline(figures, line);) {
    if (line.starts_with("MemAvailable:")) return std::stoll(line.substr(line.find(' '))) * 1024;
  }
  return std::numeric_limits<std::int64_t>::max();
}

}  // namespace alidade::host
