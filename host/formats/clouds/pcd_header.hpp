// The lines of a PCD file up to DATA. Most may be left out, as PCL's reader allows.
#pragma once

#include <map>

#include "host/formats/clouds/lines.hpp"
#include "host/formats/clouds/records.hpp"

namespace alidade::host::formats::clouds::pcd {

constexpr std::string_view kPadding = "_";
constexpr const char* kEncodings[] = {"", "ascii", "binary", "binary_compressed"};

inline char letter_of(alidade_element_type type) {
  if (is_real(type)) return 'F';
  return type < ALIDADE_UINT8 ? 'I' : 'U';
}

struct Header {
  std::vector<Slot> slots;
  std::int64_t values = 0, record_size = 0;
};

/// The words after a keyword, and where they were.
struct Entry {
  Lines place;
  std::vector<std::string> words;
};
using Entries = std::map<std::string, Entry, std::less<>>;

inline Entries read_entries(Lines& lines) {
  const auto keywords =
      words_of("version fields size type count width height viewpoint points data");
  Entries entries;
  while (!entries.contains("data")) {
    const auto line = lines.next_content();
    if (!line) lines.fail("the file ends before its header's DATA line; it is cut off");
    std::vector<std::string> words = words_of(line->substr(0, line->find(" # ")));
    std::string keyword = lower_case(words[0]);
    if (keyword == "columns") keyword = "fields";
    if (std::ranges::count(keywords, keyword) == 0) {
      lines.fail(fmt::format("{} is no keyword of a PCD header", quoted_word(words[0])));
    }
    words.erase(words.begin());
    if (!entries.emplace(keyword, Entry{lines, words}).second) {
      lines.fail(fmt::format("the header has a second {} line", keyword));
    }
  }
  return entries;
}

/// Word `index` of an entry that must have `size` of them, or `absent`.
inline std::string word_of(const Entries& entries, std::string_view keyword, std::size_t index,
                           std::size_t size, const char* absent) {
  const auto found = entries.find(keyword);
  if (found == entries.end()) return absent;
  const auto& [place, words] = found->second;
  if (words.size() != size) {
    place.fail(fmt::format("{} has {} values, but needs {}", keyword, words.size(), size));
  }
  return lower_case(words[index]);
}

/// -1 if it is absent.
inline std::int64_t count_of(const Entries& entries, const char* keyword, std::size_t index = 0,
                             std::size_t size = 1) {
  const std::string word = word_of(entries, keyword, index, size, "");
  return word.empty() ? -1 : entries.at(keyword).place.count_in(word, keyword);
}

inline Header read_fields(const Entries& entries, const Lines& lines) {
  if (!entries.contains("fields")) lines.fail("the header has no FIELDS line");
  const auto& [place, names] = entries.at("fields");
  Header header;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string size = word_of(entries, "size", i, names.size(), "4");
    const std::string letter = word_of(entries, "type", i, names.size(), "f");
    const std::int64_t width = count_of(entries, "count", i, names.size());
    Slot slot{names[i], 0, header.record_size, width < 0 ? 1 : width};
    for (alidade_element_type type = ALIDADE_INT8; type <= ALIDADE_FLOAT64; ++type) {
      if (type != ALIDADE_FLOAT16 && type != ALIDADE_BFLOAT16 &&
          letter == lower_case(std::string(1, letter_of(type))) &&
          size == std::to_string(alidade_element_size(type))) {
        slot.type = type;
      }
    }
    if (slot.type == 0) {
      place.fail(fmt::format("{} has the type {} and the size {}, which PCD does not have",
                             quoted_word(slot.name), quoted_word(letter), quoted_word(size)));
    }
    if (slot.width > kMostValues - header.values) {
      place.fail(fmt::format("a point has more than {} values", kMostValues));
    }
    header.values += slot.width;
    header.record_size += slot.size();
    if (slot.width > 0) header.slots.push_back(slot);
  }
  if (std::ranges::count(header.slots, kPadding, &Slot::name) == std::ssize(header.slots)) {
    place.fail("the header names no fields");
  }
  return header;
}

inline void read_shape(const Entries& entries, const Lines& lines, Cloud& cloud) {
  Metadata& metadata = cloud.metadata;
  const std::int64_t points = count_of(entries, "points");
  const std::int64_t width = count_of(entries, "width");
  const std::int64_t height = count_of(entries, "height");
  if (points < 0 && width < 0) lines.fail("the header has neither POINTS nor WIDTH");
  metadata.height = std::max<std::int64_t>(height, 1);
  metadata.width = width > 0 || points < 0 ? width : points / metadata.height;
  if (__builtin_mul_overflow(metadata.width, metadata.height, &cloud.count) ||
      (points >= 0 && points != cloud.count)) {
    lines.fail(fmt::format("WIDTH {} times HEIGHT {} is not the number of POINTS", metadata.width,
                           metadata.height));
  }
  for (std::size_t i = 0; entries.contains("viewpoint") && i < metadata.viewpoint.size(); ++i) {
    const auto value = parse_number<double>(word_of(entries, "viewpoint", i, 7, ""));
    if (!value) entries.at("viewpoint").place.fail("VIEWPOINT needs seven numbers");
    metadata.viewpoint[i] = *value;
  }
  const std::string data = word_of(entries, "data", 0, 1, "");
  const auto* encoding = std::ranges::find(kEncodings, data);
  if (encoding == std::end(kEncodings)) {
    lines.fail(
        fmt::format("DATA is {}, not ascii, binary or binary_compressed", quoted_word(data)));
  }
  metadata.encoding = static_cast<Encoding>(encoding - kEncodings);
}

}  // namespace alidade::host::formats::clouds::pcd
