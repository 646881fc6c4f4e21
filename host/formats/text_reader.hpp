#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "host/formats/input_file.hpp"
#include "host/text.hpp"

namespace alidade::host::formats {

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// In quotes and escaped, so that a damaged file cannot put control codes on a terminal.
std::string quoted_word(std::string_view word);

[[noreturn]] void fail_at_line(const InputFile& file, std::int64_t line, std::string_view cause);

/// Reads the words of a text. Any white space parts them, '#' begins a comment, and a byte-order
/// mark is passed over. A fault is ALIDADE_BAD_FILE with the file and the line; `what` names the
/// value for it.
class TextReader {
 public:
  /// With kLines, only at_end() passes the end of a line, and the whole file is read first.
  enum class Layout : std::uint8_t { kFree, kLines };

  TextReader(InputFile& file, Layout layout);

  /// Whether nothing but space and comments is left. If not, the reader is at the next word.
  bool at_end();
  /// Whether this line has another word. If so, the reader is at it.
  bool more_on_line() {
    while (next_ != end_ && (*next_ == ' ' || *next_ == '\t')) ++next_;
    return !ends_word(next_);
  }
  /// Fails if the line has more than `what`.
  void end_line(std::string_view what);

  double read_finite(std::string_view what) {
    find_word(what);
    double value = 0;
    const char* stop = parse_leading_number(next_, end_, value);
    if (stop == nullptr || end_ - stop < kLongestWord || stop - next_ >= kLongestWord ||
        !ends_word(stop) || !std::isfinite(value)) [[unlikely]] {
      check_real(what, value, stop);
    }
    next_ = stop;
    return value;
  }

  /// It may be infinite or NaN.
  double read_real(std::string_view what);
  /// It may be spelt as a real, as NumPy's savetxt does.
  template <class Integer>
  Integer read_integer(std::string_view what, Integer least = std::numeric_limits<Integer>::min(),
                       Integer most = std::numeric_limits<Integer>::max()) {
    find_word(what);
    Integer value = 0;
    const char* stop = parse_leading_number(next_, end_, value);
    if (stop == nullptr || stop - next_ >= kLongestWord || !ends_word(stop) || value < least ||
        value > most) [[unlikely]] {
      return static_cast<Integer>(read_whole_real(what, least, most));
    }
    next_ = stop;
    return value;
  }
  /// From 0 to below `limit`.
  std::int32_t read_index(std::string_view what, std::int64_t limit) {
    return read_integer<std::int32_t>(what, 0, static_cast<std::int32_t>(limit - 1));
  }
  std::string_view read_word(std::string_view what);
  /// Reads the next word of the line only if it is `word`.
  bool skip(std::string_view word) {
    if (!more_on_line() || !std::string_view(next_, end_).starts_with(word) ||
        !ends_word(next_ + word.size()))
      return false;
    next_ += word.size();
    return true;
  }
  /// The rest of the line, in which '#' is a character like any other.
  std::string_view read_rest_of_line();

  /// Fails if the file is too short for so many numbers, which `claim` announces.
  void check_room(std::int64_t numbers, std::string_view claim) const;
  /// Fails if the file has more than `claim`, or its last number is cut.
  void check_end(std::string_view claim);
  /// Fails if the file stops right after the last real, and that is shorter than those before it
  /// allow. A last line may lack its newline, so there is no other sign of a cut inside a number.
  void check_last_real() const;

  /// In the file's bytes().
  [[nodiscard]] std::size_t offset() const { return next_ - file_->bytes().data(); }
  [[nodiscard]] std::int64_t line() const { return last_word_line_; }
  [[noreturn]] void fail_here(std::string_view cause) const;

 private:
  /// Room for the longest double written without an exponent. A word is always whole in the window.
  static constexpr std::ptrdiff_t kLongestWord = 2048;

  [[nodiscard]] bool ends_word(const char* place) const {
    return place == end_ || is_space(*place) || *place == '#';
  }
  void find_word(std::string_view what) {
    if (end_ - next_ > kLongestWord && *next_ == ' ' && next_[1] > '#') [[likely]] {
      ++next_;
    } else {
      search_for_word(what);
    }
  }
  void search_for_word(std::string_view what);
  void check_number(std::string_view what, const char* stop) const;
  void check_real(std::string_view what, double value, const char* stop);
  std::int64_t read_whole_real(std::string_view what, long double least, long double most);
  [[noreturn]] void fail_on_word(std::string_view what, std::string_view cause) const;

  InputFile* file_;
  Layout layout_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  /// The characters after the point in the file's last reals, as a ring.
  std::array<std::ptrdiff_t, 9> tails_{};
  std::size_t tail_count_ = 0;
  bool ends_in_real_ = false;
  std::int64_t line_ = 1;
  std::int64_t last_word_line_ = 1;
};

}  // namespace alidade::host::formats
