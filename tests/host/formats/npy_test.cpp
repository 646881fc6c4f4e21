#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/harness.hpp"
#include "tests/support/npy_files.hpp"

namespace alidade::test {
namespace {

using namespace std::string_literals;
using Sizes = std::vector<std::int64_t>;

struct NpyFolder {
  Npy read(const std::string& bytes) { return Npy(folder.write("a.npy", bytes)); }
  void check_refused(const std::string& bytes, const std::string& cause) {
    check_failure([&] { read(bytes); }, ALIDADE_BAD_FILE, {"a.npy: ", cause});
  }

  TemporaryFolder folder;
};

Sizes shape_of(const alidade_array& array) { return {array.shape, array.shape + array.rank}; }
Sizes strides_of(const alidade_array& array) { return {array.strides, array.strides + array.rank}; }

/// In the order of memory.
template <class T>
std::vector<T> elements_of(const Npy& file) {
  const alidade_array array = file.array();
  REQUIRE(array.type == element_type_of<T>());
  REQUIRE(reinterpret_cast<std::uintptr_t>(array.data) % sizeof(T) == 0);
  const auto* first = static_cast<const T*>(array.data);
  return {first, first + std::reduce(array.shape, array.shape + array.rank, std::int64_t{1},
                                     std::multiplies())};
}

TEST_CASE_METHOD(NpyFolder, "A .npy file of any number type is read in both byte orders") {
  const std::string little = "abcdefghijklmnop";
  for (const std::string name : {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32",
                                 "uint64", "float16", "float32", "float64"}) {
    const int size = std::stoi(name.substr(name.find('t') + 1)) / 8;
    std::string big = little;
    for (auto at = big.begin(); at != big.end(); at += size) std::reverse(at, at + size);
    const std::string code = name[0] + std::to_string(size),
                      shape = std::to_string(16 / size) + ",";
    for (const std::string& bytes :
         {npy("<" + code, shape, little), npy(">" + code, shape, big), npy(name, shape, little)}) {
      const Npy file = read(bytes);
      CHECK(alidade_element_name(file.array().type) == name);
      CHECK(std::string(static_cast<const char*>(file.array().data), 16) == little);
    }
  }
  CHECK(elements_of<std::uint8_t>(read(npy("|b1", "3,", "\0\1\xFF"s))) ==
        std::vector<std::uint8_t>{0, 1, 1});
}

TEST_CASE_METHOD(NpyFolder, "A .npy file has any rank up to four, in C or Fortran order") {
  const std::vector<std::int16_t> values(120, 7);
  const Npy by_rows = read(npy("<i2", "2, 3, 4, 5", values));
  CHECK(shape_of(by_rows.array()) == Sizes{2, 3, 4, 5});
  CHECK(strides_of(by_rows.array()) == Sizes{120, 40, 10, 2});
  Npy by_columns = read(npy("<i2", "2, 3, 4, 5", values, true));
  CHECK(strides_of(by_columns.array()) == Sizes{2, 4, 12, 48});
  by_columns.convert(ALIDADE_FLOAT32);
  CHECK(strides_of(by_columns.array()) == Sizes{4, 8, 24, 96});
  CHECK(elements_of<float>(by_columns) == std::vector<float>(120, 7));

  CHECK(elements_of<double>(read(npy("<f8", "", std::vector{2.5}))) == std::vector{2.5});
  CHECK(shape_of(read(npy("|u1", "0, 32", "")).array()) == Sizes{0, 32});
  check_refused(npy("|u1", "1, 1, 1, 1, 1", "a"), "5 dimensions");
}

TEST_CASE_METHOD(NpyFolder, "A .npy header may have any version, order of keys and spacing") {
  std::vector<std::int32_t> values(100000);  // more than the reader's first window
  std::iota(values.begin(), values.end(), 0);
  const std::string plain = "{'descr':'<i4','fortran_order':False,'shape':(50000,2)}";
  for (const auto& [header, version] : std::vector<std::pair<std::string, int>>{
           {plain, 1},
           {plain + "\n", 3},
           {plain + std::string(300000, ' ') + "\n", 2},
           {" { \"shape\" : ( 50000 ,\n 2 , ) ,\t\"fortran_order\": False, \"descr\": \"=i4\"}", 1},
           {"{u'descr': u'<i4', u'fortran_order': False, u'shape': (50000L, 2L), }\n", 1}}) {
    const Npy file = read(npy_with_header(header, bytes_of(values), version));
    CHECK(shape_of(file.array()) == Sizes{50000, 2});
    CHECK((elements_of<std::int32_t>(file) == values));
  }
}

TEST_CASE_METHOD(NpyFolder, "A saved None is an empty array, and no other object is read") {
  CHECK(shape_of(read(pickled_npy("N")).array()) == Sizes{0});
  CHECK(shape_of(read(npy("|O", "", "K?tq\x0b\x62\x89]q\x0cNatq\rb.")).array()) == Sizes{0});
  check_refused(pickled_npy("}\x94"), "pickled");
  check_refused(pickled_npy("]\x94Na"), "pickled");
  check_refused(pickled_npy("G123b\x89]\x94N"), "pickled");  // a float that ends like None
}

TEST_CASE_METHOD(NpyFolder, "What is not a .npy file of numbers is refused with its cause") {
  check_refused("", "empty");
  check_refused("1 2 3\n", "not a .npy file");
  check_refused("PK\3\4 and more", ".npz");
  check_refused(npy("<U3", "0,", ""), "strings");
  check_refused(npy("|S3", "1,", "abc"), "strings");
  check_refused(npy("<c8", "0,", ""), "complex");
  check_refused(npy("<f16", "0,", ""), "long doubles");
  check_refused(npy("|O", "2,", "pickle"), "Python objects");
  check_refused(npy_with_header("{'descr': [('x', '<f4')], 'shape': (0,)}", ""), "structured");
  check_refused(npy_with_header("{'descr': '|u1', 'shape': (0,)}", ""), "'fortran_order'");
  check_refused(npy_with_header("{'shape': (1,), 'shape': (0,)}", ""), "stray key \"shape\"");
  check_refused(npy_with_header("{'descr': '|u1", ""), "damaged");
  check_refused(npy_with_header("{}", "", 4), "version 4.0");
  check_refused(npy("|u1", "-1, 2", ""), "a size");
  check_refused(npy("|u1", "1,", "a") + npy("|u1", "1,", "b"), "one array to a file");
  check_failure([&] { Npy(folder.path("b.npy")); }, ALIDADE_NOT_FOUND, {"b.npy"});
}

TEST_CASE_METHOD(NpyFolder, "A .npy file that is cut off is refused before memory is taken") {
  const std::string whole = npy("<i2", "2, 2", "abcdefgh");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    check_refused(whole.substr(0, size), "cut off");
  }
  check_refused(npy("<f4", "1000000000000, 128", std::string(300000, 'a')),
                "512000000000000 bytes, but 300000 follow");
  check_refused(npy("|u1", "4294967296, 4294967296", ""), "no file can hold");
  check_refused("\x93NUMPY\2\0\xFF\xFF\xFF\xFF{"s, "cut off");
}

TEST_CASE_METHOD(NpyFolder, "Every float16 widens exactly") {
  std::vector<std::uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  Npy file = read(npy("<f2", "65536,", halves));
  file.convert(ALIDADE_FLOAT32);
  const std::vector<float> floats = elements_of<float>(file);
  CHECK(std::ranges::all_of(halves, [&](int bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float found = floats[bits];
    if (std::signbit(found) != (bits >> 15 != 0)) return false;
    if (exponent == 31) return fraction == 0 ? std::isinf(found) : std::isnan(found);
    return std::abs(found) ==
           (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
  }));
}

TEST_CASE_METHOD(NpyFolder, "A conversion rounds floats, and refuses values that it would lose") {
  Npy fine = read(npy("<f8", "2,", std::vector{0.1, -3.0}));
  fine.convert(ALIDADE_FLOAT32);
  CHECK(elements_of<float>(fine) == std::vector{0.1F, -3.0F});
  check_failure([&] { fine.convert(ALIDADE_INT32); }, ALIDADE_INVALID_ARGUMENT, {"int32"});

  Npy huge = read(npy("<f8", "1,", std::vector{1e300}));
  check_failure([&] { huge.convert(ALIDADE_FLOAT32); }, ALIDADE_BAD_FILE, {"a.npy", "1e+300"});
  CHECK(elements_of<double>(huge) == std::vector{1e300});
  for (const double value : {-1.0, 256.0, 0.5, std::nan("")}) {
    Npy file = read(npy("<f8", "2,", std::vector{255.0, value}));
    check_failure([&] { file.convert(ALIDADE_UINT8); }, ALIDADE_BAD_FILE, {"uint8"});
  }
}

}  // namespace
}  // namespace alidade::test
