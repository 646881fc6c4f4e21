// Random arrays in random layouts, and plain references for the reductions.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tests/support/harness.hpp"

namespace alidade::test {

using Extents = std::vector<std::int64_t>;

/// Stored by rows, without gaps.
alidade_array packed(const void* data, alidade_element_type type, const Extents& shape);

template <class T>
alidade_array packed(const std::vector<T>& values, const Extents& shape) {
  return packed(values.data(), element_type_of<T>(), shape);
}

/// One value, seen so many times.
template <class T>
alidade_array repeated(const T& value, std::int64_t count) {
  alidade_array array = packed(&value, element_type_of<T>(), {count});
  array.strides[0] = 0;
  return array;
}

/// With the results on the host.
alidade_reduce_job job_of(const char* reduction, const std::vector<alidade_array>& a,
                          const std::vector<alidade_array>& b,
                          std::vector<alidade_reduced>& results);

bool same_bits(const alidade_reduced& a, const alidade_reduced& b);

/// Returns where the bytes are on the CUDA device.
using UploadBytes = std::function<void*(const std::vector<std::uint8_t>&)>;

/// Checks a batch of each reduction and type against the reference, and that its bits are those of
/// each entry alone, packed, on `other`. With `upload`, most arrays are on the device.
void check_random_reductions(Context& context, Context& other, int seed,
                             const UploadBytes& upload = {});

}  // namespace alidade::test
