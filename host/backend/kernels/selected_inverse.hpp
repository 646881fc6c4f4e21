// The entries of Z = (L Lᵀ)⁻¹ on the pattern of L, by Takahashi's recurrence. For a strip of
// columns J and the rows B below it, with the multipliers M = L_JJ⁻¹ and N = L_BJ M,
//   Z_BJ = −Z_BB N    and    Z_JJ = MᵀM − Z_BJᵀ N.
// All of Z_BB is on the pattern, in later columns. A thread owns one row of a strip.
#pragma once

#include "host/backend/kernels/front_tiles.hpp"
#include "host/backend/kernels/row.hpp"

namespace alidade::host::kernels {

/// Finds entries of the inverse by rank. Most are at or just past the last one's row.
class InverseReader {
 public:
  ALIDADE_FN explicit InverseReader(const InvertStrips& job) : job_(&job) {}

  ALIDADE_FN double operator()(std::int32_t a, std::int32_t b) {
    const std::int32_t column = lesser(a, b);
    const std::int32_t rank = a < b ? b : a;
    if (column < owner_.first_rank || column >= owner_.first_rank + owner_.pivots) {
      owner_ = job_->tree.fronts[job_->front_of_rank[column]];
      last_ = 0;
    }
    const int row = rank - owner_.first_rank;
    const Columns<double> panel{job_->values + owner_.panel, owner_.rows};
    return panel(row < owner_.pivots ? row : owner_.pivots + find(rank),
                 column - owner_.first_rank);
  }

 private:
  ALIDADE_FN int find(std::int32_t rank) {
    const std::int32_t* ranks = job_->tree.border_ranks + owner_.border;
    if (ranks[last_] < rank) ++last_;
    if (ranks[last_] == rank) return last_;
    last_ = 0;
    for (int end = owner_.rows - owner_.pivots; end - last_ > 1;) {
      const int middle = last_ + (end - last_) / 2;
      (ranks[middle] <= rank ? last_ : end) = middle;
    }
    return last_;
  }

  const InvertStrips* job_;
  Front owner_{};
  int last_ = 0;
};

class StripRow {
 public:
  ALIDADE_FN StripRow(const InvertStrips& job, const Strip& strip, int offset)
      : job_(&job),
        front_(job.tree.fronts[strip.front]),
        panel_{job.values + front_.panel, front_.rows},
        first_(strip.column),
        width_(lesser(kWidth, front_.pivots - first_)),
        row_(strip.row + offset),
        exists_(row_ < (strip.row == first_ ? first_ + width_ : front_.rows)) {}

  [[nodiscard]] ALIDADE_FN bool exists() const { return exists_; }

  /// Sets this row of M or N.
  ALIDADE_FN void normalise() const {
    double* result = multipliers(row_);
    for (int c = width_ - 1; c >= 0; --c) {
      const int column = first_ + c;
      double sum = below() ? panel_(row_, column) : static_cast<double>(row_ == column);
      for (int k = c + 1; k < width_; ++k) sum -= result[k] * panel_(first_ + k, column);
      result[c] = sum * panel_(column, column);
    }
  }

  /// Sets this row of Z, and its mirror image among the pivots.
  ALIDADE_FN void recur() const {
    Sums sums{};
    const int end = first_ + width_;
    if (!below()) {
      for (int k = row_; k < end; ++k) sums += load(k) * multipliers(k)[row_ - first_];
    }
    const int in_panel = row_ < front_.pivots ? front_.rows : front_.pivots;
    for (int k = end; k < in_panel; ++k) {
      sums += load(k) * -(k < row_ ? panel_(row_, k) : panel_(k, row_));
    }
    InverseReader inverse(*job_);
    const std::int32_t* ranks = job_->tree.border_ranks + front_.border;
    for (int k = in_panel; k < front_.rows; ++k) {
      sums += load(k) * -inverse(ranks[row_ - front_.pivots], ranks[k - front_.pivots]);
    }
    ALIDADE_UNROLL
    for (int c = 0; c < kWidth; ++c) {
      if (c >= width_ || first_ + c > row_) continue;
      panel_(row_, first_ + c) = sums[c];
      if (row_ < front_.pivots) panel_(first_ + c, row_) = sums[c];
    }
  }

 private:
  static constexpr int kWidth = Strip::kColumns;
  using Sums = Row<double, kWidth>;

  [[nodiscard]] ALIDADE_FN bool below() const { return row_ >= first_ + width_; }
  /// They lie where the strip does in the values, but by rows.
  [[nodiscard]] ALIDADE_FN double* multipliers(std::int64_t row) const {
    return job_->multipliers + front_.panel + first_ * panel_.leading + row * width_;
  }
  /// The lanes past the strip's width hold other rows' numbers, and are never stored.
  [[nodiscard]] ALIDADE_FN Sums load(int row) const { return Sums::load(multipliers(row)); }

  const InvertStrips* job_;
  Front front_;
  Columns<double> panel_;
  int first_, width_, row_;
  bool exists_;
};

struct InvertStripRow {
  InvertStrips job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const StripRow row(job, job.strips[i / Strip::kRows], static_cast<int>(i % Strip::kRows));
    if (!row.exists()) return;
    if (job.stage == InvertStrips::Stage::kNormalise) {
      row.normalise();
    } else {
      row.recur();
    }
  }
};

template <class Kernels>
void run(const Kernels& kernels, const InvertStrips& job) {
  kernels.for_each(job.count * Strip::kRows, InvertStripRow{job}, 4 * Strip::kRows);
}

}  // namespace alidade::host::kernels
