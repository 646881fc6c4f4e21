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
  void download(const alidade_host& host, const void* from, const StridedMatrix& to);

 private:
  /// Eight threads copy about as fast as PCIe 5 carries.
  static constexpr int kLanes = 8;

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
  void for_each_chunk(const alidade_host& host, const StridedMatrix& matrix, const Move& move);

  Backend* backend_;
  std::array<Lane, kLanes> lanes_;
};

}  // namespace alidade::host
