#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/backend/log.hpp"
#include "host/loader/plugin.hpp"

namespace alidade::host {

/// One context's plugins. A call that fails adds nothing.
class Registry {
 public:
  Registry(std::vector<std::filesystem::path> search_path, Log& log)
      : search_path_(std::move(search_path)), log_(&log) {}

  /// `file` is a path, or a name on the search path.
  void load(std::string_view file);
  void add(std::unique_ptr<Plugin> plugin);
  /// Loads all that it can from the search path. Returns the faults, a line each.
  std::string discover();
  void discover_once() {
    if (!discovered_) discover();
  }

  /// The component of that kind and name. Searches the path if it is not known yet.
  template <class Kind>
  const Kind& find(std::string_view name) {
    return static_cast<const Kind&>(find(Kind::kKind, name));
  }
  [[nodiscard]] const std::vector<std::unique_ptr<Plugin>>& plugins() const { return plugins_; }

 private:
  const Component& find(alidade_component_kind kind, std::string_view name);
  [[nodiscard]] std::filesystem::path locate(std::string_view file) const;
  [[nodiscard]] const Plugin* named(std::string_view name) const;
  [[nodiscard]] const Plugin* declaring(std::string_view type) const;

  std::vector<std::filesystem::path> search_path_;
  Log* log_;
  std::vector<std::unique_ptr<Plugin>> plugins_;
  bool discovered_ = false;
};

}  // namespace alidade::host
