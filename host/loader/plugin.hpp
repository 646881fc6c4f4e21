#pragma once

#include <string>
#include <vector>

#include "host/loader/component.hpp"

namespace alidade::host {

class Plugin {
 public:
  /// Throws ALIDADE_PLUGIN_ERROR with the cause if the table is at fault.
  Plugin(const alidade_plugin* table, std::string file);
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() = default;

  [[nodiscard]] const alidade_plugin* table() const { return table_; }
  [[nodiscard]] const char* name() const { return table_->name; }
  [[nodiscard]] const std::string& file() const { return file_; }
  /// The file, or words for a plugin that has none.
  [[nodiscard]] std::string origin() const;
  [[nodiscard]] const std::vector<std::unique_ptr<Component>>& components() const {
    return components_;
  }
  [[nodiscard]] const Component* find(std::string_view component) const;

 private:
  void read_table();

  const alidade_plugin* table_;
  std::string file_;
  std::vector<std::unique_ptr<Component>> components_;
};

}  // namespace alidade::host
