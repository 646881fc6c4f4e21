// Finding the pairs of factors that make each block of the reduced matrix.
#pragma once

#include <cstdint>

#include "host/backend/data_operations.hpp"
#include "host/backend/kernels/each.hpp"

namespace alidade::host::kernels {

/// The right factors that one left factor may pair with.
struct Partners {
  std::int32_t begin, end;

  ALIDADE_FN Partners(const Pairing& pairing, std::int64_t left)
      : begin(static_cast<std::int32_t>(left)), end(begin + 1) {
    if (pairing.left_tracks == nullptr) return;
    begin = pairing.right_starts[pairing.left_tracks[left] - pairing.first_track];
    end = pairing.right_starts[pairing.left_tracks[left] - pairing.first_track + 1];
  }
};

template <class Visit>
ALIDADE_FN void for_each_partner(const Pairing& pairing, std::int64_t left, const Visit& visit) {
  const Partners partners(pairing, left);
  const std::int32_t row = pairing.left_index[left];
  for (std::int32_t right = partners.begin; right < partners.end; ++right) {
    const std::int32_t column = pairing.right_index[right];
    if (!pairing.lower_only || column <= row) visit(right, row, column);
  }
}

ALIDADE_FN std::int64_t element(const BoundPairs& job, std::int64_t left) {
  const Partners partners(job.pairing, left);
  return partners.end - partners.begin;
}

ALIDADE_FN void element(const SampleBlocks& job, std::int64_t left) {
  if (job.pairing.left_index[left] % job.row_step != job.row_step / 2) return;
  for_each_partner(job.pairing, left, [&](std::int32_t, std::int64_t row, std::int32_t column) {
    raise_flag(job.flags + row / job.row_step * job.columns + column);
  });
}

ALIDADE_FN std::int64_t element(const CountFlags& job, std::int64_t i) { return job.flags[i]; }

ALIDADE_FN std::int64_t element(const CountPairs& job, std::int64_t left) {
  std::int32_t count = 0;
  for_each_partner(job.pairing, left, [&](std::int32_t, std::int32_t, std::int32_t) { ++count; });
  return job.counts[left] = count;
}

template <class Executor>
void run(const Executor& executor, const SumBefore& job) {
  executor.exclusive_sum(job.values, job.count);
}

ALIDADE_FN void element(const ListPairs& job, std::int64_t left) {
  std::int32_t at = job.offsets[left];
  for_each_partner(job.pairing, left, [&](std::int32_t right, std::int32_t, std::int32_t column) {
    job.left[at] = static_cast<std::int32_t>(left);
    job.right[at] = right;
    job.columns[at++] = column;
  });
}

ALIDADE_FN bool begins_block(const SortedPairs& pairs, std::int64_t i) {
  return i == 0 || pairs.left_index[pairs.left[i]] != pairs.left_index[pairs.left[i - 1]] ||
         pairs.right_index[pairs.right[i]] != pairs.right_index[pairs.right[i - 1]];
}

ALIDADE_FN std::int64_t element(const CountBlocks& job, std::int64_t i) {
  return job.heads[i] = begins_block(job.pairs, i) ? 1 : 0;
}

ALIDADE_FN void element(const ListBlocks& job, std::int64_t i) {
  const std::int64_t block = job.offsets[i];
  if (i + 1 == job.count) job.starts[job.block_count] = job.count;
  if (block == (i + 1 < job.count ? job.offsets[i + 1] : job.block_count)) return;
  job.starts[block] = static_cast<std::int32_t>(i);
  job.variables[2 * block] = job.pairs.left_index[job.pairs.left[i]];
  job.variables[2 * block + 1] = job.pairs.right_index[job.pairs.right[i]];
}

}  // namespace alidade::host::kernels
