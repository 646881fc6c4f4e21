// The two encodings have the same fields in the same order. These give them one interface.
#pragma once

#include <bit>
#include <cstring>
#include <optional>

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats::colmap {

/// The id of a keypoint that is a view of no point.
constexpr std::uint64_t kNoPoint = UINT64_MAX;

/// A record or a list is as long as its line.
class TextDecoder {
 public:
  static constexpr bool kText = true;

  explicit TextDecoder(InputFile& file) : reader_(file, TextReader::Layout::kLines) {}

  /// Where the file says so and can hold them; else 0.
  static std::size_t announced_records(int /*bytes*/) { return 0; }
  /// `read` takes one record or item, of at least `bytes` in a binary file.
  template <class Read>
  void records(std::string_view what, int /*bytes*/, const Read& read) {
    while (!reader_.at_end()) {
      read();
      if (!between_records_) reader_.end_line(what);
      between_records_ = false;
    }
  }
  template <class Count, class Read>
  void list(std::string_view /*what*/, int /*bytes*/, const Read& read) {
    while (reader_.more_on_line()) read();
  }

  double real(std::string_view what) { return reader_.read_finite(what); }
  template <class Integer>
  Integer integer(std::string_view what) {
    return reader_.read_integer<Integer>(what);
  }
  std::uint64_t point_id(std::string_view what) {
    return reader_.skip("-1") ? kNoPoint : integer<std::uint64_t>(what);
  }
  /// It may be anything that COLMAP can write, infinite too.
  void skip_real(std::string_view what) { reader_.read_real(what); }
  std::string_view word(std::string_view what) { return reader_.read_word(what); }
  /// Passes an image's name, and goes to its keypoints. Returns false if it has no such line.
  bool skip_name();

  [[nodiscard]] std::size_t offset() const { return reader_.offset(); }
  [[noreturn]] void fail_here(std::string_view cause) const { reader_.fail_here(cause); }

 private:
  TextReader reader_;
  bool between_records_ = false;
};

/// Little-endian, with a count before each list.
class BinaryDecoder {
 public:
  static constexpr bool kText = false;
  static_assert(std::endian::native == std::endian::little);

  explicit BinaryDecoder(InputFile& file) : file_(&file) {
    file.read_all();
    next_ = file.bytes().begin();
    end_ = file.bytes().end();
  }

  [[nodiscard]] std::size_t announced_records(int bytes) const {
    const auto count = BinaryDecoder(*this).integer<std::uint64_t>("a count");
    return count <= file_->bytes().size() / bytes ? count : 0;
  }
  template <class Read>
  void records(std::string_view what, int bytes, const Read& read) {
    list<std::uint64_t>(what, bytes, read);
    if (next_ != end_) fail_here("the file goes on after the records that it announces");
  }
  template <class Count, class Read>
  void list(std::string_view what, int bytes, const Read& read) {
    const auto count = integer<Count>("a count");
    if (count > static_cast<std::uint64_t>(end_ - next_) / bytes) fail_on_count(count, what);
    for (std::uint64_t i = 0; i < count; ++i) read();
  }

  double real(std::string_view what) {
    const auto value = integer<double>(what);
    if (!std::isfinite(value)) fail_on_value(what, "is not finite");
    return value;
  }
  template <class Integer>
  Integer integer(std::string_view what) {
    Integer value{};
    if (static_cast<std::size_t>(end_ - next_) < sizeof value) fail_on_value(what, "is cut off");
    std::memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
    return value;
  }
  std::uint64_t point_id(std::string_view what) { return integer<std::uint64_t>(what); }
  void skip_real(std::string_view what) { integer<double>(what); }
  bool skip_name();

  [[nodiscard]] std::size_t offset() const { return next_ - file_->bytes().data(); }
  [[noreturn]] void fail_here(std::string_view cause) const;

 private:
  [[noreturn]] void fail_on_value(std::string_view what, std::string_view cause) const;
  [[noreturn]] void fail_on_count(std::uint64_t count, std::string_view what) const;

  const InputFile* file_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace alidade::host::formats::colmap
