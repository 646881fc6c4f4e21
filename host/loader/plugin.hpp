// The host's own copy of a plugin's tables, checked once so that nothing later has to.
#pragma once

#include <string>
#include <vector>

#include <alidade/plugin/factor.h>

namespace alidade::host {

struct FactorType {
  std::string name;
  std::string plugin;
  std::vector<alidade_slot> slots;
  std::vector<alidade_field> fields;
  alidade_factor_shape shape;  ///< Points into `slots` and `fields`.
  std::uint32_t devices;
  alidade_factor_fn evaluate, linearize;
};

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
  [[nodiscard]] const std::vector<FactorType>& factor_types() const { return factor_types_; }
  [[nodiscard]] const FactorType* find(std::string_view type) const;

 private:
  void read_table();

  const alidade_plugin* table_;
  std::string file_;
  std::vector<FactorType> factor_types_;
};

}  // namespace alidade::host
