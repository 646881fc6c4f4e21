#pragma once

#include <functional>
#include <optional>
#include <string>

#include <alidade/plugins.h>

namespace alidade::host::formats {

/// Looks up what a context's plugins supply.
class Catalogue {
 public:
  using Test = std::function<bool(const alidade_component_info&)>;

  explicit Catalogue(alidade_context* context) : context_(context) {}

  /// The first in the order of loading. The search path is tried only if no loaded plugin has one.
  std::optional<alidade_component_info> find(const Test& wanted);
  std::optional<alidade_component_info> named(alidade_component_kind kind, std::string_view name);

  /// What was wrong with plugins on the search path, to end a message with; or nothing.
  [[nodiscard]] const std::string& faults() const { return faults_; }

 private:
  [[nodiscard]] std::optional<alidade_component_info> find_loaded(const Test& wanted) const;

  alidade_context* context_;
  bool searched_ = false;
  std::string faults_;
};

}  // namespace alidade::host::formats
