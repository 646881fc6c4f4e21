#include <cmath>
#include <limits>
#include <span>
#include <type_traits>

#include <alidade/element_type.hpp>
#include <alidade/half.hpp>

#include "host/formats/npy/header.hpp"
#include "host/formats/npy/npy.hpp"

namespace alidade::host::formats {
namespace {

template <class To>
bool holds(double value) {
  if constexpr (std::is_integral_v<To>) {
    return value >= 0 && value <= std::numeric_limits<To>::max() && static_cast<To>(value) == value;
  } else {
    return !(std::abs(value) > std::numeric_limits<To>::max()) || std::isinf(value);
  }
}

template <class From, class To>
void convert_from(const void* data, std::span<To> to, const std::filesystem::path& path) {
  const auto* from = static_cast<const From*>(data);
  for (To& element : to) {
    const auto value = static_cast<double>(*from++);
    if (!holds<To>(value)) [[unlikely]] {
      fail_in(path, fmt::format("it has the value {}, which {} cannot hold", value,
                                alidade_element_name(element_type_of<To>())));
    }
    element = static_cast<To>(value);
  }
}

template <class To, class... Numbers>
void convert_among(const alidade_array& from, std::span<To> to, const std::filesystem::path& path) {
  if (from.type == ALIDADE_FLOAT16) convert_from<Half>(from.data, to, path);
  ((from.type == element_type_of<Numbers>() ? convert_from<Numbers>(from.data, to, path) : void()),
   ...);
}

template <class To>
void convert_to(const alidade_array& from, char* to, std::size_t count,
                const std::filesystem::path& path) {
  convert_among<To, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                std::uint16_t, std::uint32_t, std::uint64_t, float, double>(
      from, {reinterpret_cast<To*>(to), count}, path);
}

}  // namespace

void Npy::convert(alidade_element_type type) {
  if (type == array_.type) return;
  const auto fill = type == ALIDADE_UINT8     ? convert_to<std::uint8_t>
                    : type == ALIDADE_FLOAT32 ? convert_to<float>
                    : type == ALIDADE_FLOAT64 ? convert_to<double>
                                              : nullptr;
  if (fill == nullptr) {
    refuse("type is {}; it must be uint8, float32 or float64", alidade_element_name(type));
  }
  const std::int64_t size = alidade_element_size(type);
  auto converted = allocate(count_ * size);
  fill(array_, converted.get(), count_, path_);
  for (std::int64_t& stride : array_.strides) {
    stride = stride / alidade_element_size(array_.type) * size;
  }
  data_ = std::move(converted);
  array_.data = data_.get();
  array_.type = type;
}

}  // namespace alidade::host::formats
