/// A filter's result.
#pragma once

#include <string>

#include <alidade/client/context.hpp>

namespace alidade {

class Cloud {
 public:
  explicit Cloud(const Context& context, alidade_device_kind device = ALIDADE_CPU) {
    alidade_cloud* made = nullptr;
    call(alidade_cloud_create, context.get(), device, &made);
    handle_.reset(made);
  }

  /// `input` may be this cloud's own view.
  void filter(const char* name, const alidade_cloud_view& input, const Options& options = {}) {
    call(alidade_filter_cloud, name, &input, options.get(), get());
  }

  [[nodiscard]] alidade_cloud_info info() const {
    auto info = blank<alidade_cloud_info>();
    call(alidade_cloud_describe, get(), &info);
    return info;
  }
  [[nodiscard]] const alidade_cloud_view& view() const { return *info().view; }

  [[nodiscard]] alidade_cloud* get() const { return handle_.get(); }

 private:
  Handle<alidade_cloud, alidade_cloud_release> handle_;
};

}  // namespace alidade
