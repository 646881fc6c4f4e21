#include "host/formats/npy/header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {
namespace {

/// The three ways in which numpy.dtype() spells a type. NumPy itself writes the first.
struct Dtype {
  std::array<std::string_view, 3> spellings;
  alidade_element_type type;
};

constexpr std::array<Dtype, 12> kDtypes{{
    {{"b1", "?", "bool"}, ALIDADE_UINT8},
    {{"i1", "b", "int8"}, ALIDADE_INT8},
    {{"i2", "h", "int16"}, ALIDADE_INT16},
    {{"i4", "i", "int32"}, ALIDADE_INT32},
    {{"i8", "q", "int64"}, ALIDADE_INT64},
    {{"u1", "B", "uint8"}, ALIDADE_UINT8},
    {{"u2", "H", "uint16"}, ALIDADE_UINT16},
    {{"u4", "I", "uint32"}, ALIDADE_UINT32},
    {{"u8", "Q", "uint64"}, ALIDADE_UINT64},
    {{"f2", "e", "float16"}, ALIDADE_FLOAT16},
    {{"f4", "f", "float32"}, ALIDADE_FLOAT32},
    {{"f8", "d", "float64"}, ALIDADE_FLOAT64},
}};

const char* content_of_kind(std::string_view kind) {
  if (kind == "S" || kind == "U" || kind == "a") return "strings";
  if (kind == "M" || kind == "m") return "dates or times";
  if (kind == "c") return "complex numbers";
  if (kind == "V") return "raw bytes";
  return kind == "f" ? "long doubles" : "elements of an unknown type";
}

/// Reads the Python literal of a dictionary with the format's three keys.
class Dictionary {
 public:
  Dictionary(const InputFile& file, std::string_view text) : file_(&file), rest_(text) {}

  NpyHeader read() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    read_items("}", [&] {
      const std::string_view key = read_string();
      if (missing.erase(key) == 0) damaged(fmt::format("it has a stray key {}", quoted_word(key)));
      expect(":");
      if (key == "descr") read_dtype();
      if (key == "fortran_order") header_.by_columns = read_bool();
      if (key == "shape") read_shape();
    });
    if (!missing.empty()) damaged(fmt::format("it lacks the key '{}'", *missing.begin()));
    skip_space();
    if (!rest_.empty()) expected("its end");
    return header_;
  }

 private:
  [[noreturn]] void damaged(std::string_view cause) const {
    fail_in(file_->path(), fmt::format("its header is damaged: {}", cause));
  }
  [[noreturn]] void expected(std::string_view what) const {
    damaged(fmt::format("{} should come in place of {}", what, quoted_word(rest_)));
  }

  void skip_space() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  }
  bool skip(std::string_view word) {
    skip_space();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void expect(std::string_view word) {
    if (!skip(word)) expected(quoted_word(word));
  }

  template <class ReadItem>
  void read_items(std::string_view close, const ReadItem& read_item) {
    while (!skip(close)) {
      read_item();
      if (!skip(",")) return expect(close);
    }
  }

  std::string_view read_string() {
    skip("u");  // Python 2's prefix
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = quoted ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) expected("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(1, end - 1);
  }

  bool read_bool() {
    if (skip("True")) return true;
    if (!skip("False")) expected("True or False");
    return false;
  }

  void read_shape() {
    expect("(");
    read_items(")", [&] {
      std::int64_t size = 0;
      const char* stop = parse_leading_number(rest_.begin(), rest_.end(), size);
      if (stop == nullptr || size < 0) expected("a size");
      rest_ = {stop, rest_.end()};
      skip("L");  // Python 2's suffix
      header_.shape.push_back(size);
    });
  }

  void read_dtype() {
    if (skip("[") || skip("(") || skip("{")) {
      fail_in(file_->path(), "it holds a structured array; save one field as an array of numbers");
    }
    const std::string_view dtype = read_string();
    const std::string_view name = dtype.substr(dtype.find_first_of("<>|=") == 0 ? 1 : 0);
    header_.swapped = dtype.starts_with(std::endian::native == std::endian::little ? '>' : '<');
    if (name.starts_with('O')) return;
    const auto* found = std::ranges::find_if(
        kDtypes, [&](const Dtype& each) { return std::ranges::count(each.spellings, name) > 0; });
    if (found == kDtypes.end()) {
      fail_in(file_->path(),
              fmt::format("it holds {} (dtype {}); save integers, or floats of at most 64 bits",
                          content_of_kind(name.substr(0, 1)), quoted_word(dtype)));
    }
    header_.type = found->type;
    header_.boolean = found == kDtypes.begin();
  }

  const InputFile* file_;
  std::string_view rest_;
  NpyHeader header_;
};

const char* instead_of_npy(std::string_view start) {
  if (start.empty()) return "the file is empty";
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return "it is a .npz or other zip archive; unzip it, or save the one array with numpy.save";
  }
  if (start.starts_with("\x89HDF")) return "it is an HDF5 file; save each array with numpy.save";
  if (start.starts_with("\x1F\x8B")) return "it is compressed with gzip; unpack it";
  return "it is not a .npy file, as it does not begin with \\x93NUMPY; write it with numpy.save";
}

/// The file's first `count` bytes.
std::string_view start_of(InputFile& file, std::size_t count) {
  if (file.bytes().size() < count && (file.size() < 0 || std::cmp_less_equal(count, file.size()))) {
    file.read_all();
  }
  if (file.bytes().size() < count) {
    fail_in(file.path(), fmt::format("it is cut off inside its header, at {} bytes", file.size()));
  }
  return file.bytes().substr(0, count);
}

}  // namespace

void fail_in(const std::filesystem::path& path, std::string_view cause) {
  fail(ALIDADE_BAD_FILE, "{}: {}", path.string(), cause);
}

NpyHeader read_npy_header(InputFile& file) {
  const std::string_view magic = file.bytes().substr(0, kNpyMagic.size());
  if (magic.empty() || !kNpyMagic.starts_with(magic)) {
    fail_in(file.path(), instead_of_npy(file.bytes()));
  }
  const auto byte = [&](std::size_t place) {
    return static_cast<std::uint8_t>(start_of(file, place + 1).back());
  };
  const int major = byte(kNpyMagic.size()), minor = byte(kNpyMagic.size() + 1);
  if (major < 1 || major > 3 || minor != 0) {
    fail_in(
        file.path(),
        fmt::format("it has the format's version {}.{}; 1.0, 2.0 and 3.0 are known", major, minor));
  }
  std::size_t place = kNpyMagic.size() + 2, length = 0;
  for (int shift = 0; shift < (major == 1 ? 16 : 32); shift += 8) {
    length |= std::size_t{byte(place++)} << shift;
  }
  NpyHeader header = Dictionary(file, start_of(file, place + length).substr(place)).read();
  header.bytes = place + length;
  return header;
}

}  // namespace alidade::host::formats
