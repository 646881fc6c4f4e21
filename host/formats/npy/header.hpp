// The start of a .npy file, as numpy.lib.format specifies it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <alidade/array.h>

#include "host/formats/input_file.hpp"

namespace alidade::host::formats {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  alidade_element_type type = 0;  ///< 0 for Python's objects.
  bool boolean = false;
  bool swapped = false;  ///< The byte order is not the host's.
  bool by_columns = false;
  std::vector<std::int64_t> shape;
  std::size_t bytes = 0;  ///< Before the data.
};

NpyHeader read_npy_header(InputFile& file);

[[noreturn]] void fail_in(const std::filesystem::path& path, std::string_view cause);

}  // namespace alidade::host::formats
