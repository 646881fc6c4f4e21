// The matching operations. Beside the kernel layer, their executor has for_each_query(), sort() for
// lists of keys, and emit() for EmitBest and EmitListed.
#pragma once

#include "host/backend/kernels/each.hpp"
#include "host/backend/kernels/match_gate.hpp"
#include "host/backend/kernels/match_lists.hpp"

namespace alidade::host::kernels {

/// Packs 16 bytes of a row, or all of a shorter one.
struct PackChunk {
  static constexpr std::int64_t kBytes = 16;
  PackRows job;
  std::int64_t chunks;  // in a row

  ALIDADE_FN void operator()(std::int64_t i) const {
    const Parcel& parcel = job.parcel;
    const std::int64_t row = i / chunks;
    const std::int64_t begin = i % chunks * kBytes;
    parcel.pack_row(row, begin, parcel.pitch < kBytes ? parcel.pitch : begin + kBytes,
                    job.block + parcel.offset + row * parcel.pitch + begin);
  }
};

template <class Executor>
void run(const Executor& executor, const PackRows& job) {
  const std::int64_t chunks = (job.parcel.pitch + PackChunk::kBytes - 1) / PackChunk::kBytes;
  executor.for_each(job.parcel.from.rows * chunks, PackChunk{job, chunks});
}

template <class Executor>
void run(const Executor& executor, const OpenGate& job) {
  executor.for_each_query(job.portions, job.portions.segments, job);
}

template <class Executor>
void run(const Executor& executor, const MergeSegments& job) {
  executor.for_each_query(job.portions, job.groups, job);
}

template <class Executor>
void run(const Executor& executor, const FindBounds& job) {
  executor.for_each_query(job.portions, 1, job);
}

template <class Executor>
void run(const Executor& executor, const FindOwners& job) {
  executor.for_each_query(job.portions, 1, job);
}

template <class Executor>
void run(const Executor& executor, const EmitBest& job) {
  executor.emit(job);
}

template <class Executor>
void run(const Executor& executor, const CountMarks& job) {
  executor.for_each_query(job.portions, job.portions.segments, job);
  executor.exclusive_sum(job.part_starts, job.portions.slots() * job.portions.segments + 1);
  executor.reduce(job.portions.slots() + 1, GatherStarts{job}, job.report);
}

template <class Executor>
void run(const Executor& executor, const ListMarks& job) {
  executor.for_each_query(job.portions, job.portions.segments, job);
}

template <class Executor>
void run(const Executor& executor, const TakeBest& job) {
  executor.for_each_query(job.portions, 1, job);
}

template <class Executor>
void run(const Executor& executor, const KeepListed& job) {
  executor.sort(job.lists, job.portions.slots());
  executor.for_each_query(job.portions, 1, job);
  executor.exclusive_sum(job.kept_starts, job.portions.slots() + 1);
  executor.for_each(1, ReportKept{job});
}

template <class Executor>
void run(const Executor& executor, const EmitListed& job) {
  executor.emit(job);
  executor.for_each(job.portions.list.count, NotePortionEnd{job});
}

}  // namespace alidade::host::kernels
