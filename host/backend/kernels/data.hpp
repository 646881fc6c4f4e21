// The data operations, for any back end's executor.
#pragma once

#include <cstdint>

#include "host/backend/data_operations.hpp"
#include "host/backend/kernels/pairs.hpp"

namespace alidade::host::kernels {

template <class T>
ALIDADE_FN T& entry_of(const StridedMatrix& matrix, std::int64_t row, std::int64_t column) {
  return *reinterpret_cast<T*>(matrix.at(row, column));
}

/// Calls `visit` with an unsigned integer of the widest size that divides `bytes`.
template <class Visit>
void with_word(std::int64_t bytes, const Visit& visit) {
  if (bytes % 8 == 0) {
    visit(std::uint64_t{});
  } else if (bytes % 4 == 0) {
    visit(std::uint32_t{});
  } else {
    visit(std::uint8_t{});
  }
}

template <class From, class To>
struct CopyRow {
  CopyMatrix job;
  int words;  // in one element

  ALIDADE_FN void operator()(std::int64_t i) const {
    const std::int64_t from = job.from_rows(i);
    const std::int64_t to = job.to_rows(i);
    for (std::int64_t column = 0; to >= 0 && column < job.from.columns; ++column) {
      for (int word = 0; word < words; ++word) {
        (&entry_of<To>(job.to, to, column))[word] =
            static_cast<To>((&entry_of<From>(job.from, from, column))[word]);
      }
    }
  }
};

template <class Executor>
void run(const Executor& executor, const CopyMatrix& job) {
  if (job.from.type == job.to.type) {
    with_word(job.from.element_size, [&]<class Word>(Word) {
      const auto words = static_cast<int>(job.from.element_size / sizeof(Word));
      executor.for_each(job.from.rows, CopyRow<Word, Word>{job, words});
    });
  } else if (job.from.type == ALIDADE_FLOAT32) {
    executor.for_each(job.from.rows, CopyRow<float, double>{job, 1});
  } else {
    executor.for_each(job.from.rows, CopyRow<double, float>{job, 1});
  }
}

/// Indices are read as unsigned, so that negative ones are out of range too.
template <class Unsigned>
struct ImportIndex {
  ImportIndices job;

  ALIDADE_FN IndexFaults operator()(std::int64_t row) const {
    const Unsigned index = entry_of<Unsigned>(job.from, row, 0);
    if (job.from.data != job.to) job.to[row] = static_cast<std::int32_t>(index);
    const Lowest here{static_cast<std::int32_t>(row)};
    const bool absent = index >= static_cast<Unsigned>(job.limit) ||
                        (job.removed != nullptr && job.removed[index] != 0);
    return {absent ? here : Lowest{},
            row > 0 && entry_of<Unsigned>(job.from, row - 1, 0) > index ? here : Lowest{}};
  }
};

template <class Executor>
void run(const Executor& executor, const ImportIndices& job) {
  if (job.from.element_size == 4) {
    executor.reduce(job.from.rows, ImportIndex<std::uint32_t>{job}, job.report);
  } else {
    executor.reduce(job.from.rows, ImportIndex<std::uint64_t>{job}, job.report);
  }
}

template <class Executor>
void run(const Executor& executor, const kernel::Grouping& job) {
  executor.group(job);
}

template <class Executor>
void run(const Executor& executor, const FindStarts& job) {
  executor.for_each(std::int64_t{job.key_count} + 1,
                    kernel::FindStart{job.sorted_keys, job.count, job.starts, job.first_key});
}

template <class Executor>
void run(const Executor& executor, const Number& job) {
  executor.for_each(job.count, kernel::CountUp{job.to, job.first});
}

template <class Word>
struct PermuteRecord {
  Permute job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const std::int64_t words = job.record_bytes / sizeof(Word);
    const Word* from = static_cast<const Word*>(job.from) + job.order[i] * words;
    for (int k = 0; k < words; ++k) static_cast<Word*>(job.to)[i * words + k] = from[k];
  }
};

template <class Executor>
void run(const Executor& executor, const Permute& job) {
  with_word(job.record_bytes,
            [&]<class Word>(Word) { executor.for_each(job.count, PermuteRecord<Word>{job}); });
}

struct FindSegment {
  Pieces pieces;

  ALIDADE_FN void operator()(std::int64_t piece) const {
    pieces.segment_of[piece] = kernel::partition_point(
        pieces.segment_count, [&](std::int32_t s) { return pieces.first(s + 1) <= piece; });
  }
};

template <class Executor>
void run(const Executor& executor, const FindPieces& job) {
  executor.for_each(job.pieces.count, FindSegment{job.pieces});
}

struct Square {
  const double* values;

  ALIDADE_FN double operator()(std::int64_t i) const { return values[i] * values[i]; }
};

template <class Executor>
void run(const Executor& executor, const SumSquares& job) {
  executor.reduce(job.count, Square{job.values}, job.report);
}

ALIDADE_FN double element(const SumUnmarkedSquares& job, std::int64_t i) {
  return job.marked[i / job.rows] == 0 ? job.values[i] * job.values[i] : 0;
}

struct CheckRow {
  FindNonFinite job;

  ALIDADE_FN Lowest operator()(std::int64_t row) const {
    for (std::int64_t column = 0; column < job.values.columns; ++column) {
      const double value = job.values.type == ALIDADE_FLOAT32
                               ? entry_of<float>(job.values, row, column)
                               : entry_of<double>(job.values, row, column);
      // The square, since that is what the solver has to hold.
      if (!isfinite(value * value)) {
        return {job.origin != nullptr ? job.origin[row]
                                      : job.first + static_cast<std::int32_t>(row)};
      }
    }
    return {};
  }
};

template <class Executor>
void run(const Executor& executor, const FindNonFinite& job) {
  executor.reduce(job.values.rows, CheckRow{job}, job.report);
}

}  // namespace alidade::host::kernels
