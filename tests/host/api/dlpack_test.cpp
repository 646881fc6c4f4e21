#include <array>

#include <dlpack/dlpack.h>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

TEST_CASE("A compact DLPack tensor with an offset becomes a packed array") {
  std::array<float, 32> data{};
  std::array<std::int64_t, 3> shape{2, 3, 5};
  DLTensor tensor{data.data(), {kDLCUDA, 1}, 3, {kDLFloat, 32, 1}, shape.data(), nullptr, 8};
  auto array = blank<alidade_array>();
  call(alidade_array_from_dlpack, &tensor, &array);
  CHECK(array.data == &data[2]);
  CHECK(array.type == ALIDADE_FLOAT32);
  CHECK(array.device == ALIDADE_CUDA);
  CHECK(array.device_index == 1);
  CHECK(std::vector(array.shape, array.shape + array.rank) == std::vector<std::int64_t>{2, 3, 5});
  CHECK(std::vector(array.strides, array.strides + 3) == std::vector<std::int64_t>{60, 20, 4});

  tensor.dtype.lanes = 4;
  check_failure([&] { call(alidade_array_from_dlpack, &tensor, &array); }, ALIDADE_INVALID_ARGUMENT,
                {"4 lanes"});
}

TEST_CASE("A strided array of any type survives the way to DLPack and back") {
  std::array<double, 64> data{};
  std::array<std::int64_t, std::size_t{2} * ALIDADE_MAX_RANK> extents{};
  DLTensor tensor;
  for (alidade_element_type type = ALIDADE_INT8; type <= ALIDADE_FLOAT64; ++type) {
    alidade_array array = alidade_matrix(data.data(), type, 4, 3);
    array.strides[0] = 7 * alidade_element_size(type);
    call(alidade_array_to_dlpack, &array, &tensor, extents.data());
    CHECK(tensor.strides[0] == 7);
    CHECK(tensor.dtype.bits == 8 * alidade_element_size(type));
    auto back = blank<alidade_array>();
    call(alidade_array_from_dlpack, &tensor, &back);
    CHECK(back.type == type);
    CHECK(back.data == array.data);
    CHECK(std::ranges::equal(back.shape, array.shape));
    CHECK(std::ranges::equal(back.strides, array.strides));
  }

  alidade_array uneven = matrix(data.data(), 4, 3);
  uneven.strides[0] = 28;
  check_failure([&] { call(alidade_array_to_dlpack, &uneven, &tensor, extents.data()); },
                ALIDADE_INVALID_ARGUMENT, {"28 bytes"});
}

}  // namespace
}  // namespace alidade::test
