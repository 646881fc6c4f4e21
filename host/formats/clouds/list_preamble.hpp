// What comes before the rows of a list of points, and how those rows are spelt.
#pragma once

#include "host/formats/clouds/rows.hpp"
#include "host/formats/csv.hpp"

namespace alidade::host::formats::clouds {

/// Without the empty cells at its end, or a comment after the first.
inline std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  while (!trimmed(line).empty() && std::ssize(cells) <= kMostValues) {
    cells.push_back(take_cell(line, separator));
    if (const std::size_t note = cells.back().find(" #");
        note != std::string::npos && number_in(cells.back().substr(0, note), '.')) {
      cells.back().resize(note);
      break;
    }
    line.remove_prefix(std::min<std::size_t>(line.size(), 1));
    if (const std::string_view rest = trimmed(line); rest == "#" || rest.starts_with("# ")) break;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

inline bool is_number(std::string_view cell) {
  return number_in(cell, '.') || number_in(cell, ',');
}

/// The one that leaves most numbers, less the cells that are none. So "1,5 2,5 3,5" has spaces.
inline char separator_of(std::string_view line) {
  char best = ' ';
  std::int64_t best_score = INT64_MIN;
  for (const char separator : {';', '\t', ' ', ','}) {
    const std::vector<std::string> cells = cells_of(line, separator);
    // Tabs that line columns up are mere space.
    if (cells.size() < 2 || (separator == '\t' && std::ranges::count(cells, "") > 0)) continue;
    std::int64_t score = 0;
    for (const std::string& cell : cells) score += is_number(cell) ? 2 : cell.empty() ? 0 : -1;
    if (separator != ',' && std::ranges::all_of(cells, is_number) && cells.size() > 2)
      return separator;
    if (score > best_score) std::tie(best, best_score) = std::pair(separator, score);
  }
  return best;
}

inline bool has_position(const std::vector<std::string>& names) {
  return std::ranges::all_of(kAxes, [&](std::string_view axis) {
    return std::ranges::count(names, axis, meaning_of) > 0;
  });
}

/// A header may be a comment, as in "# columns: x y z" or CloudCompare's "//X,Y,Z".
inline std::vector<std::string> names_in(std::string_view line, char separator) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of("#/% ")));
  std::vector<std::string> names;
  for (std::string& name : cells_of(line, separator)) {
    if (name.starts_with('\'') && needs_guard(name.substr(1))) name.erase(0, 1);
    if (separator == ' ' && !names.empty() && name.find_first_of("([") == 0) {
      names.back() += ' ' + name;
    } else {
      names.push_back(std::move(name));
    }
  }
  if (separator == ' ' && !names.empty() && names[0].ends_with(':')) names.erase(names.begin());
  return names;
}

struct Preamble {
  Dialect dialect;
  std::vector<std::string> names;  ///< Empty if there is no header.
  std::int64_t columns = 0;
  std::int64_t count = -1;  ///< As a line with one number announced it.
};

constexpr int kRowsSearched = 1000;

/// The first mark in the first rows decides. Any other after it is an error.
inline char decimal_mark_of(Lines lines, char separator) {
  for (int row = 0; row < kRowsSearched; ++row) {
    for (const std::string& cell : cells_of(lines.next_content().value_or(""), separator)) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark != std::string::npos && is_number(cell)) return cell[mark];
    }
  }
  return '.';
}

/// A title may hold numbers too. But a line that is mostly numbers is never passed over as one.
inline bool is_row(const std::vector<std::string>& cells, bool after_header) {
  const auto numbers = std::ranges::count_if(cells, is_number);
  return numbers >= 2 && !has_position(cells) &&
         (after_header || is_number(cells[0]) || 2 * numbers > std::ssize(cells));
}

/// Leaves `lines` before the first row.
inline Preamble read_preamble(Lines& lines) {
  constexpr int kLongest = 1000;
  Preamble preamble;
  Lines header = lines;
  std::string_view title;
  std::vector<std::string> row;
  for (int passed = 0; row.empty();) {
    Lines after = lines;
    const std::string_view line = after.next().value_or("");
    if (line.empty()) break;
    const bool comment = opens_comment(trimmed(line)) || trimmed(line).find_first_of("/%") == 0;
    const char separator = separator_of(line);
    std::vector<std::string> cells = cells_of(line, separator);
    if (!comment && is_row(cells, !preamble.names.empty())) {
      preamble.dialect = {separator, decimal_mark_of(lines, separator)};
      row = std::move(cells);
      continue;
    }
    if (!comment && ++passed > kLongest) break;
    lines = after;
    if (cells.size() == 1 && parse_number<std::int64_t>(cells[0])) {
      preamble.count = lines.count_in(cells[0], "the number of points");
    } else if (!comment && !cells.empty()) {
      title = line;
    }
    for (const char candidate : {' ', '\t', ',', ';'}) {
      if (!has_position(names_in(line, candidate))) continue;
      preamble.names = names_in(line, candidate);
      header = lines;
    }
  }

  const char separator = preamble.dialect.separator;
  if (row.empty() && (Lines(lines).next() || (preamble.names.empty() && preamble.count != 0))) {
    fail_in_cloud(lines.file->path(), "it has no line of numbers that could be a point");
  }
  // A sentence that mentions the axes is no header.
  if (row.size() == 3 && preamble.names.size() > 3 && separator == ' ' &&
      std::ranges::is_sorted(std::array{std::ranges::find(preamble.names, "x", meaning_of),
                                        std::ranges::find(preamble.names, "y", meaning_of),
                                        std::ranges::find(preamble.names, "z", meaning_of)})) {
    preamble.names.clear();
  }
  if (preamble.names.empty() && separator != ' ' &&
      names_in(title, separator).size() == row.size()) {
    preamble.names = names_in(title, separator);
  }
  // Empty cells may end the first row.
  if (!preamble.names.empty() && row.size() > preamble.names.size()) {
    header.fail(
        fmt::format("the header has {} names, but the first row has {} values; name each, "
                    "and do not use commas both between values and within them",
                    preamble.names.size(), row.size()));
  }
  preamble.columns = std::max(std::ssize(row), std::ssize(preamble.names));
  if (preamble.columns == 0) preamble.columns = 3;
  return preamble;
}

}  // namespace alidade::host::formats::clouds
