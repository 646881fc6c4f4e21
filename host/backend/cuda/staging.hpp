#pragma once

#include <array>
#include <cstdint>

#include "host/backend/backend.hpp"
#include "host/backend/cuda/handles.hpp"

namespace alidade::host {

/// Moves host matrices through pinned chunks on several threads, which is 3 to 4 times as fast as
/// one copy from pageable memory, and packs strided ones on the way.
class Staging {
 public:
  explicit Staging(Backend& backend) : backend_(&backend) {}

  void upload(const alidade_host& host, const StridedMatrix& from, void* to);
  void upload(const alidade_host& host, std::span<const Parcel> parcels, void* block);
  void download(const alidade_host& host, const void* from, const StridedMatrix& to);

 private:
  /// Twelve threads copy about as fast as PCIe 5 carries.
  static constexpr int kLanes = 12;

  struct Chunk {
    PinnedMemory memory;
    Event copied;
  };
  /// One thread's two chunks: it fills one while the other travels.
  struct Lane {
    std::array<Chunk, 2> chunks;
    int turn = 0;
  };

  template <class Move>
  void for_each_chunk(const alidade_host& host, std::int64_t count, std::int64_t element_size,
                      const Move& move);
  static void send(Chunk& chunk, std::int64_t bytes, void* to, cudaStream_t stream);

  Backend* backend_;
  std::array<Lane, kLanes> lanes_;
  Stream aside_ = make_stream(cudaStreamNonBlocking);
  Event arrived_ = make_event();
};

}  // namespace alidade::host
