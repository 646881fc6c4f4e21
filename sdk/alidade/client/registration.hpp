/// Laying one point cloud on another.
#pragma once

#include <alidade/client/context.hpp>

namespace alidade {

class Registration {
 public:
  explicit Registration(const Context& context, const Options& options = {}) {
    alidade_registration* made = nullptr;
    call(alidade_registration_create, context.get(), options.get(), &made);
    handle_.reset(made);
  }

  void set_target(const alidade_cloud_view& cloud) {
    call(alidade_registration_set_target, get(), &cloud);
  }

  /// `guess` is 4 rows of 4 numbers. Look at the result's `ending`.
  [[nodiscard]] alidade_alignment align(const alidade_cloud_view& source,
                                        const double* guess = nullptr) {
    auto alignment = blank<alidade_alignment>();
    call(alidade_register, get(), &source, guess, &alignment);
    return alignment;
  }

  void read_inliers(const alidade_array& pairs) {
    call(alidade_registration_read_inliers, get(), &pairs);
  }

  [[nodiscard]] alidade_registration* get() const { return handle_.get(); }

 private:
  Handle<alidade_registration, alidade_registration_release> handle_;
};

}  // namespace alidade
