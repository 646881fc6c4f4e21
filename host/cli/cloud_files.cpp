#include "host/cli/cloud_files.hpp"

#include <filesystem>
#include <strings.h>

#include <fmt/core.h>

namespace alidade::cli {
namespace {

bool writes_las(const std::string& path, const TypedOptions& typed) {
  const std::string format = typed_or(typed, "format", "auto");
  const std::string extension = std::filesystem::path(path).extension();
  return format == "auto" ? strcasecmp(extension.c_str(), ".las") == 0 : format == "las";
}

}  // namespace

CloudFile read_cloud(const std::string& path) {
  CloudFile file(path);
  if (const char* unread = file.info().passed_over; *unread != 0) {
    fmt::print(stderr, "alidade: {}: not read: {}\n", path, unread);
  }
  return file;
}

void write_result(const std::string& path, const Cloud& cloud, const TypedOptions& typed,
                  const CloudFile& like) {
  Options options = checked_options("cloud_write", typed);
  // A LAS file's grid is all the precision that its points had.
  if (like.info().las_point_format >= 0 && writes_las(path, typed)) {
    const std::string drop = typed_or(typed, "drop", "precision");
    options.set("drop", drop == "fields" ? "both" : drop);
  }
  if (cloud.info().reordered != 0) options.set("organised", "no");
  catch_interrupt();  // so that Ctrl-C leaves no half-written file
  write_cloud(path, cloud.view(), options, &like);
}

}  // namespace alidade::cli
