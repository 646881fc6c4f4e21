// The toolkit's libraries are opened when first needed: each takes tens of milliseconds to load.
#pragma once

#include <string>

#include "host/shared_object.hpp"

#define ALIDADE_IMPORT(library, function) (library).get<decltype(function)>(#function)

namespace alidade::host {

inline SharedObject open_toolkit_library(const std::string& name, int major_version) {
  return {"lib" + name + ".so." + std::to_string(major_version), ALIDADE_DEVICE_ERROR};
}

/// Every library's status is 0 for success.
template <class Status>
void check_toolkit(const char* library, Status status, Status out_of_memory) {
  if (status == Status{}) return;
  fail(status == out_of_memory ? ALIDADE_OUT_OF_MEMORY : ALIDADE_DEVICE_ERROR,
       "{} failed with status {}", library, static_cast<int>(status));
}

}  // namespace alidade::host
