// Stanford's polygon format. The element "vertex" is the cloud; all else is passed over.
#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/rows.hpp"

namespace alidade::host::formats::clouds {
namespace {

/// The names in the specification, by element type. "int8" and the like are their synonyms.
constexpr std::string_view kTypeNames[] = {
    "", "char", "short", "int", "", "uchar", "ushort", "uint", "", "", "", "float", "double"};

struct Property {
  Slot slot;                             ///< Its offset counts no lists.
  alidade_element_type length_type = 0;  ///< Only a list has one.
};

struct Element {
  std::string name;
  std::int64_t count = 0;
  std::vector<Property> properties;
  std::int64_t size = 0;  ///< Without the lists.
  bool has_lists = false;
};

struct Header {
  std::string format;
  std::vector<Element> elements;
  const Element* vertices = nullptr;
};

alidade_element_type type_named(const std::string& word, const Lines& lines) {
  const std::string name = lower_case(word);
  for (alidade_element_type type = ALIDADE_INT8; type <= ALIDADE_FLOAT64; ++type) {
    if (type == ALIDADE_FLOAT16 || type == ALIDADE_BFLOAT16) continue;
    if (name == kTypeNames[type] || name == alidade_element_name(type)) return type;
  }
  lines.fail(fmt::format("{} is no type of PLY", quoted_word(word)));
}

void add_property(Element& element, const std::vector<std::string>& words, const Lines& lines) {
  const bool list = words.size() > 1 && lower_case(words[1]) == "list";
  const std::size_t type = list ? 3 : 1;
  if (words.size() < type + 2) lines.fail("a property needs a type and a name");
  if (std::ssize(element.properties) == kMostValues) {
    lines.fail(fmt::format("an element has more than {} properties", kMostValues));
  }
  Property property{{words[type + 1], type_named(words[type], lines), element.size}};
  for (std::size_t i = type + 2; i < words.size(); ++i) property.slot.name += ' ' + words[i];
  if (list) property.length_type = type_named(words[2], lines);
  if (is_real(property.length_type)) lines.fail("a list's length must be an integer");
  element.has_lists = element.has_lists || list;
  element.size += list ? 0 : property.slot.size();
  element.properties.push_back(property);
}

Header read_header(Lines& lines) {
  if (lower_case(trimmed(lines.next().value_or(""))) != "ply") {
    lines.fail("a PLY file begins with the line \"ply\", and this does not");
  }
  Header header;
  while (true) {
    const auto line = lines.next_content();
    if (!line) lines.fail("the file ends before end_header; it is cut off");
    const std::vector<std::string> words = words_of(*line);
    const std::string keyword = lower_case(words[0]);
    if (keyword == "end_header") break;
    if (keyword == "format" && words.size() > 1) {
      header.format = lower_case(words[1]);
    } else if (keyword == "element" && words.size() == 3) {
      header.elements.push_back({lower_case(words[1]), lines.count_in(words[2], "its size"), {}});
    } else if (keyword == "property" && !header.elements.empty()) {
      add_property(header.elements.back(), words, lines);
    } else if (keyword != "comment" && keyword != "obj_info") {
      lines.fail(fmt::format("{} has no place in a PLY header", quoted_word(*line)));
    }
  }
  if (header.format != "ascii" && header.format != "binary_little_endian" &&
      header.format != "binary_big_endian") {
    lines.fail("the header's format must be ascii, binary_little_endian or binary_big_endian");
  }
  const auto vertices = std::ranges::find(header.elements, "vertex", &Element::name);
  if (std::ranges::count(header.elements, "vertex", &Element::name) != 1 || vertices->size == 0) {
    lines.fail("the header must have one element \"vertex\", with a property that is no list");
  }
  header.vertices = &*vertices;
  return header;
}

void read_ascii(Lines& lines, const Header& header, Cloud& cloud) {
  for (const Element& element : header.elements) {
    if (&element != header.vertices) {
      for (std::int64_t i = 0; i < element.count && !element.properties.empty(); ++i) {
        if (lines.next_content()) continue;
        lines.fail(fmt::format("the file ends after {} of its {} of {}; it is cut off", i,
                               element.count, quoted_word(element.name)));
      }
      continue;
    }
    check_room_for_rows(lines, cloud.count, std::ssize(element.properties));
    std::vector<Cell> cells;
    for (const auto& [slot, length_type] : element.properties) {
      if (length_type == 0) {
        add_cells(cloud, slot, cells);
      } else {
        cells.push_back({Cell::Kind::kList, 0, nullptr, 0, slot.name});
      }
    }
    read_all_rows(lines, cells, cloud.count);
  }
  check_end(lines);
}

/// Returns the bytes that an element takes. Its records are closed up over their lists.
std::int64_t pass_element(const InputFile& file, const Element& element, bool big_endian,
                          std::span<char> body) {
  const std::string what = fmt::format("of {}", quoted_word(element.name));
  check_room(file, element.count, element.size, std::ssize(body), what);
  if (!element.has_lists) return element.count * element.size;
  std::span<char> rest = body;
  char* kept = body.data();
  const auto take = [&](Exact bytes) {
    if (bytes < 0 || bytes > rest.size()) {
      fail_in_cloud(file.path(), fmt::format("a list {} runs past the file's end; it is cut off or "
                                             "damaged",
                                             what));
    }
    return std::exchange(rest, rest.subspan(static_cast<std::int64_t>(bytes))).data();
  };
  for (std::int64_t i = 0; i < element.count; ++i) {
    for (const auto& [slot, length_type] : element.properties) {
      const std::int64_t size = length_type == 0 ? slot.size() : alidade_element_size(length_type);
      char* value = take(size);
      if (length_type == 0) {
        std::memmove(std::exchange(kept, kept + size), value, size);
      } else {
        if (big_endian) std::reverse(value, value + size);
        take(load(length_type, value) * slot.size());
      }
    }
  }
  return rest.data() - body.data();
}

void swap_bytes(const std::vector<Slot>& slots, const Element& element, char* record) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(slots.size());
  for (const Slot& slot : slots) sizes.push_back(slot.size());
  for (std::int64_t i = 0; i < element.count; ++i) {
    for (const std::int64_t size : sizes) {
      if (size == 2) put(record, __builtin_bswap16(get<std::uint16_t>(record)));
      if (size == 4) put(record, __builtin_bswap32(get<std::uint32_t>(record)));
      if (size == 8) put(record, __builtin_bswap64(get<std::uint64_t>(record)));
      record += size;
    }
  }
}

void read_binary(const Lines& lines, const Header& header, Cloud& cloud) {
  const bool big_endian = header.format == "binary_big_endian";
  std::span<char> body = read_body(*lines.file, lines.offset, cloud);
  for (const Element& element : header.elements) {
    char* records = body.data();
    body = body.subspan(pass_element(*lines.file, element, big_endian, body));
    if (&element != header.vertices) continue;
    std::vector<Slot> slots;
    for (const auto& [slot, length_type] : element.properties) {
      if (length_type == 0) slots.push_back(slot);
    }
    if (big_endian) swap_bytes(slots, element, records);
    add_fields(cloud, slots, records, element.size);
  }
  if (!std::ranges::all_of(body, [](char c) { return c == 0 || is_space(c); })) {
    fail_in_cloud(lines.file->path(),
                  fmt::format("{} bytes follow all that its header announces; the header is "
                              "wrong, or the file was copied as text",
                              body.size()));
  }
}

/// PLY has no integers of 64 bits.
alidade_element_type type_for(const Field& column, std::int64_t count) {
  if (column.type != ALIDADE_INT64 && column.type != ALIDADE_UINT64) return column.type;
  for (const alidade_element_type type : {ALIDADE_INT32, ALIDADE_UINT32}) {
    if (fit_of(column, count, {"", type}) == Fit::kExact) return type;
  }
  return ALIDADE_FLOAT64;
}

}  // namespace

Cloud read_ply(InputFile& file) {
  Lines lines(file);
  const Header header = read_header(lines);
  Cloud cloud;
  cloud.count = header.vertices->count;
  for (const Element& element : header.elements) {
    if (&element != header.vertices && element.count > 0) cloud.metadata.pass_over(element.name);
  }
  for (const auto& [slot, length_type] : header.vertices->properties) {
    if (length_type != 0) cloud.metadata.pass_over(slot.name);
  }
  if (header.format == "ascii") {
    cloud.metadata.encoding = Encoding::kAscii;
    read_ascii(lines, header, cloud);
  } else {
    read_binary(lines, header, cloud);
  }
  return cloud;
}

void write_ply(const Output& output) {
  const bool ascii = output.encoding == Encoding::kAscii;
  std::string header = fmt::format("ply\nformat {} 1.0\nelement vertex {}\n",
                                   ascii ? "ascii" : "binary_little_endian", output.cloud.count);
  Layout layout;
  for (const Field& column : columns_of(output.cloud)) {
    layout.append(column, type_for(column, output.cloud.count));
    std::string name = one_word(column.name);
    // Viewers know normals only as nx, ny and nz.
    if (name.starts_with("normal_") && meaning_of(name) == name &&
        output.cloud.find(std::string{'n', name.back()}) == nullptr) {
      name = {'n', name.back()};
    }
    header += fmt::format("property {} {}\n", kTypeNames[layout.slots.back().type], name);
  }
  output.file.write(header + "end_header\n");
  if (ascii) {
    write_rows(output, layout, layout.slots);
  } else {
    write_records(output, layout);
  }
}

}  // namespace alidade::host::formats::clouds
