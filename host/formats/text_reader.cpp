#include "host/formats/text_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "host/text.hpp"

namespace alidade::host {
namespace {

constexpr std::size_t kBufferBytes = 1 << 18;
/// Room for the longest double written without an exponent. A word is always whole in the buffer.
constexpr std::ptrdiff_t kLongestWord = 2048;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

TextReader::TextReader(std::filesystem::path path)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), "rbe")),
      buffer_(kBufferBytes),
      next_(buffer_.data()),
      end_(next_) {
  if (!file_) fail_to("read", path_);
  refill();
  const std::string_view start(next_, end_);
  if (start.starts_with(kByteOrderMark)) next_ += kByteOrderMark.size();
  if (start.substr(0, kLongestWord).find('\0') != std::string_view::npos) {
    fail_here("this is not plain text; unpack it if it is compressed, or save it as UTF-8");
  }
}

void TextReader::refill() {
  const std::size_t kept = end_ - next_;
  std::memmove(buffer_.data(), next_, kept);
  const std::size_t read = std::fread(buffer_.data() + kept, 1, buffer_.size() - kept, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read", path_);
  drained_ = kept + read < buffer_.size();
  next_ = buffer_.data();
  end_ = next_ + kept + read;
}

bool TextReader::at_end() {
  for (bool in_comment = false;; ++next_) {
    if (end_ - next_ < kLongestWord && !drained_) refill();
    if (next_ == end_) return true;
    const char c = *next_;
    if (c == '\n' || (c == '\r' && (next_ + 1 == end_ || next_[1] != '\n'))) {
      ++line_;
      in_comment = false;
    } else if (c == '#') {
      in_comment = true;
    } else if (!in_comment && !is_space(c)) {
      last_word_line_ = line_;
      return false;
    }
  }
}

bool TextReader::ends_word(const char* place) const {
  if (place == nullptr || place - next_ >= kLongestWord) return false;
  return place == end_ || is_space(*place) || *place == '#';
}

double TextReader::read_finite(std::string_view what) {
  if (at_end()) fail_here(fmt::format("the file ends where {} should follow; it is cut off", what));
  double value = 0;
  const char* stop = parse_leading_number(next_, end_, value);
  if (!ends_word(stop)) fail_on_word(what, "which is not a number");
  if (!std::isfinite(value)) fail_on_word(what, "which is not finite");
  if (drained_) tails_[reals_read_++ % tails_.size()] = stop - std::find(next_, stop, '.');
  next_ = stop;
  return value;
}

std::int32_t TextReader::read_index(std::string_view what, std::int64_t limit) {
  const bool ended = at_end();
  const char* word = next_;
  std::int32_t index = 0;
  const char* stop = ended ? nullptr : parse_leading_number(next_, end_, index);
  double value = index;
  if (!ends_word(stop)) {
    value = read_finite(what);
    stop = std::exchange(next_, word);
  }
  if (value != std::floor(value)) fail_on_word(what, "which is not a whole number");
  if (value < 0 || value >= static_cast<double>(limit)) {
    fail_on_word(what,
                 fmt::format("which is out of range: it must be 0 or more and below {}", limit));
  }
  next_ = stop;
  return static_cast<std::int32_t>(value);
}

void TextReader::check_last_real() const {
  if (next_ != end_ || reals_read_ < tails_.size()) return;
  auto tails = tails_;
  std::swap(tails[0], tails[(reals_read_ - 1) % tails.size()]);
  const auto [shortest, longest] = std::minmax_element(tails.begin() + 1, tails.end());
  // Numbers of a fixed format are all alike. The shortest that read back differ by a few digits.
  if (*shortest > 4 && tails[0] < *shortest - (*shortest == *longest ? 0 : 3)) {
    fail_here("the file seems cut off inside its last number; if that is whole, add a newline");
  }
}

std::int64_t TextReader::most_numbers() const {
  std::error_code unknown;
  const std::uintmax_t bytes = std::filesystem::file_size(path_, unknown);
  return unknown ? 0 : static_cast<std::int64_t>(bytes / 2 + 1);
}

void TextReader::fail_here(std::string_view cause) const {
  fail(ALIDADE_BAD_FILE, "{}:{}: {}", path_.string(), last_word_line_, cause);
}

void TextReader::fail_on_word(std::string_view what, std::string_view cause) const {
  constexpr std::ptrdiff_t kLongestShown = 40;
  const char* stop = std::find_if(next_, next_ + std::min(end_ - next_, kLongestShown), is_space);
  // Escaped, so that a damaged file cannot put control codes on a terminal.
  fail_here(fmt::format("{} is {:?}, {}", what, std::string_view(next_, stop), cause));
}

}  // namespace alidade::host
