// The Point Cloud Library's format, up to version 0.7.
#include <liblzf/lzf.h>

#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/pcd_header.hpp"
#include "host/formats/clouds/rows.hpp"

namespace alidade::host::formats::clouds {
namespace {

using namespace pcd;

/// A colour declared as a float is either the float that has its bits, or its bits as an integer.
/// Such floats are tiny or huge, but for those near 4e6 that early versions of PCL wrote.
void pack_colour(Cloud& cloud, Field& colour) {
  bool whole = true;
  bool early = true;
  for (std::int64_t row = 0; row < cloud.count; ++row) {
    const auto value = get<double>(colour.at(row));
    if (std::isnan(value) || value == 0) continue;
    whole = whole && value > 0 && value < 0x1p32 && value == std::floor(value);
    early = early && value >= 0x1p21 && value < 0x1p23;
  }
  const alidade_element_type type = whole && !early ? ALIDADE_UINT32 : ALIDADE_FLOAT32;
  char* packed = cloud.allocate(4 * cloud.count);
  for (std::int64_t row = 0; row < cloud.count; ++row) {
    put(packed + 4 * row, std::uint32_t{0});
    if (!std::isnan(colour.value(row))) store(type, packed + 4 * row, colour.value(row));
  }
  colour = {colour.name, ALIDADE_UINT32, packed, 4};
}

void read_ascii(Lines& lines, const Header& header, Cloud& cloud) {
  // Some writers give padding its values, and some leave them out.
  const std::int64_t given = std::ssize(words_of(Lines(lines).next_content().value_or("")));
  std::int64_t values = 0;
  for (const Slot& slot : header.slots) values += slot.name == kPadding ? 0 : slot.width;
  check_room_for_rows(lines, cloud.count, values);
  std::vector<Cell> cells;
  std::vector<std::size_t> colours;
  for (Slot slot : header.slots) {
    if (slot.name == kPadding) {
      cells.insert(cells.end(), given == values ? 0 : slot.width,
                   {Cell::Kind::kPadding, 0, nullptr, 0, slot.name});
      continue;
    }
    if (is_real(slot.type) && is_packed_colour(slot.name, slot.type, slot.width)) {
      slot.type = ALIDADE_FLOAT64;
      colours.push_back(cloud.fields.size());
    }
    add_cells(cloud, slot, cells);
  }
  read_all_rows(lines, cells, cloud.count);
  check_end(lines);
  for (const std::size_t colour : colours) pack_colour(cloud, cloud.fields[colour]);
}

/// Two sizes, and then one field after another. PCL leaves padding out.
void read_compressed(const Lines& lines, Header header, Cloud& cloud) {
  constexpr std::int64_t kBestRatio = 88;  // Three bytes of LZF repeat 264 at most.
  InputFile& file = *lines.file;
  file.read_all();
  std::string_view packed = lines.rest();
  constexpr char kNoSizes[8] = {};
  if (cloud.count == 0) packed = {kNoSizes, sizeof kNoSizes};
  if (packed.size() < 8 || get<std::uint32_t>(packed.begin()) > packed.size() - 8) {
    fail_in_cloud(file.path(), "its compressed points are cut off");
  }
  const auto size = get<std::uint32_t>(packed.begin() + 4);
  packed = packed.substr(8, get<std::uint32_t>(packed.begin()));
  const auto matches = [&] {
    return size % header.record_size == 0 && size / header.record_size == cloud.count;
  };
  if (!matches()) {
    for (Slot& slot : header.slots) {
      if (slot.name != kPadding) continue;
      header.record_size -= slot.size();
      slot.width = 0;
    }
  }
  if (!matches() || size > kBestRatio * std::ssize(packed)) {
    fail_in_cloud(file.path(), fmt::format("its header claims {} points of {} bytes, but its {} "
                                           "compressed bytes claim to hold {}; it is damaged",
                                           cloud.count, header.record_size, packed.size(), size));
  }
  char* place = cloud.allocate(size);
  if (size > 0 && lzf_decompress(packed.data(), packed.size(), place, size) != size) {
    fail_in_cloud(file.path(), "its compressed points are damaged");
  }
  for (Slot& slot : header.slots) {
    slot.offset = 0;
    if (slot.name != kPadding) add_fields(cloud, {slot}, place, slot.size());
    place += cloud.count * slot.size();
  }
}

/// Bytes of colour go into PCL's packed field, since its point types know no other. Returns the
/// fields as the header has them.
std::vector<Slot> lay_out(const Output& output, Layout& layout) {
  static constexpr char kOpaque = '\xff';
  const auto channel = [&](int i) {
    const Field* field = output.cloud.find(kChannels[i]);
    return field != nullptr && field->type == ALIDADE_UINT8 ? field : nullptr;
  };
  const bool packed = channel(0) && channel(1) && channel(2) && !output.cloud.find("rgb") &&
                      !output.cloud.find("rgba");
  std::vector<Slot> declared;
  for (const Field& field : output.cloud.fields) {
    if (packed && &field == channel(0)) {
      // As a float, an opaque colour may be NaN, which text would not keep.
      const bool as_float = !channel(3) && output.encoding != Encoding::kAscii;
      declared.push_back(
          {channel(3) ? "rgba" : "rgb", as_float ? ALIDADE_FLOAT32 : ALIDADE_UINT32, layout.size});
      for (const int i : {2, 1, 0, 3}) {
        layout.append(channel(i) ? *channel(i) : Field{"", ALIDADE_UINT8, &kOpaque}, ALIDADE_UINT8);
      }
    } else if (field.name == kPadding || field.name == "#") {
      output.lose_field(field.name, "that name has a meaning in a PCD header");
    } else if (!packed || (&field != channel(1) && &field != channel(2) && &field != channel(3))) {
      layout.append(field, field.type);
      declared.push_back(layout.slots.back());
    }
  }
  if (declared.empty()) refuse("cannot write {}: no field is left", output.path.string());
  return declared;
}

void write_compressed(const Output& output, const Layout& layout,
                      const std::vector<Slot>& declared) {
  constexpr std::int64_t kMostBytes =
      4'000'000'000;  // Both sizes have 32 bits, and LZF may add 4%.
  const std::int64_t count = output.cloud.count;
  if (count > kMostBytes / layout.size) {
    refuse("cannot write {}: compressed PCD holds 4 GB at most; set the option encoding to binary",
           output.path.string());
  }
  Cloud scratch;
  const std::int64_t size = count * layout.size;
  char* planes = scratch.allocate(size + 1);
  planes[size] = 0;  // LZF looks at two bytes even if there is one.
  for (const Slot& slot : declared) {
    Layout plane;
    for (std::size_t i = 0; i < layout.slots.size(); ++i) {
      const std::int64_t offset = layout.slots[i].offset - slot.offset;
      if (offset >= 0 && offset < slot.size()) plane.append(layout.fields[i], layout.slots[i].type);
    }
    if (count > 0) pack(output, plane, 0, count, planes + count * slot.offset);
  }
  const std::int64_t room = size + size / 24 + 16;
  char* packed = scratch.allocate(8 + room);
  const std::uint32_t used = lzf_compress(planes, size, packed + 8, room);
  if (used == 0 && size > 0) fail(ALIDADE_INTERNAL_ERROR, "LZF could not compress the points");
  put(packed, used);
  put(packed + 4, static_cast<std::uint32_t>(size));
  output.file.write({packed, std::size_t{8} + used});
}

}  // namespace

Cloud read_pcd(InputFile& file) {
  Lines lines(file);
  const Entries entries = read_entries(lines);
  Header header = read_fields(entries, lines);
  Cloud cloud;
  read_shape(entries, lines, cloud);
  if (cloud.metadata.encoding == Encoding::kAscii) {
    read_ascii(lines, header, cloud);
  } else if (cloud.metadata.encoding == Encoding::kCompressed) {
    read_compressed(lines, header, cloud);
  } else {
    const std::span body = read_body(file, lines.offset, cloud);
    check_room(file, cloud.count, header.record_size, std::ssize(body));
    std::erase_if(header.slots, [](const Slot& slot) { return slot.name == kPadding; });
    add_fields(cloud, header.slots, body.data(), header.record_size);
  }
  return cloud;
}

void write_pcd(const Output& output) {
  Layout layout;
  const std::vector<Slot> declared = lay_out(output, layout);
  std::string names, sizes, types, counts;
  for (const Slot& slot : declared) {
    names += ' ' + one_word(slot.name);
    sizes += fmt::format(" {}", alidade_element_size(slot.type));
    types += {' ', letter_of(slot.type)};
    counts += fmt::format(" {}", slot.width);
  }
  const std::int64_t count = output.cloud.count;
  const std::int64_t height =
      output.like.width * output.like.height == count ? output.like.height : 1;
  output.file.write(fmt::format(
      "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS{}\nSIZE{}\nTYPE{}\nCOUNT{}\n"
      "WIDTH {}\nHEIGHT {}\nVIEWPOINT {}\nPOINTS {}\nDATA {}\n",
      names, sizes, types, counts, count / height, height, fmt::join(output.like.viewpoint, " "),
      count, kEncodings[static_cast<int>(output.encoding)]));
  if (output.encoding == Encoding::kAscii) {
    write_rows(output, layout, declared);
  } else if (output.encoding == Encoding::kCompressed) {
    write_compressed(output, layout, declared);
  } else {
    write_records(output, layout);
  }
}

}  // namespace alidade::host::formats::clouds
