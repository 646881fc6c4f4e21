#include "host/formats/clouds/cloud.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "host/formats/huge_pages.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats::clouds {
namespace {

/// Each name, and then the plain names that other programs give it.
constexpr std::string_view kSynonyms[] = {"x x easting",
                                          "y y northing",
                                          "z z elevation",
                                          "normal_x normalx nx",
                                          "normal_y normaly ny",
                                          "normal_z normalz nz",
                                          "red red r diffusered",
                                          "green green g diffusegreen",
                                          "blue blue b diffuseblue",
                                          "alpha alpha diffusealpha",
                                          "label label scalarlabel",
                                          "intensity intensity scalarintensity"};

void rename_fields(Cloud& cloud) {
  std::set<std::string, std::less<>> taken;
  for (Field& field : cloud.fields) {
    std::ranges::replace_if(field.name, [](unsigned char c) { return c < ' ' || c == 127; }, '_');
    taken.insert(field.name);
  }
  // Alone, r may be a range and b anything.
  const auto means = [&](std::string_view name) {
    return std::ranges::any_of(taken, [&](const auto& given) { return meaning_of(given) == name; });
  };
  const bool coloured = means("red") && means("green") && means("blue");
  // "Z" has a better claim than "Elevation", so it goes first.
  for (const bool synonyms : {false, true}) {
    for (Field& field : cloud.fields) {
      const std::string_view meaning = meaning_of(field.name);
      if (meaning.empty() || field.width != 1) continue;
      if (!synonyms && lower_case(field.name) != meaning) continue;
      if (field.name.size() == 1 && meaning.size() > 1 && !coloured) continue;
      if (taken.emplace(meaning).second) field.name = meaning;
    }
  }
}

/// One new field of the given columns, whose values the type must hold.
Field copy_of(Cloud& cloud, std::span<const Field> columns, alidade_element_type type) {
  const std::int64_t size = alidade_element_size(type);
  const std::int64_t width = std::ssize(columns);
  char* place = cloud.allocate(cloud.count * width * size);
  Field copy{columns[0].name, type, place, width * size, width, size};
  for (std::int64_t row = 0; row < cloud.count; ++row) {
    for (const Field& column : columns) {
      if (column.type == type) {
        std::memcpy(place, column.at(row), size);
      } else {
        store(type, place, column.value(row));
      }
      place += size;
    }
  }
  return copy;
}

void join_columns(Cloud& cloud) {
  const std::vector<Field> all = std::exchange(cloud.fields, {});
  for (std::size_t first = 0, width = 1; first < all.size(); first += width, width = 1) {
    const Field& field = all[first];
    const bool opens = field.name.size() > 3 && field.name.ends_with("[0]") && field.width == 1;
    const std::string stem = opens ? field.name.substr(0, field.name.size() - 3) : field.name;
    while (opens && first + width < all.size() && all[first + width].type == field.type &&
           all[first + width].width == 1 &&
           all[first + width].name == fmt::format("{}[{}]", stem, width)) {
      ++width;
    }
    cloud.fields.push_back(width == 1 ? field : copy_of(cloud, {&field, width}, field.type));
    if (width > 1) cloud.fields.back().name = stem;
  }
}

/// The fields of one column that have these names.
std::vector<Field*> group_of(Cloud& cloud, std::span<const char* const> names) {
  std::vector<Field*> group;
  for (Field& field : cloud.fields) {
    if (field.width == 1 && std::ranges::count(names, field.name) > 0) group.push_back(&field);
  }
  return group;
}

void convert(Cloud& cloud, const std::vector<Field*>& group, alidade_element_type type) {
  for (Field* field : group) {
    if (field->type != type) *field = copy_of(cloud, {field, 1}, type);
  }
}

/// Text has no types, and some programs save channels from 0 to 255 as int or float.
void narrow_colour(Cloud& cloud) {
  const std::vector<Field*> channels = group_of(cloud, kChannels);
  Exact most = 0;
  bool real = false;
  for (const Field* channel : channels) {
    if (channel->type == ALIDADE_UINT8 || channel->type == ALIDADE_UINT16) return;
    real = real || is_real(channel->type);
    for (std::int64_t row = 0; row < cloud.count; ++row) {
      char narrow[sizeof(std::uint16_t)];
      if (store(ALIDADE_UINT16, narrow, channel->value(row)) != Fit::kExact) return;
      most = std::max(most, channel->value(row));
    }
  }
  if (!real || most > 1) convert(cloud, channels, most > 255 ? ALIDADE_UINT16 : ALIDADE_UINT8);
}

}  // namespace

void Metadata::pass_over(std::string_view name) {
  if (!passed_over.empty()) passed_over += ", ";
  passed_over += quoted_word(name);
}

char* Cloud::allocate(std::int64_t bytes) {
  char* data = memory.emplace_back(std::make_unique_for_overwrite<char[]>(bytes)).get();
  prefer_huge_pages(data, bytes);
  return data;
}

char* Cloud::add(std::string name, alidade_element_type type, std::int64_t width) {
  const std::int64_t size = alidade_element_size(type);
  char* data = allocate(count * width * size);
  fields.push_back({std::move(name), type, data, width * size, width, size});
  return data;
}

const Field* Cloud::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found != fields.end() && found->width == 1 ? &*found : nullptr;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return c == '_' || c == ' '; });
  return plain;
}

std::string_view meaning_of(std::string_view name) {
  // A unit may follow an axis, as in "X (m)".
  const std::string plain = plain_name(name);
  const std::size_t unit = plain.find_first_of("([");
  const bool has_unit = unit < plain.size() && plain.find_first_of("0123456789", unit) != unit + 1;
  for (const std::string_view line : kSynonyms) {
    const std::vector<std::string_view> names = split(line, ' ');
    const std::string bare = has_unit && names[0].size() == 1 ? plain.substr(0, unit) : plain;
    if (std::find(names.begin() + 1, names.end(), bare) != names.end()) return names[0];
  }
  return "";
}

std::string one_word(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

std::string repeated_name(const std::vector<Field>& fields) {
  std::set<std::string_view> seen;
  for (const Field& field : fields) {
    if (!seen.insert(field.name).second) return field.name;
  }
  return "";
}

bool is_packed_colour(std::string_view name, alidade_element_type type, std::int64_t width) {
  const std::string lower = lower_case(name);
  return (lower == "rgb" || lower == "rgba") && alidade_element_size(type) == 4 && width == 1;
}

void unpack_colour(Cloud& cloud) {
  const auto place = std::ranges::find_if(cloud.fields, [](const Field& field) {
    return is_packed_colour(field.name, field.type, field.width);
  });
  if (place == cloud.fields.end() || !group_of(cloud, {kChannels.data(), 3}).empty()) return;
  std::vector<Field> channels;
  for (const int byte : {2, 1, 0, 3}) {
    if (byte == 3 && (place->name.size() == 3 || cloud.find("alpha") != nullptr)) break;
    channels.push_back({kChannels[channels.size()], ALIDADE_UINT8,
                        cloud.count > 0 ? place->data + byte : nullptr, place->stride});
  }
  cloud.fields.insert(cloud.fields.erase(place), channels.begin(), channels.end());
}

std::vector<Field> columns_of(const Cloud& cloud) {
  std::vector<Field> columns;
  for (const Field& field : cloud.fields) {
    for (std::int64_t i = 0; i < field.width; ++i) {
      columns.push_back({field.width == 1 ? field.name : fmt::format("{}[{}]", field.name, i),
                         field.type, cloud.count > 0 ? field.at(0, i) : nullptr, field.stride});
    }
  }
  return columns;
}

void standardise(Cloud& cloud, const std::filesystem::path& path) {
  join_columns(cloud);
  rename_fields(cloud);
  unpack_colour(cloud);
  if (const std::string name = repeated_name(cloud.fields); !name.empty()) {
    fail_in_cloud(path, fmt::format("two fields are called {}; rename one", quoted_word(name)));
  }
  narrow_colour(cloud);
  for (const auto& names : {kAxes, {"normal_x", "normal_y", "normal_z"}}) {
    const std::vector<Field*> group = group_of(cloud, names);
    if (std::ranges::any_of(group, [](const Field* f) { return f->type != ALIDADE_FLOAT32; })) {
      convert(cloud, group, ALIDADE_FLOAT64);
    }
  }
  if (cloud.metadata.height == 1) cloud.metadata.width = cloud.count;
}

void fail_in_cloud(const std::filesystem::path& path, std::string_view cause) {
  fail(ALIDADE_BAD_FILE, "{}: {}", path.string(), cause);
}

}  // namespace alidade::host::formats::clouds
