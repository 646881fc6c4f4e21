#include "host/loader/plugin.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

constexpr int kMostComponents = 65536;

}  // namespace

Plugin::Plugin(const alidade_plugin* table, std::string file)
    : table_(table), file_(std::move(file)) {
  try {
    read_table();
  } catch (const Error& cause) {
    fail(ALIDADE_PLUGIN_ERROR, "cannot use {}: {}", origin(), cause.what());
  }
}

void Plugin::read_table() {
  const std::uint32_t version = required(table_, "its table").abi_version;
  if (version != ALIDADE_ABI_VERSION) {
    refuse("it was built for ABI version {}, and this library has version {}; rebuild it", version,
           ALIDADE_ABI_VERSION);
  }
  const alidade_plugin& table = sized(table_, "its table");
  required_name(table.name, "its name");
  required_name(table.version, "its version");
  check_range(table.component_count, 0, kMostComponents, "component_count");
  for (int i = 0; i < table.component_count; ++i) {
    const alidade_component& component =
        sized((&required(table.components, "components"))[i], "a component");
    const std::string_view type = required_name(component.name, "a component's name");
    if (find(type) != nullptr) refuse("it declares the name '{}' twice", type);
    try {
      components_.push_back(read_component(component, table.name));
    } catch (const Error& cause) {
      refuse("{} '{}': {}", kind_name(component.kind), type, cause.what());
    }
  }
}

std::string Plugin::origin() const { return file_.empty() ? "a registered plugin" : file_; }

const Component* Plugin::find(std::string_view component) const {
  const auto found = std::ranges::find(components_, component, &Component::name);
  return found != components_.end() ? found->get() : nullptr;
}

}  // namespace alidade::host
