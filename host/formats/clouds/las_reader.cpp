#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/las_layout.hpp"

namespace alidade::host::formats::clouds {
namespace {

using namespace las;

/// Padded to the longest version's length with zeros, so that what a version lacks reads as 0.
std::string read_header(const InputFile& file) {
  const std::string_view bytes = file.bytes();
  if (!bytes.starts_with("LASF")) {
    fail_in_cloud(file.path(), "a LAS file begins with \"LASF\", and this does not");
  }
  if (bytes.size() < kWaveforms) fail_in_cloud(file.path(), "it is cut off inside its header");
  const int major = get<std::uint8_t>(&bytes[kMajor]);
  const int minor = get<std::uint8_t>(&bytes[kMinor]);
  if (major != 1 || minor > 4) {
    fail_in_cloud(file.path(), fmt::format("it is LAS {}.{}; 1.0 to 1.4 are read", major, minor));
  }
  const int format = get<std::uint8_t>(&bytes[kFormat]);
  if (format >= 64) {
    fail_in_cloud(file.path(), "it is compressed LAZ; unpack it to LAS, for example with laszip");
  }
  if (format > kLastFormat) {
    fail_in_cloud(file.path(), fmt::format("its point format is {}; LAS has 0 to 10", format));
  }
  const std::size_t size = get<std::uint16_t>(&bytes[kHeaderSize]);
  if (std::cmp_less(size, minor == 4 ? kFullHeader : kWaveforms) || size > bytes.size() ||
      size > get<std::uint32_t>(&bytes[kPoints])) {
    fail_in_cloud(file.path(), fmt::format("its header's size, {}, does not fit its version or "
                                           "the file; it is damaged",
                                           size));
  }
  const std::size_t known = minor == 4 ? kFullHeader : minor == 3 ? kLateRecords : kWaveforms;
  std::string header(bytes.substr(0, std::min(size, known)));
  header.resize(kFullHeader);
  return header;
}

void read_records(const InputFile& file, std::string_view bytes, std::uint32_t count,
                  std::size_t head, Metadata& metadata) {
  const auto require = [&](bool room) {
    if (!room) fail_in_cloud(file.path(), "a variable-length record is cut off or damaged");
  };
  for (; count > 0; --count) {
    require(bytes.size() >= head);
    const std::uint64_t size = head == kRecordHead ? get<std::uint16_t>(&bytes[kLength])
                                                   : get<std::uint64_t>(&bytes[kLength]);
    require(size <= bytes.size() - head);
    LasRecord record{text_at(&bytes[kUser], kUserSize),
                     text_at(&bytes[head - kTextSize], kTextSize), "",
                     get<std::uint16_t>(&bytes[kNumber])};
    const bool waveforms = record.user == "LASF_Spec" && record.number == UINT16_MAX;
    if (waveforms) {
      metadata.pass_over("waveforms");
    } else {
      record.data = bytes.substr(head, size);
      metadata.las_records.push_back(std::move(record));
    }
    bytes.remove_prefix(head + size);
  }
}

/// Types above 10 are pairs and triples, and type 0 is as many plain bytes as its options say.
void add_extra_field(const InputFile& file, const char* entry, std::vector<Slot>& slots) {
  const int type = get<std::uint8_t>(entry + kExtraType);
  const int options = get<std::uint8_t>(entry + kExtraOptions);
  std::string name = text_at(entry + kExtraName, kTextSize);
  if (name.empty()) name = fmt::format("extra_{}", end_of(slots));
  if (type > 30)
    fail_in_cloud(file.path(), fmt::format("its extra bytes have the unknown type {}", type));
  if (type == 0) {
    if (options > 0) slots.push_back({name, ALIDADE_UINT8, end_of(slots), options});
    return;
  }
  for (std::int64_t i = 0, width = (type + 9) / 10; i < width; ++i) {
    Slot slot{width == 1 ? name : fmt::format("{}[{}]", name, i), kExtraTypes[(type - 1) % 10],
              end_of(slots)};
    if ((options & kOffsetBit) != 0) {
      slot.scale = 1;
      slot.origin = get<double>(entry + kExtraOffset + 8 * i);
    }
    if ((options & kScaleBit) != 0) slot.scale = get<double>(entry + kExtraScale + 8 * i);
    slots.push_back(slot);
  }
}

std::vector<Slot> all_slots(const InputFile& file, const Metadata& metadata, std::int64_t size) {
  std::vector<Slot> slots = slots_of(metadata.las_point_format, metadata);
  const auto standard = std::ssize(slots);
  const auto extra = std::ranges::find_if(metadata.las_records, describes_extra_bytes);
  // Some programs drop the extra bytes and keep their description.
  if (extra != metadata.las_records.end() && size > end_of(slots)) {
    for (std::size_t i = 0; i + kExtraSize <= extra->data.size(); i += kExtraSize) {
      add_extra_field(file, &extra->data[i], slots);
    }
  }
  if (end_of(slots) > size) {
    fail_in_cloud(file.path(), fmt::format("its points have {} bytes, but their fields need {}",
                                           size, end_of(slots)));
  }
  if (end_of(slots) < size) {
    slots.push_back({"extra_bytes", ALIDADE_UINT8, end_of(slots), size - end_of(slots)});
  }
  for (Slot& slot : std::span(slots).subspan(standard)) {
    if (std::ranges::count(std::span(slots).first(standard), slot.name, &Slot::name) > 0) {
      slot.name = fmt::format("extra_{}", slot.name);
    }
  }
  return slots;
}

/// Puts extra bytes in the place of the standard field that the writer left at zero for them.
void restore_exact_fields(Cloud& cloud) {
  for (Field& field : cloud.fields) {
    if (!field.name.starts_with(kExactPrefix)) continue;
    const std::string name = field.name.substr(kExactPrefix.size());
    const auto standard = std::ranges::find(cloud.fields, name, &Field::name);
    const std::vector<Slot> slots = slots_of(cloud.metadata.las_point_format, cloud.metadata);
    bool unused = std::ranges::count(slots, name, &Slot::name) > 0;
    for (std::int64_t row = 0; row < cloud.count && unused; ++row)
      unused = standard->value(row) == 0;
    if (!unused) continue;
    *standard = std::exchange(field, {});
    standard->name = name;
  }
  std::erase_if(cloud.fields, [](const Field& field) { return field.type == 0; });
}

}  // namespace

Cloud read_las(InputFile& file) {
  Cloud cloud;
  Metadata& metadata = cloud.metadata;
  metadata.las_header = read_header(file);
  const char* header = metadata.las_header.data();
  metadata.las_point_format = get<std::uint8_t>(header + kFormat);
  metadata.las_scale = get<std::array<double, 3>>(header + kScale);
  metadata.las_offset = get<std::array<double, 3>>(header + kOffset);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::isnormal(metadata.las_scale[axis]) && std::isfinite(metadata.las_offset[axis]))
      continue;
    fail_in_cloud(file.path(),
                  fmt::format("the scale {} and the offset {} of {} give no positions",
                              metadata.las_scale[axis], metadata.las_offset[axis], kAxes[axis]));
  }

  const std::size_t start = get<std::uint32_t>(header + kPoints);
  const std::size_t header_size = get<std::uint16_t>(header + kHeaderSize);
  std::span body = read_body(file, start, cloud);
  read_records(file, file.bytes().substr(header_size, start - header_size),
               get<std::uint32_t>(header + kRecordCount), kRecordHead, metadata);
  if (const auto count = get<std::uint32_t>(header + kLateRecordCount); count > 0) {
    const std::size_t late =
        std::min(get<std::uint64_t>(header + kLateRecords) - start, body.size());
    read_records(file, {body.data() + late, body.size() - late}, count, kLateRecordHead, metadata);
    body = body.first(late);
  }

  const std::int64_t size = get<std::uint16_t>(header + kPointSize);
  const std::vector<Slot> slots = all_slots(file, metadata, size);
  const auto old_count = get<std::uint32_t>(header + kOldCount);
  const auto count = std::min<std::uint64_t>(get<std::uint64_t>(header + kCount), INT64_MAX);
  cloud.count = count != 0 ? static_cast<std::int64_t>(count) : old_count;
  check_room(file, cloud.count, size, std::ssize(body));
  if (cloud.count == 0 && std::ssize(body) >= size) {
    fail_in_cloud(file.path(), "its header claims no points, but some follow; it was not finished");
  }
  add_fields(cloud, slots, body.data(), size);
  restore_exact_fields(cloud);
  return cloud;
}

}  // namespace alidade::host::formats::clouds
