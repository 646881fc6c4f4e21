// Not for CUDA sources: nvcc cannot compile fmt 9 as C++20.
#pragma once

#include <utility>

#include <alidade/exception.hpp>
#include <fmt/format.h>

namespace alidade::host {

template <class... Arguments>
[[noreturn]] void fail(alidade_status status, fmt::format_string<Arguments...> message,
                       Arguments&&... arguments) {
  throw Error(status, fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// Refuses a caller's argument.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  fail(ALIDADE_INVALID_ARGUMENT, message, std::forward<Arguments>(arguments)...);
}

}  // namespace alidade::host
