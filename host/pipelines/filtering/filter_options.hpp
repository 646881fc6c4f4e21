#pragma once

#include <vector>

#include "host/loader/component.hpp"
#include "host/options.hpp"

namespace alidade::host {

/// A caller's options as a filter takes them.
class FilterOptions {
 public:
  FilterOptions(const Filter& filter, const OptionValues& given)
      : given_(given), checked_(filter.name, filter.options, given) {
    for (const alidade_option_info& option : filter.options) {
      const std::vector<double>& numbers = numbers_.emplace_back(checked_.numbers(option));
      const char* text =
          option.type == ALIDADE_OPTION_TEXT ? checked_.text(option.name).c_str() : "";
      values_.push_back({text, numbers.data(), std::ssize(numbers)});
    }
  }
  FilterOptions(const FilterOptions&) = delete;
  FilterOptions& operator=(const FilterOptions&) = delete;
  ~FilterOptions() = default;

  [[nodiscard]] bool are(const OptionValues& given) const { return given == given_; }
  [[nodiscard]] const alidade_option_value* values() const { return values_.data(); }

 private:
  OptionValues given_;
  CheckedOptions checked_;
  std::vector<std::vector<double>> numbers_;
  std::vector<alidade_option_value> values_;
};

}  // namespace alidade::host
