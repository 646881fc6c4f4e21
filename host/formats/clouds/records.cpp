#include "host/formats/clouds/records.hpp"

#include <algorithm>

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats::clouds {
namespace {

template <class Word>
void copy_words(const char* from, std::int64_t from_stride, char* to, std::int64_t to_stride,
                std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    put(to + i * to_stride, get<Word>(from + i * from_stride));
  }
}

auto copier_for(alidade_element_type type) {
  const std::int64_t size = alidade_element_size(type);
  if (size <= 2) return size == 1 ? copy_words<std::uint8_t> : copy_words<std::uint16_t>;
  return size == 4 ? copy_words<std::uint32_t> : copy_words<std::uint64_t>;
}

void unpack(const Slot& slot, const char* from, std::int64_t stride, std::int64_t count, char* to) {
  if (slot.bits != 0) {
    const int mask = (1 << slot.bits) - 1;
    for (std::int64_t i = 0, shift = slot.shift; i < count; ++i) {
      to[i] = static_cast<char>(get<std::uint8_t>(from + i * stride) >> shift & mask);
    }
  } else if (slot.scale != 0) {
    with_type(slot.type, [=, scale = slot.scale, origin = slot.origin]<class T>(T) {
      for (std::int64_t i = 0; i < count; ++i) {
        put(to + i * sizeof(double),
            static_cast<double>(get<T>(from + i * stride)) * scale + origin);
      }
    });
  } else {
    const std::int64_t size = alidade_element_size(slot.type);
    for (std::int64_t byte = 0; byte < slot.size(); byte += size) {
      copier_for(slot.type)(from + byte, stride, to + byte, slot.size(), count);
    }
  }
}

/// A value is on the grid if it comes back but for the rounding of its own type, or of the sum:
/// 637012.24 and 63701224 × 0.01 may be neighbouring doubles. Scaled slots hold 32 bits at most.
Fit store_scaled(const Slot& slot, alidade_element_type type, double value, char* place) {
  const double steps = std::rint((value - slot.origin) / slot.scale);
  const bool wide = slot.type == ALIDADE_INT32;
  if (!(steps >= (wide ? INT32_MIN : 0) && steps <= (wide ? INT32_MAX : UINT16_MAX))) {
    return Fit::kOutOfRange;
  }
  if (wide) {
    put(place, static_cast<std::int32_t>(steps));
  } else {
    put(place, static_cast<std::uint16_t>(steps));
  }
  const double back = steps * slot.scale + slot.origin;
  const double slack = 0x1p-51 * std::max(std::abs(value), std::abs(slot.origin));
  const bool same = std::abs(back - value) <= slack ||
                    (type == ALIDADE_FLOAT32 && static_cast<float>(back) == value);
  return same ? Fit::kExact : Fit::kRounded;
}

Fit store_in(const Slot& slot, alidade_element_type type, const char* from, char* place) {
  if (slot.scale != 0) {
    const double value =
        type == ALIDADE_FLOAT64 ? get<double>(from) : static_cast<double>(load(type, from));
    return store_scaled(slot, type, value, place);
  }
  if (slot.bits == 0) return store(slot.type, place, load(type, from));
  char byte = *from;
  const Fit fit = type == ALIDADE_UINT8 ? Fit::kExact : store(slot.type, &byte, load(type, from));
  const unsigned value = get<std::uint8_t>(&byte);
  if (value >> slot.bits != 0) return Fit::kOutOfRange;
  *place = static_cast<char>(get<std::uint8_t>(place) | value << slot.shift);
  return fit;
}

bool is_copy(const Field& field, const Slot& slot) {
  return field.type == slot.type && slot.bits == 0 && slot.scale == 0;
}

[[noreturn]] void refuse_value(const Output& output, const Field& field, const Slot& slot,
                               std::int64_t row, const char* from, Fit fit) {
  const std::string value = with_type(field.type, [&]<class T>(T) {
    return fmt::format("{}", static_cast<T>(load(field.type, from)));
  });
  refuse("cannot write {}: {} of point {} is {}, but the {} format holds it {}; {}",
         output.path.string(), quoted_word(field.name), row, value, output.format,
         slot.scale != 0 ? fmt::format("in steps of {}", slot.scale)
                         : fmt::format("as {}", alidade_element_name(slot.type)),
         fit == Fit::kRounded ? "set the option drop to precision to round it"
                              : "remove such points, or write PCD");
}

}  // namespace

std::span<char> read_body(InputFile& file, std::size_t offset, Cloud& cloud) {
  if (file.size() < 0 || offset > file.bytes().size()) file.read_all();
  if (offset > file.bytes().size()) fail_in_cloud(file.path(), "it is cut off before its points");
  const std::size_t size = std::max<std::size_t>(file.size(), offset) - offset;
  const std::span body(cloud.allocate(static_cast<std::int64_t>(size)), size);
  return body.first(file.read_into(body, offset));
}

void check_room(const InputFile& file, std::int64_t count, std::int64_t record_size,
                std::int64_t held, std::string_view what) {
  if (record_size == 0 || count <= held / record_size) return;
  fail_in_cloud(file.path(),
                fmt::format("its header claims {} {}, but the {} bytes that follow hold {} at "
                            "most; it is cut off",
                            count, what, held, held / record_size));
}

void add_fields(Cloud& cloud, const std::vector<Slot>& slots, const char* records,
                std::int64_t record_size) {
  std::vector<std::pair<const Slot*, char*>> copies;
  for (const Slot& slot : slots) {
    const std::int64_t size = alidade_element_size(slot.type);
    const char* first = cloud.count > 0 ? records + slot.offset : records;
    if (slot.bits == 0 && slot.scale == 0 && record_size % size == 0 &&
        reinterpret_cast<std::uintptr_t>(first) % size == 0) {
      cloud.fields.push_back({slot.name, slot.type, first, record_size, slot.width, size});
    } else {
      const alidade_element_type type =
          slot.scale != 0 ? alidade_element_type{ALIDADE_FLOAT64} : slot.type;
      copies.emplace_back(&slot, cloud.add(slot.name, type, slot.width));
    }
  }
  constexpr std::int64_t kBlockRows = 512;  // So that the records are fetched from memory once.
  for (std::int64_t first = 0; first < cloud.count; first += kBlockRows) {
    for (const auto& [slot, to] : copies) {
      unpack(*slot, records + first * record_size + slot->offset, record_size,
             std::min(kBlockRows, cloud.count - first),
             to + first * (slot->scale != 0 ? std::int64_t{sizeof(double)} : slot->size()));
    }
  }
}

void Output::lose_field(std::string_view name, std::string_view cause) const {
  if (drop_fields) return;
  refuse("cannot write {}: {} would be lost, as {}; set the option drop to fields to leave it out",
         path.string(), quoted_word(name), cause);
}

void Output::require_position() const {
  for (const char* axis : kAxes) {
    if (cloud.find(axis) != nullptr) continue;
    refuse("cannot write {}: the {} format needs the field {}, of one column", path.string(),
           format, axis);
  }
}

void Layout::append(const Field& field, alidade_element_type type) {
  if (type == ALIDADE_FLOAT16 || type == ALIDADE_BFLOAT16) type = ALIDADE_FLOAT32;
  place(field, {field.name, type, size, field.width});
}

void Layout::place(const Field& field, const Slot& slot) {
  fields.push_back(field);
  slots.push_back(slot);
  size = std::max(size, slot.offset + slot.size());
}

Fit fit_of(const Field& field, std::int64_t count, const Slot& slot, Fit enough) {
  Fit worst = Fit::kExact;
  if (is_copy(field, slot)) return worst;
  char place[sizeof(double)] = {};
  for (std::int64_t row = 0; row < count && worst < enough; ++row) {
    worst = std::max(worst, store_in(slot, field.type, field.at(row), place));
  }
  return worst;
}

void pack(const Output& output, const Layout& layout, std::int64_t first, std::int64_t count,
          char* records) {
  const Fit allowed = output.drop_precision ? Fit::kRounded : Fit::kExact;
  for (std::size_t i = 0; i < layout.slots.size(); ++i) {
    const Field& field = layout.fields[i];
    const Slot& slot = layout.slots[i];
    for (std::int64_t column = 0; column < slot.width; ++column) {
      char* to = records + slot.offset + column * alidade_element_size(slot.type);
      if (is_copy(field, slot)) {
        copier_for(slot.type)(field.at(first, column), field.stride, to, layout.size, count);
        continue;
      }
      for (std::int64_t row = first; row < first + count; ++row, to += layout.size) {
        const Fit fit = store_in(slot, field.type, field.at(row, column), to);
        if (fit > allowed) refuse_value(output, field, slot, row, field.at(row, column), fit);
      }
    }
  }
}

void write_records(const Output& output, const Layout& layout) {
  for_each_block(output, layout, [&](const char* records, std::int64_t count) {
    output.file.write({records, records + count * layout.size});
  });
}

}  // namespace alidade::host::formats::clouds
