#include "host/backend/cuda/staging.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstring>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/host_copy.hpp"

namespace alidade::host {
namespace {

using kernel::check;

constexpr std::int64_t kChunkBytes = 1 << 20;
/// A smaller piece is packed sooner than another thread wakes.
constexpr std::int64_t kLeastPieceBytes = 256 << 10;

/// Copies past the cache where it can. The device reads lines that are still in a core's cache so
/// slowly that this doubles an upload's speed (15 to 32 GB/s for 25 MB, on a Xeon with an H100).
/// Four runs at once keep more loads in flight, which gains a third. `to` is aligned to 16 bytes.
void copy_for_device(char* to, const char* from, std::int64_t bytes) {
  std::int64_t done = 0;
#ifdef __SSE2__
  constexpr std::int64_t kLine = 64;
  const auto stream = [&](std::int64_t begin, std::int64_t count) {
    for (std::int64_t i = begin; i < begin + count; i += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  };
  // Lines that are written in parts go to memory in parts.
  done =
      std::min<std::int64_t>(-reinterpret_cast<std::intptr_t>(to) & (kLine - 1), bytes / 16 * 16);
  stream(0, done);
  const std::int64_t run = (bytes - done) / (4 * kLine) * kLine;
  for (std::int64_t line = done; line < done + run; line += kLine) {
    for (std::int64_t k = 0; k < 4; ++k) stream(line + k * run, kLine);
  }
  done += 4 * run;
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

/// Calls `move(chunk, begin, end)` with a free chunk for each piece of `count` elements.
template <class Move>
void Staging::for_each_chunk(const alidade_host& host, std::int64_t count,
                             std::int64_t element_size, const Move& move) {
  // Every lane gets as many pieces, since one more for any would hold up all.
  const std::int64_t lanes = std::min<std::int64_t>(
      kLanes, (count * element_size + kLeastPieceBytes - 1) / kLeastPieceBytes);
  if (lanes == 0) return;
  const std::int64_t longest = kChunkBytes / element_size;
  const std::int64_t pieces = (count + lanes * longest - 1) / (lanes * longest) * lanes;
  const std::int64_t piece = (count + pieces - 1) / pieces;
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

void Staging::send(Chunk& chunk, std::int64_t bytes, void* to, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, chunk.memory.get(), bytes, cudaMemcpyHostToDevice, stream));
  check(cudaEventRecord(chunk.copied.get(), stream));
}

void Staging::upload(const alidade_host& host, const StridedMatrix& from, void* to) {
  const std::int64_t size = from.element_size;
  const auto move = [&](Chunk& chunk, std::int64_t begin, std::int64_t end) {
    if (from.is_packed()) {
      copy_for_device(chunk.memory.get(), from.at(0, 0) + begin * size, (end - begin) * size);
    } else {
      pack(from, begin, end, chunk.memory.get());
    }
    send(chunk, (end - begin) * size, static_cast<char*>(to) + begin * size,
         static_cast<cudaStream_t>(host.stream));
  };
  for_each_chunk(host, from.rows * from.columns, size, move);
}

void Staging::upload(const alidade_host& host, std::span<const Parcel> parcels, void* block) {
  constexpr std::int64_t kUnit = 16;
  const std::int64_t bytes = parcels.back().end();
  const auto move = [&](Chunk& chunk, std::int64_t first_unit, std::int64_t end_unit) {
    const std::int64_t begin = first_unit * kUnit;
    const std::int64_t end = std::min(end_unit * kUnit, bytes);
    pack_parcels(parcels, begin, end, chunk.memory.get(), copy_for_device);
    send(chunk, end - begin, static_cast<char*>(block) + begin, aside_.get());
  };
  for_each_chunk(host, (bytes + kUnit - 1) / kUnit, kUnit, move);
  check(cudaEventRecord(arrived_.get(), aside_.get()));
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(host.stream), arrived_.get()));
}

void Staging::download(const alidade_host& host, const void* from, const StridedMatrix& to) {
  auto* stream = static_cast<cudaStream_t>(host.stream);
  for_each_chunk(host, to.rows * to.columns, to.element_size,
                 [&](Chunk& chunk, std::int64_t begin, std::int64_t end) {
                   check(cudaMemcpyAsync(
                       chunk.memory.get(), static_cast<const char*>(from) + begin * to.element_size,
                       (end - begin) * to.element_size, cudaMemcpyDeviceToHost, stream));
                   check(cudaEventRecord(chunk.copied.get(), stream));
                   check(cudaEventSynchronize(chunk.copied.get()));
                   unpack(chunk.memory.get(), begin, end, to);
                 });
}

}  // namespace alidade::host
