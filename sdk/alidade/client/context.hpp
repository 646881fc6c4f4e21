/// Options and contexts.
#pragma once

#include <string>
#include <type_traits>

#include <alidade/client/call.hpp>

namespace alidade {

class Options {
 public:
  Options() {
    alidade_options* made = nullptr;
    call(alidade_options_create, &made);
    handle_.reset(made);
  }

  template <class Value>
  Options& set(const std::string& name, const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      call(alidade_options_set_integer, get(), name.c_str(), static_cast<std::int64_t>(value));
    } else if constexpr (std::is_floating_point_v<Value>) {
      call(alidade_options_set_real, get(), name.c_str(), value);
    } else {
      call(alidade_options_set_text, get(), name.c_str(), std::string(value).c_str());
    }
    return *this;
  }

  /// The options of an owner, such as "solve", or a filter of the context.
  static std::vector<alidade_option_info> describe(const std::string& owner,
                                                   const alidade_context* context = nullptr) {
    return list<alidade_option_info>(alidade_describe_option, context, owner.c_str());
  }

  [[nodiscard]] alidade_options* get() const { return handle_.get(); }

 private:
  Handle<alidade_options, alidade_options_release> handle_;
};

class Context {
 public:
  explicit Context(const Options& options = {}) {
    alidade_context* made = nullptr;
    call(alidade_context_create, options.get(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_context_info info() const {
    auto info = blank<alidade_context_info>();
    call(alidade_context_describe, get(), &info);
    return info;
  }
  void trim() { call(alidade_context_trim, get()); }

  void load_plugin(const std::string& file) {
    call(alidade_context_load_plugin, get(), file.c_str());
  }
  void register_plugin(const alidade_plugin* plugin) {
    call(alidade_context_register_plugin, get(), plugin);
  }
  void discover_plugins() { call(alidade_context_discover_plugins, get()); }
  [[nodiscard]] std::vector<alidade_plugin_info> plugins() const {
    return list<alidade_plugin_info>(alidade_describe_plugin, get());
  }
  [[nodiscard]] std::vector<alidade_component_info> components(std::int32_t plugin) const {
    return list<alidade_component_info>(alidade_describe_component, get(), plugin);
  }

  [[nodiscard]] alidade_context* get() const { return handle_.get(); }

 private:
  Handle<alidade_context, alidade_context_release> handle_;
};

}  // namespace alidade
