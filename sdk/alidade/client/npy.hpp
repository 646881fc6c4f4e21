/// NumPy's `.npy` files.
#pragma once

#include <string>

#include <alidade/client/call.hpp>

namespace alidade {

class Npy {
 public:
  explicit Npy(const std::string& path) {
    alidade_npy* made = nullptr;
    call(alidade_npy_read, path.c_str(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_array array() const {
    auto found = blank<alidade_array>();
    call(alidade_npy_describe, get(), &found);
    return found;
  }
  void convert(alidade_element_type type) { call(alidade_npy_convert, get(), type); }

  [[nodiscard]] alidade_npy* get() const { return handle_.get(); }

 private:
  Handle<alidade_npy, alidade_npy_release> handle_;
};

}  // namespace alidade
