// Points as binary records of one size.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "host/formats/clouds/cloud.hpp"
#include "host/formats/input_file.hpp"
#include "host/formats/output_file.hpp"

namespace alidade::host::formats::clouds {

/// A field's place in a record.
struct Slot {
  [[nodiscard]] std::int64_t size() const { return width * alidade_element_size(type); }

  std::string name;
  alidade_element_type type = 0;
  std::int64_t offset = 0, width = 1;
  /// If `bits` is not 0, the field is so many bits of one byte.
  int shift = 0, bits = 0;
  /// If `scale` is not 0, the value is the stored one times it, plus `origin`.
  double scale = 0, origin = 0;
};

/// Moves the file from `offset` on into the cloud's memory.
std::span<char> read_body(InputFile& file, std::size_t offset, Cloud& cloud);
/// Fails unless `held` bytes have room for so many records.
void check_room(const InputFile& file, std::int64_t count, std::int64_t record_size,
                std::int64_t held, std::string_view what = "points");
/// Adds a field for each slot: a view of the records where alignment allows, and else a copy.
void add_fields(Cloud& cloud, const std::vector<Slot>& slots, const char* records,
                std::int64_t record_size);

/// A write in progress, and what it may lose.
struct Output {
  /// Returns only if the caller allows the loss.
  void lose_field(std::string_view name, std::string_view cause) const;
  /// Fails unless the cloud has x, y and z.
  void require_position() const;

  const Cloud& cloud;
  const Metadata& like;
  OutputFile& file;
  std::filesystem::path path;
  std::string_view format;
  Encoding encoding;
  bool drop_fields, drop_precision;
};

/// Which field goes where in a record.
struct Layout {
  /// At the record's end. The 16-bit floats become float32.
  void append(const Field& field, alidade_element_type type);
  void place(const Field& field, const Slot& slot);

  std::vector<Field> fields;
  std::vector<Slot> slots;
  std::int64_t size = 0;
};

/// How the worst of a field's values fits a slot. It stops at the first that is `enough`.
Fit fit_of(const Field& field, std::int64_t count, const Slot& slot, Fit enough = Fit::kRounded);

/// Fills records with the points from `first` on, and leaves alone the bits that no slot has.
void pack(const Output& output, const Layout& layout, std::int64_t first, std::int64_t count,
          char* records);

/// Calls `use(records, count)` for one block of points after another.
template <class Use>
void for_each_block(const Output& output, const Layout& layout, const Use& use) {
  constexpr std::int64_t kBlockBytes = 1 << 18;  // Stays in a core's cache.
  const std::int64_t rows = kBlockBytes / layout.size + 1;
  std::string block;
  for (std::int64_t first = 0; first < output.cloud.count; first += rows) {
    const std::int64_t count = std::min(rows, output.cloud.count - first);
    block.assign(count * layout.size, '\0');
    pack(output, layout, first, count, block.data());
    use(block.data(), count);
  }
}

void write_records(const Output& output, const Layout& layout);

}  // namespace alidade::host::formats::clouds
