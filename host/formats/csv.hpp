#pragma once

#include <string>
#include <string_view>

namespace alidade::host::formats {

/// Whether a spreadsheet would run this text, or take an apostrophe from it.
inline bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first < text.size() && text.find_first_of("=+-@\t\r\n'", first) == first;
}

/// A user's text as a cell that stays text.
inline std::string csv_cell(std::string_view text) {
  const bool guarded = needs_guard(text);
  const bool quoted = guarded || text.starts_with(' ') || text.ends_with(' ') ||
                      text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (!quoted) return std::string(text);
  std::string cell = guarded ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace alidade::host::formats
