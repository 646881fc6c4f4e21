// What the tests of clouds' files share.
#pragma once

#include <cstring>
#include <deque>

#include "tests/support/harness.hpp"

namespace alidade::test {

using Values = std::vector<double>;

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

/// A field's elements by rows. It must be of the type T.
template <class T>
std::vector<T> field(const CloudFile& file, const std::string& name) {
  CAPTURE(name);
  const alidade_array* array = find_field(file.view(), name);
  REQUIRE(array != nullptr);
  REQUIRE(array->type == element_type_of<T>());
  REQUIRE((reinterpret_cast<std::uintptr_t>(array->data) | array->strides[0]) % sizeof(T) == 0);
  std::vector<T> values;
  for (std::int64_t row = 0; row < array->shape[0]; ++row) {
    for (std::int64_t column = 0; column < (array->rank == 2 ? array->shape[1] : 1); ++column) {
      std::memcpy(&values.emplace_back(),
                  static_cast<const char*>(array->data) + row * array->strides[0] +
                      column * array->strides[1],
                  sizeof(T));
    }
  }
  return values;
}

template <class T = double>
Values values(const CloudFile& file, const std::string& name) {
  const std::vector<T> typed = field<T>(file, name);
  return {typed.begin(), typed.end()};
}

inline std::string names_of(const CloudFile& file) {
  std::string names;
  const alidade_cloud_view view = file.view();
  for (int i = 0; i < view.field_count; ++i)
    names += (i > 0 ? " " : "") + std::string(view.fields[i].name);
  return names;
}

/// Keeps each field backwards and with gaps, so that nothing relies on packed arrays.
class MadeCloud {
 public:
  template <class T>
  MadeCloud& add(const char* name, const std::vector<T>& values, std::int64_t columns = 1,
                 alidade_element_type type = element_type_of<T>()) {
    constexpr std::int64_t kStep = 16;
    const std::int64_t size = std::ssize(values);
    std::string& memory = memory_.emplace_back(kStep * (size + 1), '\0');
    char* first = &memory[kStep * size];
    for (std::int64_t i = 0; i < size; ++i) std::memcpy(first - kStep * i, &values[i], sizeof(T));
    count_ = size / columns;
    alidade_array& array = arrays.emplace_back(alidade_matrix(first, type, count_, columns));
    array.strides[0] = -kStep * columns;
    array.strides[1] = -kStep;
    fields_.push_back({sizeof(alidade_named_array), name, &array});
    return *this;
  }
  template <class T = double>
  MadeCloud& at(const std::vector<T>& line) {
    return add("x", line).add("y", line).add("z", line);
  }
  [[nodiscard]] alidade_cloud_view view() const {
    return {sizeof(alidade_cloud_view), static_cast<std::int32_t>(fields_.size()), count_,
            fields_.data()};
  }

  std::deque<alidade_array> arrays;

 private:
  std::deque<std::string> memory_;
  std::vector<alidade_named_array> fields_;
  std::int64_t count_ = 0;
};

struct CloudFolder {
  CloudFile read(const std::string& name, const std::string& bytes) {
    return CloudFile(folder.write(name, bytes));
  }
  void check_refused(const std::string& name, const std::string& bytes, const std::string& cause) {
    CAPTURE(bytes.substr(0, 300));
    check_failure([&] { read(name, bytes); }, ALIDADE_BAD_FILE, {name + ":", cause});
  }
  [[nodiscard]] CloudFile again(const std::string& name, const alidade_cloud_view& cloud,
                                const Options& options = {},
                                const CloudFile* like = nullptr) const {
    write_cloud(folder.path(name), cloud, options, like);
    return CloudFile(folder.path(name));
  }

  TemporaryFolder folder;
};

}  // namespace alidade::test
