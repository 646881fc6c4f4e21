// The bytes of .npy files, as numpy.lib.format specifies them.
#pragma once

#include <string>
#include <vector>

namespace alidade::test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const char*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

/// With the header as it is given, unpadded.
inline std::string npy_with_header(const std::string& header, const std::string& data,
                                   int version = 1) {
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  for (int shift = 0; shift < (version == 1 ? 16 : 32); shift += 8) {
    file += static_cast<char>(header.size() >> shift);
  }
  return file + header + data;
}

/// As numpy.save writes it. `shape` is such as "2, 3" or "0,".
inline std::string npy(const std::string& dtype, const std::string& shape, const std::string& data,
                       bool by_columns = false) {
  std::string header = "{'descr': '" + dtype +
                       "', 'fortran_order': " + (by_columns ? "True" : "False") + ", 'shape': (" +
                       shape + "), }";
  header.resize(117, ' ');
  return npy_with_header(header + "\n", data);
}

template <class T>
std::string npy(const std::string& dtype, const std::string& shape, const std::vector<T>& values,
                bool by_columns = false) {
  return npy(dtype, shape, bytes_of(values), by_columns);
}

/// What NumPy 2.4 writes for an array of one object whose pickle is `element`: "N" for None.
inline std::string pickled_npy(const std::string& element) {
  using namespace std::string_literals;
  return npy("|O", "",
             "\x80\x04\x95\x87\0\0\0\0\0\0\0\x8c\x16numpy._core.multiarray\x94\x8c\x0c_reconstruct"
             "\x94\x93\x94\x8c\x05numpy\x94\x8c\x07ndarray\x94\x93\x94K\0\x85\x94\x43\x01\x62\x94"
             "\x87\x94R\x94(K\x01)h\x03\x8c\x05\x64type\x94\x93\x94\x8c\x02O8\x94\x89\x88\x87\x94R"
             "\x94(K\x03\x8c\x01|\x94NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK?t\x94\x62\x89]\x94"s +
                 element + "at\x94\x62.");
}

}  // namespace alidade::test
