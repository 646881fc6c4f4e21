#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "host/formats/file.hpp"

namespace alidade::host::formats {

/// The bytes of a file or a pipe: at first its start, and then either all of it or a window that
/// slides. They are copied, not mapped, so that the file may change or be replaced.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// Only before slide().
  void read_all();
  /// Drops the bytes before `kept`, and reads on.
  void slide(const char* kept);
  /// Copies what follows `offset` in bytes(), and reads on straight into `to`. Returns how many
  /// bytes there were. It is the last use of the file.
  std::size_t read_into(std::span<char> to, std::size_t offset);

  [[nodiscard]] std::string_view bytes() const { return {buffer_.get(), held_}; }
  /// Whether bytes() reaches the file's end.
  [[nodiscard]] bool drained() const { return !file_; }
  /// Of the whole file; -1 for a pipe that has more to give.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void grow(std::size_t capacity);
  void fill();

  std::filesystem::path path_;
  File file_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0, held_ = 0, dropped_ = 0;
  std::int64_t size_ = -1;
};

}  // namespace alidade::host::formats
