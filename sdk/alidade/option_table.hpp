/// Entries for a table of options.
#pragma once

#include <limits>

#include <alidade/options.h>

namespace alidade {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

constexpr alidade_option_info number_option(alidade_option_type type, const char* name,
                                            const char* default_value, double minimum,
                                            double maximum, const char* help) {
  return {sizeof(alidade_option_info), type, name, help, default_value, "", minimum, maximum};
}

/// 0 or 1, and 0 by default.
constexpr alidade_option_info switch_option(const char* name, const char* help) {
  return number_option(ALIDADE_OPTION_INTEGER, name, "0", 0, 1, help);
}

constexpr alidade_option_info text_option(const char* name, const char* default_value,
                                          const char* choices, const char* help) {
  return {
      sizeof(alidade_option_info), ALIDADE_OPTION_TEXT, name, help, default_value, choices, 0, 0};
}

}  // namespace alidade
