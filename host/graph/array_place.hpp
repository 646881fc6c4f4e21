#pragma once

#include <string_view>

#include <alidade/array.h>

#include "host/backend/device.hpp"
#include "host/fail.hpp"

namespace alidade::host {

/// Refuses a caller's array, which has elements, unless it is where it says and can be reached.
inline void check_place(Device& device, const alidade_array& array, std::string_view name) {
  const DeviceFacts& facts = device.facts();
  if (array.device != ALIDADE_CPU &&
      (array.device != facts.kind || array.device_index != facts.index)) {
    refuse("{} is on device {} of kind {}; it must be on the host or on the context's device", name,
           array.device_index, array.device);
  }
  if (array.data == nullptr) refuse("{}.data is NULL", name);
  if (!device.backend().holds(array.device, array.data)) {
    refuse("{}.data does not point to {} memory; set the array's device to where it is", name,
           array.device == ALIDADE_CPU ? "host" : "this device's");
  }
}

}  // namespace alidade::host
