#include "host/formats/npy/npy.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "host/formats/huge_pages.hpp"
#include "host/formats/npy/header.hpp"

namespace alidade::host::formats {
namespace {

/// An array's pickle builds its dtype ("b"), says that it is not in Fortran order, and ends with
/// the list of its elements. Here that list has to be one None ("Na").
bool is_pickled_none(std::string_view pickle) {
  const auto skip = [&](std::string_view codes) {
    const bool found = pickle.starts_with(codes);
    if (found) pickle.remove_prefix(codes.size());
    return found;
  };
  // Protocol 4 remembers an object with one code, and the earlier ones with a code and a number.
  const auto skip_memo = [&] {
    return skip("\x94") || (skip("q") && !pickle.empty() && skip(pickle.substr(0, 1)));
  };
  constexpr std::string_view kListStart = "b\x89]";
  pickle.remove_prefix(std::min(pickle.find(kListStart), pickle.size()));
  return skip(kListStart) && skip_memo() && skip("Nat") && skip_memo() && pickle == "b.";
}

/// Sets the shape and the strides, and returns the bytes of data.
std::int64_t lay_out(const InputFile& file, const NpyHeader& header, alidade_array& array) {
  array.type = header.type;
  array.rank = std::ssize(header.shape);
  if (array.rank > ALIDADE_MAX_RANK) {
    fail_in(file.path(), fmt::format("its array has {} dimensions; the most is {}", array.rank,
                                     int{ALIDADE_MAX_RANK}));
  }
  std::int64_t bytes = alidade_element_size(array.type);
  for (std::int64_t step = 0; step < array.rank; ++step) {
    const std::int64_t axis = header.by_columns ? step : array.rank - 1 - step;
    array.shape[axis] = header.shape[axis];
    array.strides[axis] = bytes;
    // With room for a conversion to the widest type.
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(array.shape[axis], 1), &bytes) ||
        bytes > INT64_MAX / std::int64_t{sizeof(double)}) {
      fail_in(file.path(), fmt::format("its header claims the shape ({}), which no file can hold",
                                       fmt::join(header.shape, ", ")));
    }
  }
  return std::ranges::count(header.shape, 0) > 0 ? 0 : bytes;
}

void check_size(const InputFile& file, const NpyHeader& header, std::int64_t bytes,
                std::int64_t held) {
  if (held == bytes) return;
  fail_in(
      file.path(),
      fmt::format("its header claims {} of the shape ({}), which is {} bytes, but {} follow; {}",
                  alidade_element_name(header.type), fmt::join(header.shape, ", "), bytes, held,
                  held < bytes ? "it is cut off" : "save one array to a file, and no more"));
}

template <class Word, class Change>
void change_each(std::span<char> data, const Change& change) {
  for (Word& word : std::span(reinterpret_cast<Word*>(data.data()), data.size() / sizeof(Word))) {
    word = change(word);
  }
}

void swap_bytes(std::span<char> data, std::int64_t size) {
  if (size == 2) change_each<std::uint16_t>(data, [](auto x) { return __builtin_bswap16(x); });
  if (size == 4) change_each<std::uint32_t>(data, [](auto x) { return __builtin_bswap32(x); });
  if (size == 8) change_each<std::uint64_t>(data, [](auto x) { return __builtin_bswap64(x); });
}

}  // namespace

std::unique_ptr<char[]> Npy::allocate(std::size_t bytes) {
  auto data = std::make_unique_for_overwrite<char[]>(bytes);
  prefer_huge_pages(data.get(), bytes);
  return data;
}

Npy::Npy(std::filesystem::path path) : path_(std::move(path)) {
  InputFile file(path_);
  NpyHeader header = read_npy_header(file);
  if (header.type == 0) {
    if (!header.shape.empty() || !is_pickled_none(file.bytes().substr(header.bytes))) {
      fail_in(path_,
              "it holds pickled Python objects, such as a dictionary or rows of unequal length; "
              "save one array of numbers");
    }
    lay_out(file, {.type = ALIDADE_FLOAT64, .shape = {0}}, array_);
    return;
  }

  const std::int64_t bytes = lay_out(file, header, array_);
  if (file.size() < 0) file.read_all();  // A pipe's header is believed only as its bytes arrive.
  check_size(file, header, bytes, file.size() - static_cast<std::int64_t>(header.bytes));
  data_ = allocate(bytes);
  const std::span data(data_.get(), bytes);
  check_size(file, header, bytes, static_cast<std::int64_t>(file.read_into(data, header.bytes)));

  const std::int64_t size = alidade_element_size(array_.type);
  if (header.swapped) swap_bytes(data, size);
  if (header.boolean) change_each<std::uint8_t>(data, [](auto x) { return x != 0; });
  array_.data = data_.get();
  count_ = bytes / size;
}

}  // namespace alidade::host::formats
