// A folder with a .npy file for each set of descriptors.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace alidade::host::formats {

struct NamedSet {
  std::string name, file;
};

/// Fails unless it is a folder.
void check_folder(const std::filesystem::path& folder);

/// Of the folder's own files that are not hidden, in natural order.
std::vector<NamedSet> sets_in(const std::filesystem::path& folder);

/// The files that a set of that name may have, the likeliest first.
std::vector<std::string> files_for(std::string_view name);

/// Such as "a.jpg".
bool is_image_name(std::string_view name);

}  // namespace alidade::host::formats
