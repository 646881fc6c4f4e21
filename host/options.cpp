#include "host/options.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "host/fail.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

std::string shown(const OptionValue& value) {
  return std::visit([](const auto& held) { return fmt::format("'{}'", held); }, value);
}

template <class Number>
Number as_number(const alidade_option_info& option, const OptionValue& value, const char* kind) {
  std::optional<Number> number;
  if (const auto* text = std::get_if<std::string>(&value)) {
    number = parse_number<Number>(*text);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    number = static_cast<Number>(*integer);
  } else {
    number = parse_number<Number>(fmt::format("{}", std::get<double>(value)));
  }
  if (!number || !(static_cast<double>(*number) >= option.minimum &&
                   static_cast<double>(*number) <= option.maximum)) {
    refuse("option {} is {}; it must be {} from {} to {}", option.name, shown(value), kind,
           option.minimum, option.maximum);
  }
  return *number;
}

std::string as_text(const alidade_option_info& option, const OptionValue& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) refuse("option {} is {}; it must be a text", option.name, shown(value));
  const std::vector<std::string_view> choices = split(option.choices, '|');
  if (!choices.empty() && std::ranges::find(choices, *text) == choices.end()) {
    refuse("option {} is '{}'; it must be one of: {}", option.name, *text,
           fmt::join(choices, ", "));
  }
  return *text;
}

/// Brackets and semicolons, as NumPy and MATLAB print a matrix, part the numbers too.
std::vector<double> as_numbers(const alidade_option_info& option, const OptionValue& value) {
  const auto* given = std::get_if<std::string>(&value);
  if (given == nullptr) return {as_number<double>(option, value, "a number")};
  std::string text = *given;
  std::ranges::replace_if(
      text, [](char c) { return std::string_view(",;[]\t\r\n").find(c) != std::string_view::npos; },
      ' ');
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ' ')) {
    numbers.push_back(as_number<double>(option, std::string(part), "one or more numbers"));
  }
  return numbers;
}

OptionValue checked(const alidade_option_info& option, const OptionValue& value) {
  switch (option.type) {
    case ALIDADE_OPTION_INTEGER:
      return as_number<std::int64_t>(option, value, "a whole number");
    case ALIDADE_OPTION_REAL:
      return as_number<double>(option, value, "a number");
    case ALIDADE_OPTION_REALS:
      as_numbers(option, value);
      return value;
    default:
      return as_text(option, value);
  }
}

}  // namespace

CheckedOptions::CheckedOptions(std::string_view owner, OptionTable table, const OptionValues& given)
    : table_(table) {
  for (const alidade_option_info& option : table) {
    const auto found = given.find(option.name);
    values_[option.name] =
        checked(option, found != given.end() ? found->second : OptionValue(option.default_value));
  }
  for (const auto& [name, value] : given) {
    if (values_.contains(name)) continue;
    fail(ALIDADE_NOT_FOUND, "there is no {} option '{}'; there are: {}", owner, name,
         join_names(table, &alidade_option_info::name));
  }
}

std::vector<double> CheckedOptions::numbers(const alidade_option_info& option) const {
  if (option.type == ALIDADE_OPTION_TEXT) return {static_cast<double>(place_of(option.name))};
  return as_numbers(option, values_.at(option.name));
}

int CheckedOptions::place_of(const std::string& name) const {
  const auto choices =
      split(std::ranges::find(table_, name, &alidade_option_info::name)->choices, '|');
  return static_cast<int>(std::ranges::find(choices, text(name)) - choices.begin());
}

}  // namespace alidade::host
