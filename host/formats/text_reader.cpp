#include "host/formats/text_reader.hpp"

#include <algorithm>
#include <utility>

namespace alidade::host::formats {

std::string quoted_word(std::string_view word) {
  constexpr std::size_t kLongestShown = 40;
  return fmt::format("{:?}", word.substr(0, kLongestShown));
}

void fail_at_line(const InputFile& file, std::int64_t line, std::string_view cause) {
  fail(ALIDADE_BAD_FILE, "{}:{}: {}", file.path().string(), line, cause);
}

TextReader::TextReader(InputFile& file, Layout layout) : file_(&file), layout_(layout) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (file.bytes().substr(0, kLongestWord).find('\0') != std::string_view::npos) {
    fail_here("this is not plain text; unpack it if it is compressed, or save it as UTF-8");
  }
  if (layout == Layout::kLines) file.read_all();
  next_ = file.bytes().begin();
  end_ = file.bytes().end();
  if (file.bytes().starts_with(kByteOrderMark)) next_ += kByteOrderMark.size();
}

bool TextReader::at_end() {
  for (bool in_comment = false;; ++next_) {
    if (end_ - next_ < kLongestWord && !file_->drained()) {
      file_->slide(next_);
      next_ = file_->bytes().begin();
      end_ = file_->bytes().end();
    }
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

void TextReader::search_for_word(std::string_view what) {
  if (layout_ == Layout::kLines ? more_on_line() : !at_end()) return;
  fail_here(next_ == end_ ? fmt::format("the file ends where {} should follow; it is cut off", what)
                          : fmt::format("the line ends where {} should follow", what));
}

void TextReader::end_line(std::string_view what) {
  if (more_on_line()) fail_on_word("the next word", fmt::format("but {} ends before it", what));
}

void TextReader::check_number(std::string_view what, const char* stop) const {
  if (stop == nullptr || stop - next_ >= kLongestWord || !ends_word(stop)) {
    const bool comma = stop != nullptr && stop != end_ && *stop == ',';
    fail_on_word(what, comma ? "which is not a number: write decimal points, and spaces between"
                             : "which is not a number");
  }
}

double TextReader::read_real(std::string_view what) {
  find_word(what);
  double value = 0;
  const char* stop = parse_leading_number(next_, end_, value);
  check_number(what, stop);
  next_ = stop;
  return value;
}

void TextReader::check_real(std::string_view what, double value, const char* stop) {
  check_number(what, stop);
  if (!std::isfinite(value)) fail_on_word(what, "which is not finite");
  if (!file_->drained()) return;
  tails_[tail_count_++ % tails_.size()] = stop - std::find(next_, stop, '.');
  ends_in_real_ = stop == end_;
}

std::int64_t TextReader::read_whole_real(std::string_view what, long double least,
                                         long double most) {
  const char* word = next_;
  const double value = read_finite(what);
  const char* stop = std::exchange(next_, word);
  if (value != std::floor(value)) fail_on_word(what, "which is not a whole number");
  if (value < least || value > most) {
    fail_on_word(what,
                 fmt::format("which is out of range: it must be {:.0f} or more and below {:.0f}",
                             least, most + 1));
  }
  if (std::abs(value) >= 0x1p53) fail_on_word(what, "which must be written out in plain digits");
  next_ = stop;
  return static_cast<std::int64_t>(value);
}

std::string_view TextReader::read_word(std::string_view what) {
  find_word(what);
  const char* start = next_;
  while (!ends_word(next_)) ++next_;
  return {start, next_};
}

std::string_view TextReader::read_rest_of_line() {
  more_on_line();
  const char* start = next_;
  next_ = std::find_if(next_, end_, [](char c) { return c == '\n' || c == '\r'; });
  return {start, next_};
}

void TextReader::check_room(std::int64_t numbers, std::string_view claim) const {
  if (file_->size() >= 0 && numbers > file_->size() / 2 + 1) {
    fail_here(fmt::format("the file's {} bytes cannot hold the {} that it announces; it is cut off",
                          file_->size(), claim));
  }
}

void TextReader::check_end(std::string_view claim) {
  check_last_real();
  if (!at_end()) fail_here(fmt::format("the file goes on after the {} that it announces", claim));
}

void TextReader::check_last_real() const {
  if (!ends_in_real_ || tail_count_ < tails_.size()) return;
  auto tails = tails_;
  std::swap(tails[0], tails[(tail_count_ - 1) % tails.size()]);
  const auto [shortest, longest] = std::minmax_element(tails.begin() + 1, tails.end());
  // Numbers of a fixed format are all alike. The shortest that read back differ by a few digits.
  if (*shortest > 4 && tails[0] < *shortest - (*shortest == *longest ? 0 : 3)) {
    fail_here("the file seems cut off inside its last number; if that is whole, add a newline");
  }
}

void TextReader::fail_here(std::string_view cause) const {
  fail_at_line(*file_, last_word_line_, cause);
}

void TextReader::fail_on_word(std::string_view what, std::string_view cause) const {
  const std::string_view word(next_, std::find_if(next_, end_, is_space));
  fail_here(fmt::format("{} is {}, {}", what, quoted_word(word), cause));
}

}  // namespace alidade::host::formats
