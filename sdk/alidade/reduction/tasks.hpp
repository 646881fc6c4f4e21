/// Finding a job's task, and an element's place.
#pragma once

#include <cstdint>

#include <alidade/plugin/reduction.h>
#include <alidade/portable.hpp>

namespace alidade::reduction {

ALIDADE_FN const alidade_reduce_task& task_of(const alidade_reduce_task* tasks, std::int32_t count,
                                              std::int64_t job) {
  while (count > 1) {
    const std::int32_t half = count / 2;
    if (tasks[half].first_job <= job) tasks += half;
    count -= half;
  }
  return *tasks;
}

/// What one job does: a piece of each of its task's results from `first` to below `end`.
struct Share {
  ALIDADE_FN Share(const alidade_reduce_task& task, std::int64_t job) {
    const auto own = static_cast<std::uint32_t>(job - task.first_job);
    const auto pieces = static_cast<std::uint32_t>(task.pieces);
    first = std::int64_t{own / pieces} * task.bunch;
    end = first + task.bunch < task.results ? first + task.bunch : task.results;
    piece = static_cast<std::int32_t>(own % pieces);
    first_piece = task.first_piece + first * pieces;
  }

  std::int64_t first, end;
  std::int64_t first_piece;  ///< Of its result, if that has several.
  std::int32_t piece;
};

/// Walks over an array's elements by rows. It divides only at the start and from plane to plane.
class Cursor {
 public:
  ALIDADE_FN Cursor(const alidade_layout& layout, std::int64_t index)
      : layout_(&layout), index_(index) {
    seek();
  }

  template <class T = char>
  [[nodiscard]] ALIDADE_FN const T* at() const {
    return reinterpret_cast<const T*>(at_);
  }
  [[nodiscard]] ALIDADE_FN std::int64_t stride() const { return layout_->strides[0]; }
  [[nodiscard]] ALIDADE_FN std::int64_t column() const { return column_; }
  /// In this row.
  [[nodiscard]] ALIDADE_FN std::int64_t left() const { return layout_->extents[0] - column_; }
  [[nodiscard]] ALIDADE_FN std::int64_t pitch() const { return layout_->strides[1]; }
  /// In this plane.
  [[nodiscard]] ALIDADE_FN std::int64_t rows_after() const {
    return layout_->extents[1] - row_ - 1;
  }

  /// At most rows_after().
  ALIDADE_FN void skip_rows(std::int64_t count) {
    index_ += count * layout_->extents[0];
    row_ += count;
    at_ += count * pitch();
  }

  /// By at most left().
  ALIDADE_FN void advance(std::int64_t count) {
    index_ += count;
    column_ += count;
    at_ += count * stride();
    if (left() > 0) return;
    if (++row_ == layout_->extents[1]) return seek();
    at_ += pitch() - column_ * stride();
    column_ = 0;
  }

 private:
  ALIDADE_FN void seek() {
    at_ = static_cast<const char*>(layout_->data);
    std::int64_t rest = index_;
    const auto rank = static_cast<int>(layout_->rank);
    row_ = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t outer = axis + 1 < rank ? rest / layout_->extents[axis] : 0;
      const std::int64_t own = rest - outer * layout_->extents[axis];
      at_ += own * layout_->strides[axis];
      if (axis == 0) column_ = own;
      if (axis == 1) row_ = own;
      rest = outer;
    }
  }

  const alidade_layout* layout_;
  const char* at_ = nullptr;
  std::int64_t index_, column_ = 0, row_ = 0;
};

}  // namespace alidade::reduction
