// Where the library looks for its modules and for plugins.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace alidade::host {

/// The folder `alidade` beside the library.
const std::filesystem::path& module_folder();

/// The folders of `explicit_path`, of ALIDADE_PLUGIN_PATH and of the shipped plugins, all absolute.
std::vector<std::filesystem::path> plugin_search_path(std::string_view explicit_path);

}  // namespace alidade::host
