// Reading and listing short texts, the same in every locale.
#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fast_float/fast_float.h>

namespace alidade::host {

/// Reads a number from the start of a text, as C's scanf would but for spaces and hexadecimal.
/// Returns where it ends, or null if there is none.
template <class Number>
const char* parse_leading_number(const char* begin, const char* end, Number& number) {
  if (end - begin > 1 && begin[0] == '+' && begin[1] != '-') ++begin;
  if constexpr (std::is_floating_point_v<Number>) {
    const auto [stop, error] = fast_float::from_chars(begin, end, number);
    return error == std::errc{} ? stop : nullptr;
  } else {
    const auto [stop, error] = std::from_chars(begin, end, number);
    return error == std::errc{} ? stop : nullptr;
  }
}

/// The number that is all of `text`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  if (text.empty() || parse_leading_number(text.begin(), end, number) != end) return std::nullopt;
  return number;
}

/// The parts that are not empty.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

/// "a, b, c", or "none", for a message.
template <class Items, class Name = std::identity>
std::string join_names(const Items& items, const Name& name = {}) {
  std::string names;
  for (const auto& item : items) {
    if (!names.empty()) names += ", ";
    names += std::invoke(name, item);
  }
  return names.empty() ? "none" : names;
}

}  // namespace alidade::host
