#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>

#include "host/fail.hpp"

namespace alidade::host::formats {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Fails with the system's reason, from errno.
[[noreturn]] inline void fail_to(std::string_view verb, const std::filesystem::path& path) {
  const int code = errno;
  fail(code == ENOENT ? ALIDADE_NOT_FOUND : ALIDADE_IO_ERROR, "cannot {} {}: {}", verb,
       path.string(), std::generic_category().message(code));
}

}  // namespace alidade::host::formats
