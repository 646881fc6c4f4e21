#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <alidade/options.h>

namespace alidade::host {

using OptionValue = std::variant<std::int64_t, double, std::string>;
using OptionValues = std::map<std::string, OptionValue, std::less<>>;
using OptionTable = std::span<const alidade_option_info>;

constexpr alidade_option_info number_option(alidade_option_type type, const char* name,
                                            const char* default_value, double minimum,
                                            double maximum, const char* help) {
  return {sizeof(alidade_option_info), type, name, help, default_value, "", minimum, maximum};
}

constexpr alidade_option_info text_option(const char* name, const char* default_value,
                                          const char* choices, const char* help) {
  return {
      sizeof(alidade_option_info), ALIDADE_OPTION_TEXT, name, help, default_value, choices, 0, 0};
}

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// A caller's options, checked against their owner's table and completed with its defaults.
class CheckedOptions {
 public:
  CheckedOptions(std::string_view owner, OptionTable table, const OptionValues& given);

  [[nodiscard]] std::int64_t integer(const std::string& name) const {
    return std::get<std::int64_t>(values_.at(name));
  }
  [[nodiscard]] double real(const std::string& name) const {
    return std::get<double>(values_.at(name));
  }
  [[nodiscard]] const std::string& text(const std::string& name) const {
    return std::get<std::string>(values_.at(name));
  }

  /// The place of an option's text among its choices.
  template <class Kind>
  [[nodiscard]] Kind choice(const std::string& name) const {
    return static_cast<Kind>(place_of(name));
  }

 private:
  [[nodiscard]] int place_of(const std::string& name) const;

  OptionTable table_;
  OptionValues values_;
};

}  // namespace alidade::host
