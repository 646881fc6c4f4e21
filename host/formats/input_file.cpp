#include "host/formats/input_file.hpp"

#include <algorithm>
#include <cstring>
#include <sys/stat.h>
#include <utility>

#include "host/formats/huge_pages.hpp"

namespace alidade::host::formats {

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
  constexpr std::size_t kWindowBytes = 1 << 18;
  if (!file_) fail_to("read", path_);
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  grow(kWindowBytes);
  fill();
}

void InputFile::grow(std::size_t capacity) {
  auto grown = std::make_unique_for_overwrite<char[]>(capacity);
  prefer_huge_pages(grown.get(), capacity);
  std::copy_n(buffer_.get(), held_, grown.get());
  buffer_ = std::move(grown);
  capacity_ = capacity;
}

void InputFile::fill() {
  held_ += std::fread(buffer_.get() + held_, 1, capacity_ - held_, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read", path_);
  if (held_ < capacity_) {
    file_.reset();
    size_ = static_cast<std::int64_t>(dropped_ + held_);
  }
}

void InputFile::read_all() {
  while (!drained()) {
    // A byte to spare shows that the end was reached.
    grow(std::cmp_greater_equal(size_, capacity_) ? size_ + 1 : 2 * capacity_);
    fill();
  }
}

std::size_t InputFile::read_into(std::span<char> to, std::size_t offset) {
  std::size_t count = bytes().copy(to.data(), to.size(), offset);
  if (drained()) return count;
  count += std::fread(to.data() + count, 1, to.size() - count, file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read", path_);
  return count;
}

void InputFile::slide(const char* kept) {
  const std::size_t dropped = kept - buffer_.get();
  held_ -= dropped;
  dropped_ += dropped;
  std::memmove(buffer_.get(), kept, held_);
  fill();
}

}  // namespace alidade::host::formats
