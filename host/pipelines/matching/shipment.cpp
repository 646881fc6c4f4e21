#include "host/pipelines/matching/shipment.hpp"

#include "host/backend/cpu/cpu_backend.hpp"
#include "host/graph/arrays.hpp"

namespace alidade::host {

std::int64_t Source::pitch() const {
  return content == Content::kKeypoints ? std::int64_t{sizeof(Keypoint)}
                                        : aligned(matrix.columns * matrix.element_size);
}

Source Source::shipped_to(char* place, bool place_on_host) const {
  StridedMatrix shipped = content == Content::kKeypoints
                              ? matrix_of(reinterpret_cast<float*>(place), matrix.rows, 2)
                              : matrix.packed_at(place);
  shipped.row_stride = pitch();
  return {shipped, content, place_on_host, true};
}

bool Source::is_ready(const Device& device) const {
  if (matrix.rows == 0) return true;
  if (!in_reach(device, on_host)) return false;
  const auto address = reinterpret_cast<std::uintptr_t>(matrix.data);
  if (content == Content::kKeypoints) {
    return matrix.type == ALIDADE_FLOAT32 && matrix.is_packed() && address % alignof(Keypoint) == 0;
  }
  return padded || (matrix.column_stride == matrix.element_size &&
                    matrix.columns * matrix.element_size == pitch() && matrix.row_stride > 0 &&
                    (address | matrix.row_stride) % kRowAlignment == 0);
}

void Shipment::clear() {
  from_host_.clear();
  from_device_.clear();
  bytes_ = 0;
}

std::int64_t Shipment::add(const Source& source) {
  if (source.matrix.rows == 0) return bytes_;
  const bool narrows =
      source.content == Source::Content::kKeypoints && source.matrix.type == ALIDADE_FLOAT64;
  (source.on_host ? from_host_ : from_device_)
      .push_back({source.matrix, bytes_, source.pitch(), narrows});
  return std::exchange(bytes_, bytes_ + source.bytes());
}

// The upload also covers the gaps between its parcels, so it comes first.
void Shipment::send(Device& device, char* block) const {
  if (!from_host_.empty()) device.upload(from_host_, block);
  for (const Parcel& parcel : from_device_) device.run(PackRows{parcel, block});
}

void Shipment::keep_on_host(Device& device, char* block) const {
  if (!from_host_.empty()) {
    device.lend([&](const alidade_host& host) { pack_on_threads(host, from_host_, block); });
  }
  for (Parcel parcel : from_device_) {
    char* place = block + std::exchange(parcel.offset, 0);
    const auto packed = device.allocate<char>(parcel.end());
    device.run(PackRows{parcel, packed.data()});
    device.download(packed.data(), StridedMatrix::packed(place, ALIDADE_UINT8, 1, parcel.end(), 1));
  }
}

}  // namespace alidade::host
