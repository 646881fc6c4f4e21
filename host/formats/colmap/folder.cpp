#include "host/formats/colmap/folder.hpp"

#include <algorithm>
#include <strings.h>

#include "host/text.hpp"

namespace alidade::host::formats::colmap {

namespace fs = std::filesystem;

namespace {

constexpr std::array<const char*, kTableCount> kStems{"cameras", "images", "points3D", "rigs",
                                                      "frames"};
constexpr std::array kEncodings{Encoding::kBinary, Encoding::kText};

std::string name_of(int table, Encoding encoding) {
  return std::string(kStems[table]) + (encoding == Encoding::kText ? ".txt" : ".bin");
}

bool is_named(const fs::path& file, const std::string& name) {
  return strcasecmp(file.filename().c_str(), name.c_str()) == 0;
}

std::vector<fs::path> entries_in(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code dangling;
    if (entry.status(dangling).type() == type) found.push_back(entry);
  }
  if (error) fail(ALIDADE_IO_ERROR, "cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(found);
  return found;
}

ModelPaths paths_among(const std::vector<fs::path>& files, Encoding encoding) {
  ModelPaths paths{encoding};
  for (int table = 0; table < kTableCount; ++table) {
    const std::string name = name_of(table, encoding);
    for (const fs::path& file : files) {
      if (is_named(file, name) && paths.tables[table].filename() != name)
        paths.tables[table] = file;
    }
  }
  return paths;
}

std::vector<std::string> missing(const ModelPaths& paths) {
  std::vector<std::string> names;
  for (const Table table : {kCameras, kImages, kPoints}) {
    if (paths.tables[table].empty()) names.push_back(name_of(table, paths.encoding));
  }
  return names;
}

/// COLMAP's mapper leaves its models in numbered folders.
std::string hint_at_inner_models(const fs::path& folder) {
  std::vector<std::string> inner;
  for (const fs::path& each : entries_in(folder, fs::file_type::directory)) {
    std::error_code ignored;
    if (std::ranges::any_of(kEncodings, [&](Encoding encoding) {
          return fs::exists(each / name_of(kCameras, encoding), ignored);
        })) {
      inner.push_back(each.string());
    }
  }
  return inner.empty() ? "" : "; give one of: " + join_names(inner);
}

}  // namespace

std::vector<fs::path> files_in(const fs::path& folder) {
  return entries_in(folder, fs::file_type::regular);
}

std::vector<ModelPaths> find_models(const fs::path& folder) {
  const std::vector<fs::path> files = files_in(folder);
  std::vector<ModelPaths> models;
  std::string lacking = "cameras, images and points3D, as .bin or .txt";
  for (const Encoding encoding : kEncodings) {
    const ModelPaths paths = paths_among(files, encoding);
    const std::vector<std::string> names = missing(paths);
    if (names.empty()) models.push_back(paths);
    if (names.size() < 3) lacking = join_names(names);
  }
  if (models.empty()) {
    fail(ALIDADE_NOT_FOUND, "the folder {} holds no COLMAP model: it lacks {}{}", folder.string(),
         lacking, hint_at_inner_models(folder));
  }
  return models;
}

bool is_table(const fs::path& file) {
  for (int table = 0; table < kTableCount; ++table) {
    for (const Encoding encoding : kEncodings) {
      if (is_named(file, name_of(table, encoding))) return true;
    }
  }
  return false;
}

}  // namespace alidade::host::formats::colmap
