// KITTI's scans: four floats for each point, and no header.
#pragma once

#include "host/formats/clouds/records.hpp"

namespace alidade::host::formats::clouds {

/// nuScenes adds a fifth, and only its files' names tell.
inline std::vector<Slot> kitti_slots(const std::filesystem::path& path) {
  std::vector<Slot> slots;
  for (const char* name : {"x", "y", "z", "intensity", "ring"}) {
    slots.push_back({name, ALIDADE_FLOAT32, 4 * std::ssize(slots)});
  }
  if (!lower_case(path.string()).ends_with(".pcd.bin")) slots.pop_back();
  return slots;
}

inline Cloud read_kitti(InputFile& file) {
  if (file.bytes().starts_with("CCB2")) {
    fail_in_cloud(file.path(), "this is CloudCompare's own format; export it as PLY or LAS");
  }
  Cloud cloud;
  const std::vector<Slot> slots = kitti_slots(file.path());
  const std::int64_t size = 4 * std::ssize(slots);
  const std::span body = read_body(file, 0, cloud);
  if (std::ssize(body) % size != 0) {
    fail_in_cloud(file.path(), fmt::format("its {} bytes are not whole points of {} floats; it is "
                                           "cut off, or is no KITTI scan",
                                           body.size(), slots.size()));
  }
  cloud.count = std::ssize(body) / size;
  add_fields(cloud, slots, body.data(), size);
  return cloud;
}

inline void write_kitti(const Output& output) {
  output.require_position();
  const std::vector<Slot> slots = kitti_slots(output.path);
  Layout layout{{}, {}, 4 * std::ssize(slots)};
  for (const Field& field : output.cloud.fields) {
    const auto slot = std::ranges::find(slots, field.name, &Slot::name);
    if (slot != slots.end() && field.width == 1) {
      layout.place(field, *slot);
    } else {
      output.lose_field(field.name, "a KITTI scan has only x, y, z and intensity");
    }
  }
  write_records(output, layout);
}

}  // namespace alidade::host::formats::clouds
