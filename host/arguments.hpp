// Checks on what crosses the C boundary. A struct's maker may know a longer version of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>

#include "host/fail.hpp"

namespace alidade::host {

/// `*pointer`, which must not be null.
template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("{} is NULL", name);
  return *pointer;
}

inline std::string_view required_text(const char* text, std::string_view name) {
  return &required(text, name);
}

inline std::string_view required_name(const char* name, std::string_view what) {
  if (required_text(name, what).empty()) refuse("{} is empty", what);
  return name;
}

inline void check_range(std::int64_t value, std::int64_t least, std::int64_t most,
                        std::string_view what) {
  if (value < least || value > most) {
    refuse("{} is {}; it must be from {} to {}", what, value, least, most);
  }
}

/// `*pointer`, which must be at least as long as this library knows it.
template <class T>
T& sized(T* pointer, std::string_view name) {
  std::uint32_t size = 0;
  std::memcpy(&size, &required(pointer, name), sizeof size);
  if (size < sizeof(T)) {
    refuse("{}.struct_size is {}; set it to the struct's size, {}", name, size, sizeof(T));
  }
  return *pointer;
}

/// Element `index` of an array whose stride is its `struct_size`.
template <class T>
const T& sized_element(const T* first, std::int32_t index, std::string_view name) {
  const std::size_t offset = std::size_t{sized(first, name).struct_size} * index;
  return sized(reinterpret_cast<const T*>(reinterpret_cast<const char*>(first) + offset), name);
}

/// For the calls that list things by number until one is not found.
template <class Items>
const auto& numbered(const Items& items, std::int32_t index, std::string_view what) {
  if (index < 0 || index >= std::ssize(items)) {
    fail(ALIDADE_NOT_FOUND, "there is no {} number {}; there are {}", what, index, items.size());
  }
  return items[index];
}

/// Fills the caller's struct and keeps its `struct_size`.
template <class T>
void fill(T* to, std::string_view name, T value) {
  value.struct_size = sized(to, name).struct_size;
  *to = value;
}

}  // namespace alidade::host
