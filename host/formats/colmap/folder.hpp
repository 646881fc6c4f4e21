// Which files of a folder make up a model.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "host/formats/rewriter.hpp"

namespace alidade::host::formats::colmap {

enum Table : std::uint8_t { kCameras, kImages, kPoints, kRigs, kFrames, kTableCount };

/// Those of rigs and frames are empty where the model has none.
struct ModelPaths {
  Encoding encoding;
  std::array<std::filesystem::path, kTableCount> tables{};
};

/// The folder's regular files, in order of name.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// The one that COLMAP would read comes first; the second, if any, is in the other encoding.
/// Fails if there is none.
std::vector<ModelPaths> find_models(const std::filesystem::path& folder);

/// Whether the name is that of one of a model's files, in any case.
bool is_table(const std::filesystem::path& file);

}  // namespace alidade::host::formats::colmap
