// Which format a cloud's file has.
#pragma once

#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/kitti.hpp"
#include "host/formats/clouds/lines.hpp"

namespace alidade::host::formats::clouds {

struct Format {
  const char* name;
  std::string_view extensions;
  Cloud (*read)(InputFile&);
  void (*write)(const Output&);
  Encoding first_encoding = Encoding::kAscii, last_encoding = Encoding::kAscii;
};

inline constexpr Format kFormats[] = {
    {"pcd", ".pcd", read_pcd, write_pcd, Encoding::kAscii, Encoding::kCompressed},
    {"ply", ".ply", read_ply, write_ply, Encoding::kAscii, Encoding::kBinary},
    {"las", ".las", read_las, write_las, Encoding::kBinary, Encoding::kBinary},
    {"kitti", ".bin", read_kitti, write_kitti, Encoding::kBinary, Encoding::kBinary},
    {"xyz", ".xyz .txt .asc .xyzi .xyzn .xyzrgb", read_point_list, write_point_list},
    {"csv", ".csv .tsv", read_point_list, write_point_list},
    {"pts", ".pts", read_point_list, write_point_list}};

/// By the name if that is not "auto", and else by the extension; null if that is unknown.
inline const Format* find_format(const std::filesystem::path& path, std::string_view name) {
  const std::string extension = lower_case(path.extension().string());
  for (const Format& format : kFormats) {
    if (name == "auto" ? std::ranges::count(words_of(format.extensions), extension) > 0
                       : name == format.name) {
      return &format;
    }
  }
  return nullptr;
}

inline std::string ways_to_name_a_format() {
  return "set the option format, or end the name in one of: " +
         join_names(kFormats, [](const Format& format) { return words_of(format.extensions)[0]; });
}

inline std::string_view format_by_content(std::string_view start) {
  if (start.starts_with("LASF")) return "las";
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const std::string text = lower_case(trimmed(start.substr(0, 64)));
  if (text.starts_with("ply\n") || text.starts_with("ply\r")) return "ply";
  if (text.starts_with("# .pcd") || text.starts_with("version 0.7") ||
      text.starts_with("version .7"))
    return "pcd";
  return "auto";
}

inline const Format& format_to_read(const InputFile& file, std::string_view name) {
  const Format* format =
      find_format(file.path(), name == "auto" ? format_by_content(file.bytes()) : name);
  if (format == nullptr) {
    fail_in_cloud(file.path(), "its format is not known; unpack it if it is compressed, or " +
                                   ways_to_name_a_format());
  }
  return *format;
}

inline const Format& format_to_write(const std::filesystem::path& path, std::string_view name) {
  const Format* format = find_format(path, name);
  if (format == nullptr) {
    refuse("cannot write {}: {}; {}", path.string(),
           lower_case(path.extension().string()) == ".laz" ? "LAZ is not supported"
                                                           : "its format is not known",
           ways_to_name_a_format());
  }
  return *format;
}

}  // namespace alidade::host::formats::clouds
