// A cloud on its way from or to a file, and the names that its fields get.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/clouds/numbers.hpp"

namespace alidade::host::formats::clouds {

/// Of one point. It bounds what a header alone can make a reader allocate.
constexpr std::int64_t kMostValues = 1 << 16;
constexpr std::array<const char*, 3> kAxes = {"x", "y", "z"};
constexpr std::array<const char*, 4> kChannels = {"red", "green", "blue", "alpha"};

struct Field {
  [[nodiscard]] const char* at(std::int64_t row, std::int64_t column = 0) const {
    return data + row * stride + column * step;
  }
  [[nodiscard]] Exact value(std::int64_t row) const { return load(type, at(row)); }

  std::string name;
  alidade_element_type type = 0;
  const char* data = nullptr;
  std::int64_t stride = 0, width = 1, step = 0;
};

struct LasRecord {
  std::string user, description, data;
  std::uint16_t number = 0;
};

enum class Encoding : std::uint8_t { kAuto, kAscii, kBinary, kCompressed };

/// What a file says beside its points.
struct Metadata {
  void pass_over(std::string_view name);

  std::string passed_over;
  Encoding encoding = Encoding::kBinary;
  std::int64_t width = 0, height = 1;
  std::array<double, 7> viewpoint = {0, 0, 0, 1, 0, 0, 0};
  int las_point_format = -1;
  std::array<double, 3> las_scale{}, las_offset{};
  std::string las_header;
  std::vector<LasRecord> las_records;
};

struct Cloud {
  /// Aligned for any type, and not cleared.
  char* allocate(std::int64_t bytes);
  /// Appends a packed field, and returns its memory.
  char* add(std::string name, alidade_element_type type, std::int64_t width = 1);
  /// Only a field of one column.
  [[nodiscard]] const Field* find(std::string_view name) const;

  std::int64_t count = 0;
  std::vector<Field> fields;
  Metadata metadata;
  std::vector<std::unique_ptr<char[]>> memory;
};

std::string lower_case(std::string_view text);
/// In lower case and without underscores or spaces, so that "GpsTime" equals "gps_time".
std::string plain_name(std::string_view name);
/// The name in alidade/cloud.h that this one stands for, or "".
std::string_view meaning_of(std::string_view name);
/// For a header whose words are parted by spaces.
std::string one_word(std::string name);
/// A name that two fields have, or "".
std::string repeated_name(const std::vector<Field>& fields);

bool is_packed_colour(std::string_view name, alidade_element_type type, std::int64_t width);
/// Puts views of its bytes in the place of PCL's `rgb` or `rgba`.
void unpack_colour(Cloud& cloud);
/// A field of several columns becomes name[0], name[1] and so on.
std::vector<Field> columns_of(const Cloud& cloud);
/// Gives what was read the names and types of alidade/cloud.h, and undoes columns_of().
void standardise(Cloud& cloud, const std::filesystem::path& path);

[[noreturn]] void fail_in_cloud(const std::filesystem::path& path, std::string_view cause);

}  // namespace alidade::host::formats::clouds
