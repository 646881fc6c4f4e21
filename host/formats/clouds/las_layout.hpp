// Where things are in a file of the ASPRS's LAS, versions 1.0 to 1.4.
#pragma once

#include "host/formats/clouds/records.hpp"

namespace alidade::host::formats::clouds::las {

// Places in the header. Version 1.3 added kWaveforms, and 1.4 what follows it.
constexpr int kEncodingBits = 6, kMajor = 24, kMinor = 25, kSoftware = 58, kHeaderSize = 94,
              kPoints = 96, kRecordCount = 100, kFormat = 104, kPointSize = 105, kOldCount = 107,
              kOldReturns = 111, kScale = 131, kOffset = 155, kBounds = 179, kWaveforms = 227,
              kLateRecords = 235, kLateRecordCount = 243, kCount = 247, kReturns = 255,
              kFullHeader = 375;
constexpr int kInnerWaveformsBit = 2, kWellKnownTextBit = 16;
constexpr int kFirstNewFormat = 6, kLastFormat = 10;

// Places in a variable-length record. One that follows the points has a length of 64 bits.
constexpr int kUser = 2, kNumber = 18, kLength = 20, kRecordHead = 54, kLateRecordHead = 60;
constexpr int kUserSize = 16, kTextSize = 32;

// Places in the description of one field of the extra bytes.
constexpr int kExtraType = 2, kExtraOptions = 3, kExtraName = 4, kExtraScale = 112,
              kExtraOffset = 136, kExtraSize = 192;
constexpr int kBoundsBits = 6, kScaleBit = 8, kOffsetBit = 16;
constexpr std::array<alidade_element_type, 10> kExtraTypes = {
    ALIDADE_UINT8, ALIDADE_INT8,   ALIDADE_UINT16, ALIDADE_INT16,   ALIDADE_UINT32,
    ALIDADE_INT32, ALIDADE_UINT64, ALIDADE_INT64,  ALIDADE_FLOAT32, ALIDADE_FLOAT64};
/// Begins the name of extra bytes whose values the standard field of that name cannot hold.
constexpr std::string_view kExactPrefix = "exact_";

inline bool describes_extra_bytes(const LasRecord& record) {
  return record.user == "LASF_Spec" && record.number == 4;
}

inline std::string text_at(const char* place, std::size_t room) {
  return {place, strnlen(place, room)};
}

inline std::int64_t end_of(const std::vector<Slot>& slots) {
  return slots.empty() ? 0 : slots.back().offset + slots.back().size();
}

/// The standard fields of a point format.
inline std::vector<Slot> slots_of(int format, const Metadata& grid) {
  std::vector<Slot> slots;
  const auto add = [&](alidade_element_type type, std::initializer_list<const char*> names) {
    for (const char* name : names) slots.push_back({name, type, end_of(slots)});
  };
  const auto add_byte = [&](std::initializer_list<std::pair<const char*, int>> parts) {
    const std::int64_t offset = end_of(slots);
    for (int shift = 0; const auto& [name, bits] : parts) {
      slots.push_back({name, ALIDADE_UINT8, offset, 1, shift, bits});
      shift += bits;
    }
  };
  const auto is_one_of = [&](std::initializer_list<int> all) {
    return std::ranges::count(all, format) > 0;
  };
  add(ALIDADE_INT32, {"x", "y", "z"});
  for (int axis = 0; axis < 3; ++axis) {
    slots[axis].scale = grid.las_scale[axis];
    slots[axis].origin = grid.las_offset[axis];
  }
  add(ALIDADE_UINT16, {"intensity"});
  if (format < kFirstNewFormat) {
    add_byte({{"return_number", 3},
              {"number_of_returns", 3},
              {"scan_direction_flag", 1},
              {"edge_of_flight_line", 1}});
    add_byte({{"classification", 5}, {"synthetic", 1}, {"key_point", 1}, {"withheld", 1}});
    add(ALIDADE_INT8, {"scan_angle_rank"});
    add(ALIDADE_UINT8, {"user_data"});
  } else {
    add_byte({{"return_number", 4}, {"number_of_returns", 4}});
    add_byte({{"synthetic", 1},
              {"key_point", 1},
              {"withheld", 1},
              {"overlap", 1},
              {"scanner_channel", 2},
              {"scan_direction_flag", 1},
              {"edge_of_flight_line", 1}});
    add(ALIDADE_UINT8, {"classification", "user_data"});
    add(ALIDADE_INT16, {"scan_angle"});
  }
  add(ALIDADE_UINT16, {"point_source_id"});
  if (!is_one_of({0, 2})) add(ALIDADE_FLOAT64, {"gps_time"});
  if (is_one_of({2, 3, 5, 7, 8, 10})) add(ALIDADE_UINT16, {"red", "green", "blue"});
  if (is_one_of({8, 10})) add(ALIDADE_UINT16, {"nir"});
  if (is_one_of({4, 5, 9, 10})) {
    add(ALIDADE_UINT8, {"wavepacket_index"});
    add(ALIDADE_UINT64, {"wavepacket_offset"});
    add(ALIDADE_UINT32, {"wavepacket_size"});
    add(ALIDADE_FLOAT32, {"return_point_wave_location", "x_t", "y_t", "z_t"});
  }
  return slots;
}

}  // namespace alidade::host::formats::clouds::las
