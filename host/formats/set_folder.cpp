#include "host/formats/set_folder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "host/formats/file.hpp"

namespace alidade::host::formats {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kNpy = ".npy";

/// In any case of letters; `ending` is in lower case.
bool ends_in(std::string_view name, std::string_view ending) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return name.size() > ending.size() &&
         std::ranges::equal(name.substr(name.size() - ending.size()), ending, {}, lower);
}

/// A text whose bytes sort as the name should: each run of digits becomes a '0', the count of its
/// significant digits, and those. A file's name has at most 255 bytes.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits == 0) {
      key += name.front();
    } else {
      const std::size_t zeros = std::min(name.find_first_not_of('0'), digits);
      key += {'0', static_cast<char>(digits - zeros)};
      key += name.substr(zeros, digits - zeros);
    }
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

fs::directory_iterator open_folder(const fs::path& folder) {
  std::error_code error;
  fs::directory_iterator entries(folder, error);
  if (error) {
    errno = error.value();
    fail_to("read the folder", folder);
  }
  return entries;
}

}  // namespace

void check_folder(const fs::path& folder) { open_folder(folder); }

std::vector<NamedSet> sets_in(const fs::path& folder) {
  std::vector<std::array<std::string, 3>> found;
  for (const fs::directory_entry& entry : open_folder(folder)) {
    const std::string file = entry.path().filename();
    std::error_code broken_link;  // is reported when it is read
    if (file.starts_with('.') || !ends_in(file, kNpy) || entry.is_directory(broken_link)) continue;
    const std::string name = file.substr(0, file.size() - (file.ends_with(kNpy) ? kNpy.size() : 0));
    found.push_back({natural_key(name), name, file});
  }
  if (found.empty()) {
    fail(ALIDADE_NOT_FOUND, "{} has no .npy files; those in subfolders need a pair list",
         folder.string());
  }
  std::ranges::sort(found);
  std::vector<NamedSet> sets;
  sets.reserve(found.size());
  for (auto& [key, name, file] : found) sets.push_back({std::move(name), std::move(file)});
  return sets;
}

// Only these endings are dropped. What follows the point of a time stamp is part of the name.
bool is_image_name(std::string_view name) {
  constexpr std::array kEndings{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp",  ".pgm",  ".ppm",
                                ".pbm", ".webp", ".exr", ".jp2", ".gif",  ".heic", ".avif", ".dng"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return ends_in(name, ending); });
}

std::vector<std::string> files_for(std::string_view name) {
  std::vector<std::string> files;
  if (ends_in(name, kNpy)) files.emplace_back(name);
  files.push_back(std::string(name).append(kNpy));
  if (is_image_name(name)) files.push_back(std::string(name, 0, name.rfind('.')).append(kNpy));
  if (name.find('\\') != std::string_view::npos) {
    std::string from_windows(name);
    std::ranges::replace(from_windows, '\\', '/');
    std::ranges::move(files_for(from_windows), std::back_inserter(files));
  }
  return files;
}

}  // namespace alidade::host::formats
