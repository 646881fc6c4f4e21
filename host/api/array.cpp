#include <algorithm>
#include <array>

#include <alidade/dlpack.h>
#include <dlpack/dlpack.h>

#include "host/api/guard.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

namespace {

struct ElementType {
  alidade_element_type type;
  const char* name;
  std::uint8_t dlpack_code;
  std::uint8_t bits;
};

constexpr std::array<ElementType, 12> kElementTypes{{
    {ALIDADE_INT8, "int8", kDLInt, 8},
    {ALIDADE_INT16, "int16", kDLInt, 16},
    {ALIDADE_INT32, "int32", kDLInt, 32},
    {ALIDADE_INT64, "int64", kDLInt, 64},
    {ALIDADE_UINT8, "uint8", kDLUInt, 8},
    {ALIDADE_UINT16, "uint16", kDLUInt, 16},
    {ALIDADE_UINT32, "uint32", kDLUInt, 32},
    {ALIDADE_UINT64, "uint64", kDLUInt, 64},
    {ALIDADE_FLOAT16, "float16", kDLFloat, 16},
    {ALIDADE_BFLOAT16, "bfloat16", kDLBfloat, 16},
    {ALIDADE_FLOAT32, "float32", kDLFloat, 32},
    {ALIDADE_FLOAT64, "float64", kDLFloat, 64},
}};

ElementType describe(alidade_element_type type) {
  const auto* found = std::ranges::find(kElementTypes, type, &ElementType::type);
  return found != kElementTypes.end() ? *found : ElementType{type, "unknown", 0, 0};
}

void check_rank(std::int64_t rank, const char* name) {
  if (rank < 0 || rank > ALIDADE_MAX_RANK) {
    refuse("{} has rank {}; the most is {}", name, rank, int{ALIDADE_MAX_RANK});
  }
}

alidade_array from_dlpack(const DLTensor& tensor) {
  const DLDataType dtype = tensor.dtype;
  const auto* element = std::ranges::find_if(kElementTypes, [&](const ElementType& each) {
    return each.dlpack_code == dtype.code && each.bits == dtype.bits && dtype.lanes == 1;
  });
  if (element == kElementTypes.end()) {
    refuse("tensor has the type code {} with {} bits and {} lanes, which is no element type",
           dtype.code, dtype.bits, dtype.lanes);
  }
  const DLDeviceType place = tensor.device.device_type;
  if (place != kDLCPU && place != kDLCUDAHost && place != kDLCUDA) {
    refuse("tensor is on a device of type {}; it must be on the host or CUDA", int{place});
  }
  check_rank(tensor.ndim, "tensor");

  alidade_array array{};
  array.type = element->type;
  array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  array.device = place == kDLCUDA ? ALIDADE_CUDA : ALIDADE_CPU;
  array.device_index = place == kDLCUDA ? tensor.device.device_id : 0;
  array.rank = tensor.ndim;
  std::int64_t packed_stride = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    array.shape[axis] = (&required(tensor.shape, "tensor.shape"))[axis];
    array.strides[axis] =
        (tensor.strides != nullptr ? tensor.strides[axis] : packed_stride) * (dtype.bits / 8);
    packed_stride *= array.shape[axis];
  }
  return array;
}

DLTensor to_dlpack(const alidade_array& array, std::int64_t* extents) {
  const ElementType element = describe(array.type);
  if (element.bits == 0) refuse("array.type is {}, which is no element type", array.type);
  if (array.device > ALIDADE_CUDA) refuse("array.device is {}, which is no device", array.device);
  check_rank(array.rank, "array");
  std::int64_t* strides = extents + ALIDADE_MAX_RANK;
  const int size = element.bits / 8;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.strides[axis] % size != 0) {
      refuse("array has a stride of {} bytes, but DLPack counts in whole elements of {}",
             array.strides[axis], size);
    }
    extents[axis] = array.shape[axis];
    strides[axis] = array.strides[axis] / size;
  }
  return {array.data,
          {array.device == ALIDADE_CUDA ? kDLCUDA : kDLCPU, array.device_index},
          static_cast<int>(array.rank),
          {element.dlpack_code, element.bits, 1},
          extents,
          strides,
          0};
}

}  // namespace

int64_t alidade_element_size(alidade_element_type type) { return describe(type).bits / 8; }

const char* alidade_element_name(alidade_element_type type) { return describe(type).name; }

alidade_status alidade_array_from_dlpack(const void* tensor, alidade_array* array,
                                         alidade_error** error) {
  return guard(error, [&] {
    fill(array, "array", from_dlpack(required(static_cast<const DLTensor*>(tensor), "tensor")));
  });
}

alidade_status alidade_array_to_dlpack(const alidade_array* array, void* tensor, int64_t* extents,
                                       alidade_error** error) {
  return guard(error, [&] {
    required(static_cast<DLTensor*>(tensor), "tensor") =
        to_dlpack(sized(array, "array"), &required(extents, "extents"));
  });
}
