#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats::clouds {

inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// A spreadsheet's errors, such as #DIV/0! and #N/A, are no comments.
inline bool opens_comment(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  const std::string_view code = text.substr(0, end);
  const bool error = code.size() > 3 && end < text.size() && (text[end] == '!' || text[end] == '?');
  return !error && code != "#N/A" && code != "#NV";
}

inline std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  while (!(line = trimmed(line)).empty()) {
    words.emplace_back(line.begin(), std::ranges::find_if(line, is_space));
    line.remove_prefix(words.back().size());
  }
  return words;
}

/// A place between two lines of a file. Unlike with TextReader, binary data may follow.
struct Lines {
  explicit Lines(InputFile& input)
      : file(&input), offset(input.bytes().starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  /// The next line that is not blank. It lasts until the next call.
  std::optional<std::string_view> next() {
    while (true) {
      const std::string_view text = rest();
      const std::string_view line(text.begin(), std::ranges::find_if(text, ends_line));
      if (line.size() + 2 > text.size() && !file->drained()) {
        file->read_all();
        continue;
      }
      if (text.empty()) return std::nullopt;
      const std::string_view ending = text.substr(line.size(), 2);
      // Where lines end in a return alone, a newline after the last is binary data.
      if (number++ == 0) bare_returns = ending.starts_with('\r') && ending != "\r\n";
      offset += line.size() +
                std::min<std::size_t>(ending.size(), ending == "\r\n" && !bare_returns ? 2 : 1);
      if (!trimmed(line).empty()) return line;
    }
  }

  /// Likewise, but passes over comments too.
  std::optional<std::string_view> next_content() {
    auto line = next();
    while (line && opens_comment(trimmed(*line))) line = next();
    return line;
  }

  [[nodiscard]] std::string_view rest() const { return file->bytes().substr(offset); }
  /// At the line that was read last.
  [[noreturn]] void fail(std::string_view cause) const {
    fail_at_line(*file, std::max<std::int64_t>(number, 1), cause);
  }

  [[nodiscard]] std::int64_t count_in(std::string_view word, std::string_view what) const {
    const auto count = parse_number<std::int64_t>(word);
    if (!count || *count < 0) {
      fail(fmt::format("{} is {}, which is not a count", what, quoted_word(word)));
    }
    return *count;
  }

  InputFile* file;
  std::size_t offset;
  std::int64_t number = 0;
  bool bare_returns = false;
};

}  // namespace alidade::host::formats::clouds
