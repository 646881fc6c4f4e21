#pragma once

#include <stdexcept>
#include <string>

#include <alidade/error.h>

namespace alidade {

/// A failure in C++. At the C boundary it becomes a status and a message, and back.
class Error : public std::runtime_error {
 public:
  Error(alidade_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] alidade_status status() const { return status_; }

 private:
  alidade_status status_;
};

}  // namespace alidade
