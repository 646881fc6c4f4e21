#pragma once

#include <filesystem>

#include <fmt/compile.h>

#include "host/formats/file.hpp"

namespace alidade::host::formats {

/// A name in `folder` for what is not yet whole.
std::filesystem::path temporary_name(const std::filesystem::path& folder);

/// A file that appears whole or not at all: it is written beside its target, and commit() renames
/// it. A target that is a link is followed, and one that is a device or a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  static OutputFile standard_output() { return {}; }

  /// Fails where writing is bound to, and touches nothing.
  static void check(const std::filesystem::path& path);

  /// Reals get the fewest digits that read back to the same bits, in any locale.
  template <class Format, class... Values>
  void print(const Format& format, const Values&... values) {
    fmt::format_to(fmt::appender(pending_), format, values...);
    if (pending_.size() >= kFlushBytes) flush();
  }
  void write(std::string_view bytes);
  /// Puts all on the disk, so that only the renaming is left to commit().
  void finish();
  void commit();

 private:
  static constexpr std::size_t kFlushBytes = 1 << 18;

  OutputFile();

  void open_beside_target();
  void put(std::string_view bytes);
  void flush();

  std::filesystem::path path_, target_, temporary_;
  File file_;
  fmt::memory_buffer pending_;
};

}  // namespace alidade::host::formats
