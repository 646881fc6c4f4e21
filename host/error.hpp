#pragma once

#include <stdexcept>
#include <string>

#include <alidade/error.h>

namespace alidade::host {

/// A failure that the C API returns as a status and a message. It is visible so that the library
/// catches those that the CUDA module throws.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  Error(alidade_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] alidade_status status() const { return status_; }

 private:
  alidade_status status_;
};

}  // namespace alidade::host
