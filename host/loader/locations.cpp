#include "host/loader/locations.hpp"

#include <cstdlib>

#include <alidade/version.h>
#include <boost/dll/runtime_symbol_info.hpp>

#include "host/fail.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

std::filesystem::path find_module_folder() noexcept {
  std::error_code error;
  return std::filesystem::canonical(boost::dll::this_line_location(error), error).parent_path() /
         "alidade";
}

// Found on loading, since the library's own path may be relative to where the process was then.
const std::filesystem::path kModuleFolder = find_module_folder();

}  // namespace

const std::filesystem::path& module_folder() {
  if (!kModuleFolder.is_absolute()) fail(ALIDADE_NOT_FOUND, "the library cannot find its own file");
  return kModuleFolder;
}

std::vector<std::filesystem::path> plugin_search_path(std::string_view explicit_path) {
  std::vector<std::filesystem::path> folders;
  for (const std::string_view folder : split(explicit_path, ':')) {
    if (!folder.starts_with('/')) {
      refuse("option plugin_path holds '{}'; its folders must be absolute", folder);
    }
    folders.emplace_back(folder);
  }
  if (const char* variable = secure_getenv("ALIDADE_PLUGIN_PATH")) {
    for (const std::string_view folder : split(variable, ':')) {
      if (folder.starts_with('/')) folders.emplace_back(folder);
    }
  }
  folders.push_back(module_folder() / fmt::format("plugins-{}", ALIDADE_ABI_VERSION));
  return folders;
}

}  // namespace alidade::host
