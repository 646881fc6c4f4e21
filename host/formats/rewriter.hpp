#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "host/formats/output_file.hpp"

namespace alidade::host::formats {

enum class Encoding : std::uint8_t { kText, kBinary };

/// Copies a file's bytes and changes only some numbers, so that all else survives unread: comments,
/// spacing, order and spelling. Offsets must come in ascending order.
class Rewriter {
 public:
  Rewriter(std::string_view source, Encoding encoding, OutputFile& output)
      : source_(source), encoding_(encoding), output_(&output) {}

  /// Replaces the numbers that follow `offset`. One that has its value already keeps its spelling.
  void replace(std::size_t offset, std::span<const double> values);
  void copy_up_to(std::size_t offset);
  void copy_rest() { copy_up_to(source_.size()); }

 private:
  [[nodiscard]] const char* next_word(const char* place) const;

  std::string_view source_;
  Encoding encoding_;
  OutputFile* output_;
  std::size_t copied_ = 0;
};

}  // namespace alidade::host::formats
