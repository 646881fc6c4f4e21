/// Calling C functions, owning their handles and describing arrays.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <alidade/alidade.h>
#include <alidade/element_type.hpp>
#include <alidade/exception.hpp>

namespace alidade {

template <class T, void (*release)(T*)>
struct Release {
  void operator()(T* handle) const { release(handle); }
};
template <class T, void (*release)(T*)>
using Handle = std::unique_ptr<T, Release<T, release>>;

/// Calls a C function with an error argument added, and throws if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  alidade_error* error = nullptr;
  const alidade_status status = function(arguments..., &error);
  const Handle<alidade_error, alidade_error_release> owned(error);
  if (status != ALIDADE_OK) throw Error(status, alidade_error_message(error));
}

/// An ABI struct with its size set and all else zero.
template <class T>
T blank() {
  T value{};
  value.struct_size = sizeof value;
  return value;
}

/// Collects what `describe(arguments..., index, &info)` gives, up to the first index not found.
template <class Info, class Function, class... Arguments>
std::vector<Info> list(Function describe, Arguments... arguments) {
  std::vector<Info> all;
  for (auto info = blank<Info>();; all.push_back(info)) {
    try {
      call(describe, arguments..., static_cast<std::int32_t>(all.size()), &info);
    } catch (const Error& error) {
      if (error.status() != ALIDADE_NOT_FOUND) throw;
      return all;
    }
  }
}

template <class T>
alidade_array matrix(const T* data, std::int64_t rows, std::int64_t columns) {
  return alidade_matrix(data, element_type_of<T>(), rows, columns);
}

/// Views a vector as rows of `columns` elements.
template <class T>
alidade_array matrix(const std::vector<T>& values, std::int64_t columns) {
  if (columns < 1 || std::ssize(values) % columns != 0) {
    throw Error(
        ALIDADE_INVALID_ARGUMENT,
        std::to_string(values.size()) + " values do not make rows of " + std::to_string(columns));
  }
  return matrix(values.data(), static_cast<std::int64_t>(values.size()) / columns, columns);
}

}  // namespace alidade
