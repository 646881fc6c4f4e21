#include "host/backend/cuda/staging.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/host_copy.hpp"

namespace alidade::host {
namespace {

using kernel::check;

constexpr std::int64_t kChunkBytes = 1 << 20;
/// A smaller piece is packed sooner than another thread wakes.
constexpr std::int64_t kLeastPieceBytes = 256 << 10;

/// Packs past the cache where it can. The device reads lines that are still in a core's cache so
/// slowly that this doubles an upload's speed (15 to 32 GB/s for 25 MB, on a Xeon with an H100).
void pack_for_device(const StridedMatrix& from, std::int64_t begin, std::int64_t end, char* to) {
#ifdef __SSE2__
  if (from.is_packed()) {
    const std::int64_t vectors = (end - begin) * from.element_size / 16;
    const auto* source =
        reinterpret_cast<const __m128i*>(from.at(0, 0) + begin * from.element_size);
    for (std::int64_t i = 0; i < vectors; ++i) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to) + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence();
    begin += vectors * 16 / from.element_size;
    to += vectors * 16;
  }
#endif
  pack(from, begin, end, to);
}

}  // namespace

/// Calls `move(chunk, begin, end)` with a free chunk for each piece of the matrix's elements.
template <class Move>
void Staging::for_each_chunk(const alidade_host& host, const StridedMatrix& matrix,
                             const Move& move) {
  const std::int64_t count = matrix.rows * matrix.columns;
  const std::int64_t piece =
      std::clamp(matrix.bytes() / kLanes, kLeastPieceBytes, kChunkBytes) / matrix.element_size;
  const std::int64_t lanes = std::min<std::int64_t>(kLanes, (count + piece - 1) / piece);
  // Made here and not by whichever thread comes first, so that a repeated call allocates nothing.
  for (int k = 0; k < lanes; ++k) {
    for (Chunk& chunk : lanes_[k].chunks) {
      if (!chunk.memory) chunk = {make_pinned(kChunkBytes), make_event()};
    }
  }

  std::atomic<std::int64_t> next = 0;
  kernel::Cpu(host).for_each_range(lanes, 1, [&](std::int64_t k, std::int64_t /*end*/) {
    const DeviceScope scope(*backend_);
    Lane& lane = lanes_[k];
    for (auto begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      Chunk& chunk = lane.chunks[lane.turn ^= 1];
      check(cudaEventSynchronize(chunk.copied.get()));
      move(chunk, begin, std::min(count, begin + piece));
    }
  });
}

void Staging::upload(const alidade_host& host, const StridedMatrix& from, void* to) {
  auto* stream = static_cast<cudaStream_t>(host.stream);
  for_each_chunk(host, from, [&](Chunk& chunk, std::int64_t begin, std::int64_t end) {
    pack_for_device(from, begin, end, chunk.memory.get());
    check(cudaMemcpyAsync(static_cast<char*>(to) + begin * from.element_size, chunk.memory.get(),
                          (end - begin) * from.element_size, cudaMemcpyHostToDevice, stream));
    check(cudaEventRecord(chunk.copied.get(), stream));
  });
}

void Staging::download(const alidade_host& host, const void* from, const StridedMatrix& to) {
  auto* stream = static_cast<cudaStream_t>(host.stream);
  for_each_chunk(host, to, [&](Chunk& chunk, std::int64_t begin, std::int64_t end) {
    check(cudaMemcpyAsync(chunk.memory.get(),
                          static_cast<const char*>(from) + begin * to.element_size,
                          (end - begin) * to.element_size, cudaMemcpyDeviceToHost, stream));
    check(cudaEventRecord(chunk.copied.get(), stream));
    check(cudaEventSynchronize(chunk.copied.get()));
    unpack(chunk.memory.get(), begin, end, to);
  });
}

}  // namespace alidade::host
