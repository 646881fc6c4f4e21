#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "host/formats/file.hpp"

namespace alidade::host {

/// Reads the numbers of a text file or a pipe, a buffer at a time. Any white space parts them, '#'
/// begins a comment, and a byte-order mark is passed over. A fault is ALIDADE_BAD_FILE with the
/// file and the line; `what` names the value for it.
class TextReader {
 public:
  explicit TextReader(std::filesystem::path path);

  double read_finite(std::string_view what);
  /// From 0 to below `limit`. It may be spelt as a real, as NumPy's savetxt does.
  std::int32_t read_index(std::string_view what, std::int64_t limit);
  /// Whether nothing but space and comments is left.
  bool at_end();

  /// Fails if the file stops right after the last real, and that is shorter than those before it
  /// allow. A last line may lack its newline, so there is no other sign of a cut inside a number.
  void check_last_real() const;

  /// A bound on how many numbers the file holds; 0 where it is not known.
  [[nodiscard]] std::int64_t most_numbers() const;
  [[noreturn]] void fail_here(std::string_view cause) const;

 private:
  void refill();
  [[nodiscard]] bool ends_word(const char* place) const;
  [[noreturn]] void fail_on_word(std::string_view what, std::string_view cause) const;

  std::filesystem::path path_;
  File file_;
  std::vector<char> buffer_;
  const char* next_;
  const char* end_;
  bool drained_ = false;
  /// The characters after the point in the latest reals, as a ring.
  std::array<std::ptrdiff_t, 9> tails_{};
  std::size_t reals_read_ = 0;
  std::int64_t line_ = 1;
  std::int64_t last_word_line_ = 1;
};

}  // namespace alidade::host
