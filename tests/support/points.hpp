// Clouds as tables of numbers, for the filters' tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include <alidade/clouds/columns.hpp>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {

/// Holds every value of every element type.
using Numbers = std::vector<long double>;

struct TypedNumbers {
  std::string name;
  alidade_element_type type;
  Numbers values;  ///< By rows.
  int columns = 1;
};

/// Fields as an array of structs, as users' points are.
class Points {
 public:
  explicit Points(const std::vector<TypedNumbers>& fields) {
    const std::int64_t count = std::ssize(fields[0].values) / fields[0].columns;
    std::int64_t pitch = 0;
    for (const TypedNumbers& field : fields) pitch += field.columns;
    cells_.resize(count * pitch + pitch);
    double* first = cells_.data();
    arrays_.reserve(fields.size());
    names_.reserve(fields.size());
    for (const TypedNumbers& field : fields) {
      alidade_array& array =
          arrays_.emplace_back(alidade_matrix(first, field.type, count, field.columns));
      array.strides[0] = pitch * std::int64_t{sizeof(double)};
      first += field.columns;
      for (std::int64_t i = 0; i < std::ssize(field.values); ++i) {
        store(clouds::Column(array, i % field.columns), i / field.columns, field.values[i]);
      }
      named_.push_back(
          {sizeof(alidade_named_array), names_.emplace_back(field.name).c_str(), &array});
    }
    view = {sizeof view, static_cast<std::int32_t>(fields.size()), count, named_.data()};
  }
  Points(const Points&) = delete;
  Points& operator=(const Points&) = delete;
  ~Points() = default;

  alidade_cloud_view view{};

 private:
  /// The 16-bit floats are given by their bits.
  static void store(const clouds::Column& column, std::int64_t row, long double value) {
    clouds::with_type(column.type, [&]<class T>(T) {
      if constexpr (std::is_arithmetic_v<T>) {
        column.at<T>(row) = static_cast<T>(value);
      } else {
        column.at<T>(row) = {static_cast<std::uint16_t>(value)};
      }
    });
  }

  std::vector<double> cells_;
  std::vector<std::string> names_;
  std::vector<alidade_array> arrays_;
  std::vector<alidade_named_array> named_;
};

inline Numbers values_of(const alidade_cloud_view& cloud, const std::string& name) {
  const alidade_array* field = find_field(cloud, name);
  if (field == nullptr) throw std::runtime_error("there is no field " + name);
  const std::int64_t columns = field->rank == 2 ? field->shape[1] : 1;
  Numbers values;
  for (std::int64_t i = 0; i < cloud.point_count * columns; ++i) {
    const clouds::Column column(*field, i % columns);
    values.push_back(clouds::with_type(field->type, [&]<class T>(T) -> long double {
      if constexpr (std::is_integral_v<T>) return column.at<T>(i / columns);
      return column.number(i / columns);
    }));
  }
  return values;
}

/// x as given, and y and z of 0, then the other fields.
inline std::vector<TypedNumbers> along_x(const Numbers& x, std::vector<TypedNumbers> more = {},
                                         alidade_element_type type = ALIDADE_FLOAT32) {
  more.insert(more.begin(),
              {{"x", type, x}, {"y", type, Numbers(x.size())}, {"z", type, Numbers(x.size())}});
  return more;
}

struct Filtering {
  void apply(const char* filter, const std::vector<TypedNumbers>& fields,
             const Options& options = {}) {
    cloud.filter(filter, Points(fields).view, options);
  }
  [[nodiscard]] Numbers got(const std::string& name) const { return values_of(cloud.view(), name); }

  Context context = make_context();
  Cloud cloud{context};
};

}  // namespace alidade::test
