#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace alidade::host {

/// What follows `key` on the first line of a file that starts with it.
inline std::string text_after(const std::filesystem::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return {};
}

inline std::optional<std::int64_t> number_after(const std::filesystem::path& file,
                                                std::string_view key) {
  const std::string text = text_after(file, key);
  if (text.find_first_of("0123456789") == std::string::npos) return std::nullopt;
  return std::stoll(text);
}

/// The bytes that the host can still give, within the limits of the process's control groups, such
/// as a container's. Linux promises more than that, and then kills the process that touches them.
inline std::int64_t available_host_bytes(const std::filesystem::path& root = "/") {
  const auto kilobytes = number_after(root / "proc/meminfo", "MemAvailable:");
  std::int64_t bytes = kilobytes ? *kilobytes * 1024 : std::numeric_limits<std::int64_t>::max();
  std::filesystem::path group = root / "sys/fs/cgroup";
  for (const auto& part :
       std::filesystem::path("./" + text_after(root / "proc/self/cgroup", "0::/"))) {
    group /= part;
    if (const auto limit = number_after(group / "memory.max", "")) {
      bytes = std::min(bytes, *limit - number_after(group / "memory.stat", "anon ").value_or(0));
    }
  }
  return bytes;
}

}  // namespace alidade::host
