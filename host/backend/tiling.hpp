#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::host {

ALIDADE_FN constexpr std::int32_t tiles_over(std::int32_t count, std::int32_t tile) {
  return (count + tile - 1) / tile;
}

}  // namespace alidade::host
