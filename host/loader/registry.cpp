#include "host/loader/registry.hpp"

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <fstream>

#include "host/shared_object.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// The system's loader would map the missing part, and the process die on touching it. The table of
/// sections comes last in a file.
void check_whole(const fs::path& file) {
  Elf64_Ehdr header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  std::error_code unreadable;
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
      header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize >
          fs::file_size(file, unreadable)) {
    fail(ALIDADE_PLUGIN_ERROR, "cannot load {}: the file is cut off", file.string());
  }
}

std::unique_ptr<Plugin> open(const fs::path& file) {
  check_whole(file);
  const SharedObject object(file, ALIDADE_PLUGIN_ERROR);
  const auto entry = object.get<decltype(alidade_plugin_entry)>("alidade_plugin_entry");
  return std::make_unique<Plugin>(entry(ALIDADE_ABI_VERSION), file);
}

/// In order of name, so that which of two rivals wins does not depend on the file system.
std::vector<fs::path> plugin_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".so" && is_file(entry)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::string listed(const std::vector<fs::path>& folders) {
  return join_names(folders, [](const fs::path& folder) { return folder.string(); });
}

}  // namespace

void Registry::load(std::string_view file) { add(open(locate(file))); }

void Registry::add(std::unique_ptr<Plugin> plugin) {
  if (const Plugin* rival = named(plugin->name())) {
    if (rival->table() == plugin->table()) return;
    fail(ALIDADE_PLUGIN_ERROR, "cannot use {}: a plugin named '{}' is loaded already, from {}",
         plugin->origin(), plugin->name(), rival->origin());
  }
  for (const auto& component : plugin->components()) {
    if (const Plugin* rival = declaring(component->name)) {
      fail(ALIDADE_PLUGIN_ERROR, "cannot use {}: it declares the name '{}', and so does {}",
           plugin->origin(), component->name, rival->origin());
    }
  }
  log_->write(ALIDADE_LOG_INFO, "loaded plugin {} {} from {}", plugin->name(),
              plugin->table()->version, plugin->origin());
  plugins_.push_back(std::move(plugin));
}

std::string Registry::discover() {
  std::string faults;
  for (const fs::path& folder : search_path_) {
    for (const fs::path& file : plugin_files(folder)) {
      try {
        std::unique_ptr<Plugin> plugin = open(file);
        if (named(plugin->name()) == nullptr) add(std::move(plugin));
      } catch (const Error& fault) {
        log_->write(ALIDADE_LOG_WARNING, "{}", fault.what());
        faults += fmt::format("{}{}", faults.empty() ? "" : "\n", fault.what());
      }
    }
  }
  discovered_ = true;
  return faults;
}

const Component& Registry::find(alidade_component_kind kind, std::string_view name) {
  const std::string faults = declaring(name) == nullptr ? discover() : "";
  if (const Plugin* plugin = declaring(name);
      plugin != nullptr && plugin->find(name)->kind == kind) {
    return *plugin->find(name);
  }
  std::vector<std::string_view> known;
  if (kind == ALIDADE_VARIABLE_TYPE) known.emplace_back(ALIDADE_VECTOR);
  for (const auto& plugin : plugins_) {
    for (const auto& component : plugin->components()) {
      if (component->kind == kind) known.emplace_back(component->name);
    }
  }
  fail(ALIDADE_NOT_FOUND,
       "no plugin declares the {} '{}'; load its plugin, or put it in {}. There are: {}{}{}",
       kind_name(kind), name, listed(search_path_), join_names(known), faults.empty() ? "" : "\n",
       faults);
}

fs::path Registry::locate(std::string_view file) const {
  if (file.find('/') != std::string_view::npos) {
    if (!is_file(file)) fail(ALIDADE_NOT_FOUND, "cannot load {}: there is no such file", file);
    return fs::canonical(file);
  }
  for (const fs::path& folder : search_path_) {
    for (const fs::path& candidate : {folder / file, (folder / file).concat(".so")}) {
      if (is_file(candidate)) return candidate;
    }
  }
  fail(ALIDADE_NOT_FOUND, "cannot load {}: it is not in {}; give the file's path, with a '/'", file,
       listed(search_path_));
}

const Plugin* Registry::named(std::string_view name) const {
  const auto found =
      std::ranges::find_if(plugins_, [&](const auto& plugin) { return plugin->name() == name; });
  return found != plugins_.end() ? found->get() : nullptr;
}

const Plugin* Registry::declaring(std::string_view type) const {
  const auto found = std::ranges::find_if(
      plugins_, [&](const auto& plugin) { return plugin->find(type) != nullptr; });
  return found != plugins_.end() ? found->get() : nullptr;
}

}  // namespace alidade::host
