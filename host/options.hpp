#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <alidade/option_table.hpp>

namespace alidade::host {

using OptionValue = std::variant<std::int64_t, double, std::string>;
using OptionValues = std::map<std::string, OptionValue, std::less<>>;
using OptionTable = std::span<const alidade_option_info>;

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

  /// Of any option. A text gives its place among its choices.
  [[nodiscard]] std::vector<double> numbers(const alidade_option_info& option) const;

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
