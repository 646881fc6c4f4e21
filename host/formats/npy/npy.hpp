#pragma once

#include <filesystem>
#include <memory>

#include <alidade/array.h>

namespace alidade::host::formats {

/// As alidade/npy.h describes it.
class Npy {
 public:
  explicit Npy(std::filesystem::path path);

  [[nodiscard]] const alidade_array& array() const { return array_; }
  void convert(alidade_element_type type);

 private:
  static std::unique_ptr<char[]> allocate(std::size_t bytes);

  std::filesystem::path path_;
  std::unique_ptr<char[]> data_;
  std::int64_t count_ = 0;
  alidade_array array_{};
};

}  // namespace alidade::host::formats
