#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/las_layout.hpp"

namespace alidade::host::formats::clouds {
namespace {

using namespace las;

struct Axis {
  Slot slot;
  double least = 0, most = 0;
};

/// The grid of `like` if it serves, and else the coarsest of 1 mm and its tenths that does. Where
/// none is exact, it is the finest that spans the points.
Axis choose_axis(const Output& output, int index) {
  constexpr double kScales[] = {1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-2, 1e-1, 1};
  const Field& field = *output.cloud.find(kAxes[index]);
  const std::int64_t count = output.cloud.count;
  Axis axis{slots_of(0, output.like)[index]};
  for (std::int64_t row = 0; row < count; ++row) {
    const auto value = static_cast<double>(field.value(row));
    if (!std::isfinite(value)) {
      refuse("cannot write {}: {} of point {} is {}, which LAS cannot hold; remove such points",
             output.path.string(), field.name, row, value);
    }
    axis.least = row == 0 ? value : std::min(axis.least, value);
    axis.most = row == 0 ? value : std::max(axis.most, value);
  }
  const auto spans = [&](const Slot& slot) {
    const Field ends{"", ALIDADE_FLOAT64, reinterpret_cast<const char*>(&axis.least),
                     sizeof(double)};
    return slot.scale != 0 && fit_of(ends, 2, slot, Fit::kOutOfRange) != Fit::kOutOfRange;
  };
  const auto exact = [&](const Slot& slot) { return fit_of(field, count, slot) == Fit::kExact; };
  if (spans(axis.slot) && (output.drop_precision || exact(axis.slot))) return axis;

  Slot slot = axis.slot;
  slot.origin = std::rint(axis.least / 2 + axis.most / 2) + 0.0;
  Slot finest = slot;
  finest.scale = 1;
  for (const double scale : kScales) {
    slot.scale = scale;
    if (!spans(slot)) continue;
    if (exact(slot)) return {slot, axis.least, axis.most};
    finest.scale = std::min(finest.scale, scale);
  }
  if (!spans(axis.slot)) axis.slot = finest;
  return axis;
}

/// The standard slot for a column, or null. LAS spreads every colour over 16 bits.
Slot* slot_for(const Field& column, std::vector<Slot>& slots) {
  const auto slot = std::ranges::find(slots, plain_name(column.name),
                                      [](const Slot& one) { return plain_name(one.name); });
  if (slot == slots.end() || slot->name.empty()) return nullptr;
  if (std::ranges::count(kChannels, slot->name) > 0) {
    if (column.type == ALIDADE_UINT8) slot->scale = 1.0 / 257;
    if (is_real(column.type)) slot->scale = 1.0 / UINT16_MAX;
  }
  return &*slot;
}

/// Of the formats with a place for most of the columns: that of `like`, or else the first.
int choose_format(const Output& output, const std::vector<Field>& columns) {
  const int liked = output.like.las_point_format;
  int best = 0;
  int best_score = -1;
  for (int format = 0; format <= kLastFormat; ++format) {
    // The new formats may not have the old ones' GeoTIFF keys.
    if (liked >= 0 && (format >= kFirstNewFormat) != (liked >= kFirstNewFormat)) continue;
    std::vector<Slot> slots = slots_of(format, output.like);
    int score = format == liked ? 1 : 0;
    for (const Field& column : columns) {
      const Slot* slot = slot_for(column, slots);
      if (slot == nullptr) continue;
      const bool may_overflow = liked < 0 && slot->bits > 2;
      if (!may_overflow || fit_of(column, output.cloud.count, *slot) == Fit::kExact) score += 2;
    }
    if (score > best_score) std::tie(best, best_score) = std::pair(format, score);
  }
  return best;
}

/// Keeps what `like` said of the same field, such as the value that stands for no data.
std::string describe_extra(const Slot& slot, const std::string& name, const Metadata& like) {
  std::string entry(kExtraSize, '\0');
  entry[kExtraType] =
      static_cast<char>(std::ranges::find(kExtraTypes, slot.type) - kExtraTypes.begin() + 1);
  name.copy(&entry[kExtraName], kTextSize);
  const auto old = std::ranges::find_if(like.las_records, describes_extra_bytes);
  for (std::size_t i = 0; old != like.las_records.end() && i + kExtraSize <= old->data.size();
       i += kExtraSize) {
    const char* before = &old->data[i];
    if (text_at(before + kExtraName, kTextSize) == name &&
        before[kExtraType] == entry[kExtraType] &&
        (before[kExtraOptions] & (kScaleBit | kOffsetBit)) == 0) {
      entry.assign(before, kExtraSize);
      entry[kExtraOptions] &= ~kBoundsBits;
    }
  }
  return entry;
}

/// Returns the description of the extra bytes.
std::string lay_out(const Output& output, const std::vector<Field>& columns,
                    std::vector<Slot> slots, Layout& layout) {
  std::string extra;
  layout.size = end_of(slots);
  for (const Field& column : columns) {
    std::string name = column.name;
    Slot* slot = slot_for(column, slots);
    // A field that has the slot's very name comes before another spelling.
    if (slot != nullptr && (slot->name == name || output.cloud.find(slot->name) == nullptr)) {
      const bool position = slot - slots.data() < 3;
      const Fit allowed = output.drop_precision && slot->scale != 0 ? Fit::kRounded : Fit::kExact;
      if (position || fit_of(column, output.cloud.count, *slot, Fit::kOutOfRange) <= allowed) {
        layout.place(column, *slot);
        slot->name.clear();
        continue;
      }
      name = std::string(kExactPrefix) + std::exchange(slot->name, "");
    }
    if (name.size() > kTextSize) {
      output.lose_field(column.name, "a name in LAS has 32 bytes at most");
    } else if (extra.size() + kExtraSize > UINT16_MAX) {
      output.lose_field(column.name, "LAS holds 341 extra values at most");
    } else {
      layout.append(column, column.type);
      extra += describe_extra(layout.slots.back(), name, output.like);
    }
  }
  return extra;
}

struct Records {
  std::string bytes;
  std::uint32_t count = 0;
};

/// Those before the points, and those too long to be there.
std::array<Records, 2> gather_records(const Metadata& like, const std::string& extra) {
  std::array<Records, 2> all;
  const auto add = [&](const LasRecord& record) {
    const bool late = record.data.size() > UINT16_MAX;
    std::string head(late ? kLateRecordHead : kRecordHead, '\0');
    record.user.copy(&head[kUser], kUserSize);
    put(&head[kNumber], record.number);
    put(&head[kLength], std::uint64_t{record.data.size()});
    record.description.copy(&head[head.size() - kTextSize], kTextSize);
    all[late ? 1 : 0].bytes += head + record.data;
    ++all[late ? 1 : 0].count;
  };
  for (const LasRecord& record : like.las_records) {
    // These describe the old file's bytes, not the survey.
    const bool stale = describes_extra_bytes(record) || record.user == "laszip encoded" ||
                       record.user == "copc" || (record.user == "LAStools" && record.number == 30);
    if (!stale) add(record);
  }
  if (!extra.empty()) add({"LASF_Spec", "Extra bytes", extra, 4});
  return all;
}

void put_counts(const Output& output, const Layout& layout, int format, std::string& header) {
  const std::int64_t count = output.cloud.count;
  std::array<std::uint64_t, 16> returns{};
  const auto slot = std::ranges::find(layout.slots, "return_number", &Slot::name);
  if (slot != layout.slots.end() && slot->bits != 0) {
    const Field& field = layout.fields[slot - layout.slots.begin()];
    // They fit the slot, so an integer's first byte is all of it.
    for (std::int64_t row = 0; row < count; ++row) {
      ++returns[is_real(field.type) ? static_cast<int>(field.value(row)) : *field.at(row)];
    }
  }
  put(&header[kCount], count);
  std::memcpy(&header[kReturns], &returns[1], kFullHeader - kReturns);
  if (format >= kFirstNewFormat || !std::in_range<std::uint32_t>(count)) return;
  put(&header[kOldCount], static_cast<std::uint32_t>(count));
  for (int i = 0; i < 5; ++i)
    put(&header[kOldReturns + 4 * i], static_cast<std::uint32_t>(returns[i + 1]));
}

}  // namespace

void write_las(const Output& output) {
  output.require_position();
  // The date is that of `like` or none, so that the same cloud gives the same bytes.
  std::string header = output.like.las_header.substr(0, kHeaderSize);
  header.resize(kFullHeader);
  header.replace(0, 4, "LASF");
  std::fill_n(&header[kSoftware], kTextSize, '\0');
  header.replace(kSoftware, 7, "Alidade");

  Metadata grid;
  for (int i = 0; i < 3; ++i) {
    const auto [slot, least, most] = choose_axis(output, i);
    put(&header[kScale + 8 * i], grid.las_scale[i] = slot.scale);
    put(&header[kOffset + 8 * i], grid.las_offset[i] = slot.origin);
    for (int place = kBounds + 16 * i; const double bound : {most, least}) {
      put(&header[place], std::rint((bound - slot.origin) / slot.scale) * slot.scale + slot.origin);
      place += sizeof bound;
    }
  }
  const std::vector<Field> columns = columns_of(output.cloud);
  const int format = choose_format(output, columns);
  Layout layout;
  const std::string extra = lay_out(output, columns, slots_of(format, grid), layout);
  const auto [early, late] = gather_records(output.like, extra);

  if ((header[kEncodingBits] & kInnerWaveformsBit) != 0 && output.cloud.find("wavepacket_offset")) {
    output.lose_field("waveforms", "only their places were read");
  }
  header[kEncodingBits] &= ~kInnerWaveformsBit;
  if (format >= kFirstNewFormat && output.like.las_point_format < 0)
    header[kEncodingBits] |= kWellKnownTextBit;
  // Far more programs read 1.2.
  const bool simple = format <= 3 && extra.empty() && late.count == 0 && header[kMinor] <= 2 &&
                      std::in_range<std::uint32_t>(output.cloud.count);
  const std::uint16_t size = simple ? kWaveforms : kFullHeader;
  const std::uint64_t start = size + early.bytes.size();
  header[kMajor] = 1;
  header[kMinor] = simple ? 2 : 4;
  header[kFormat] = static_cast<char>(format);
  put(&header[kHeaderSize], size);
  put(&header[kPoints], static_cast<std::uint32_t>(start));
  put(&header[kRecordCount], early.count);
  put(&header[kPointSize], static_cast<std::uint16_t>(layout.size));
  put(&header[kLateRecords], late.count == 0 ? 0 : start + output.cloud.count * layout.size);
  put(&header[kLateRecordCount], late.count);
  put_counts(output, layout, format, header);

  output.file.write(header.substr(0, size) + early.bytes);
  write_records(output, layout);
  output.file.write(late.bytes);
}

}  // namespace alidade::host::formats::clouds
