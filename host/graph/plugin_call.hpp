#pragma once

#include "host/backend/device.hpp"
#include "host/fail.hpp"
#include "host/loader/component.hpp"

namespace alidade::host {

inline void require_kernels(const Device& device, const Component& component) {
  if ((component.devices >> device.facts().kind & 1U) != 0) return;
  fail(ALIDADE_PLUGIN_ERROR,
       "plugin {} has no {} kernels for {}; build it for that device, or use another",
       component.plugin, device.facts().kind == ALIDADE_CUDA ? "CUDA" : "CPU", component.name);
}

/// Calls `function(host)`, which is a component's. A failure names the plugin.
template <class Function>
void call_plugin(Device& device, const Component& component, const Function& function) {
  try {
    device.lend([&](const alidade_host& host) {
      const alidade_status status = function(&host);
      if (status != ALIDADE_OK) fail(ALIDADE_PLUGIN_ERROR, "it returned status {}", status);
    });
  } catch (const Error& cause) {
    fail(cause.status(), "plugin {} failed on {}: {}", component.plugin, component.name,
         cause.what());
  }
}

/// Likewise with a call, unless that has nothing to do.
template <class Call>
void call_plugin(Device& device, const Component& component,
                 alidade_status (*function)(const alidade_host*, const Call*), const Call& call) {
  if constexpr (requires { call.count; }) {
    if (call.count == 0) return;
  }
  call_plugin(device, component, [&](const alidade_host* host) { return function(host, &call); });
}

}  // namespace alidade::host
