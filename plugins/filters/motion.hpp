// A rigid motion, as an option gives it.
#pragma once

#include <algorithm>

#include <alidade/filter.hpp>

namespace alidade::filters {

using clouds::Triple;
using clouds::Vectors;

struct Motion {
  double rows[3][4]{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

  /// No numbers are no motion.
  Motion(const alidade_option_value& option, const std::string_view name) {
    if (option.count == 0) return;
    const double* numbers = option.numbers;
    const auto refuse = [&](const char* rule) {
      FilterJob::refuse("option " + std::string(name) + " must " + rule);
    };
    if (option.count != 12 && option.count != 16) refuse("be 3 or 4 rows of 4 numbers");
    constexpr double kLastRow[]{0, 0, 0, 1};
    if (!std::equal(numbers + 12, numbers + option.count, kLastRow)) {
      refuse("end with the row 0, 0, 0, 1; it is read by rows");
    }
    for (int k = 0; k < 12; ++k) rows[k / 4][k % 4] = numbers[k];
    if (!is_rigid()) refuse("have a rotation in its first three columns");
  }

  template <class T>
  [[nodiscard]] ALIDADE_FN Triple<double> apply(const Triple<T>& v, double shift) const {
    const auto along = [&](const double* row) {
      return fma(row[0], double{v[0]},
                 fma(row[1], double{v[1]}, fma(row[2], double{v[2]}, row[3] * shift)));
    };
    return {{along(rows[0]), along(rows[1]), along(rows[2])}};
  }
  template <class T>
  [[nodiscard]] ALIDADE_FN Triple<double> undo(const Triple<T>& point) const {
    const Triple<double> v{{point[0] - rows[0][3], point[1] - rows[1][3], point[2] - rows[2][3]}};
    const auto along = [&](int k) {
      return fma(rows[0][k], v[0], fma(rows[1][k], v[1], rows[2][k] * v[2]));
    };
    return {{along(0), along(1), along(2)}};
  }

 private:
  [[nodiscard]] bool is_rigid() const {
    constexpr double kTypedDigits = 2e-3;  // allows for three decimals
    double determinant = 0;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      const auto dot = [&](const double* a, const double* b) {
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
      };
      if (fabs(dot(rows[i], rows[i]) - 1) > kTypedDigits ||
          fabs(dot(rows[i], rows[j])) > kTypedDigits)
        return false;
      determinant += rows[0][i] * (rows[1][j] * rows[2][k] - rows[1][k] * rows[2][j]);
    }
    return determinant > 0;
  }
};

constexpr alidade_option_info motion_option(const char* name, const char* help) {
  return number_option(ALIDADE_OPTION_REALS, name, "", -1e300, 1e300, help);
}

/// One number for all axes, or one for each.
inline Triple<double> triple_of(const alidade_option_value& option, std::string_view name) {
  if (option.count != 1 && option.count != 3) {
    FilterJob::refuse("option " + std::string(name) + " must be given, as 1 or 3 numbers");
  }
  const std::int64_t step = option.count / 3;
  return {{option.numbers[0], option.numbers[step], option.numbers[2 * step]}};
}

}  // namespace alidade::filters
