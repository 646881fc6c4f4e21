// From what a plugin wrote to the plain least squares that the solvers see.
#pragma once

#include <cstdint>
#include <cstring>

#include "host/backend/graph_operations.hpp"
#include "host/backend/kernels/each.hpp"
#include "host/backend/kernels/ladder.hpp"

namespace alidade::host::kernels {

/// column = scale root column. The root is triangular, so this can be done in place.
template <class T>
ALIDADE_FN void multiply_column(const double* root, double scale, std::int64_t rows, T* column,
                                std::int64_t step) {
  for (int row = 0; row < rows; ++row) {
    double sum = root != nullptr ? 0 : column[row * step];
    for (int k = row; root != nullptr && k < rows; ++k)
      sum += root[row * rows + k] * column[k * step];
    column[row * step] = static_cast<T>(scale * sum);
  }
}

ALIDADE_FN std::int32_t setting_for(const Weighing& weighing, std::int32_t loss, std::int64_t i) {
  const std::int32_t set = weighing.numbering.set(i);
  return weighing.sets[set].loss == loss && weighing.in_use(i) ? set : -1;
}

struct WeighResidual {
  WeighResiduals job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const int rows = job.weighing.rows;
    double* residual = job.residuals + i * rows;
    if (!job.weighing.in_use(i)) {
      for (int row = 0; row < rows; ++row) residual[row] = 0;
    } else if (const double* root = job.weighing.root(i)) {
      multiply_column(root, 1, rows, residual, 1);
    }
    if (job.settings != nullptr) job.settings[i] = setting_for(job.weighing, 0, i);
    if (job.chi2 == nullptr) return;
    double chi2 = 0;
    for (int row = 0; row < rows; ++row) chi2 += residual[row] * residual[row];
    job.chi2[i] = chi2;
    if (job.losses == nullptr) return;
    job.losses[3 * i] = chi2;
    job.losses[3 * i + 1] = 1;
    job.losses[3 * i + 2] = 0;
  }
};

template <class Executor>
void run(const Executor& executor, const WeighResiduals& job) {
  executor.for_each(job.weighing.count, WeighResidual{job});
}

struct PickSetting {
  PickLoss job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    job.settings[i] = setting_for(job.weighing, job.loss, i);
  }
};

template <class Executor>
void run(const Executor& executor, const PickLoss& job) {
  executor.for_each(job.weighing.count, PickSetting{job});
}

/// Afterwards a Jacobian is to become loss[0] (I - loss[1] r r') J, with r as it is left here.
ALIDADE_FN void element(const ApplyLoss& job, std::int64_t i) {
  double* loss = job.losses + 3 * i;
  const double chi2 = job.chi2[i];
  double scale =
      job.form == LossForm::kValue ? (chi2 > 0 ? sqrt(loss[0] / chi2) : 1) : sqrt(loss[1]);
  loss[0] = scale;
  const bool bends = job.form == LossForm::kCurvature && loss[2] > 0 && loss[1] > 0 && chi2 > 0;
  const double stretch = bends ? sqrt(1 + 2 * chi2 * loss[2] / loss[1]) : 1;
  scale /= stretch;
  loss[1] = bends ? (1 - stretch) / (scale * scale * chi2) : 0;
  for (int row = 0; row < job.rows; ++row) job.residuals[i * job.rows + row] *= scale;
}

/// A CUDA thread owns one column of one factor, so that a warp's loads are neighbours. A CPU's owns
/// the whole factor.
template <class T, bool Whole>
struct WeighColumns {
  WeighJacobians job;

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const std::int64_t i = Whole ? thread : thread / job.width;
    const bool in_use = job.weighing.in_use(i);
    const double* root = job.weighing.root(i);
    if constexpr (Whole) {
      for (int s = 0; s < job.slot_count; ++s) {
        for (int k = 0; k < job.slots[s].size; ++k) weigh(i, job.slots[s], k, in_use, root);
      }
    } else {
      auto k = static_cast<int>(thread % job.width);
      int s = 0;
      while (k >= job.slots[s].size) k -= job.slots[s++].size;
      weigh(i, job.slots[s], k, in_use, root);
    }
  }

  ALIDADE_FN void weigh(std::int64_t i, const WeighedSlot& slot, int k, bool in_use,
                        const double* root) const {
    const std::int64_t rows = job.weighing.rows;
    T* column = static_cast<T*>(slot.jacobian) + i * rows * slot.size + k;
    const std::int64_t step = slot.size;
    const double scale = job.losses != nullptr ? job.losses[3 * i] : 1;
    if (!in_use || scale == 0 ||
        (slot.held != nullptr && slot.held[std::int64_t{slot.index[i]} * slot.size + k] != 0)) {
      for (int row = 0; row < rows; ++row) column[row * step] = 0;
      return;
    }
    if (root != nullptr || scale != 1) multiply_column(root, scale, rows, column, step);
    if (job.losses == nullptr || job.losses[3 * i + 1] == 0) return;

    const double* residual = job.residuals + i * rows;
    double along = 0;
    for (int row = 0; row < rows; ++row) along += residual[row] * column[row * step];
    for (int row = 0; row < rows; ++row) {
      column[row * step] -= static_cast<T>(job.losses[3 * i + 1] * along * residual[row]);
    }
  }
};

template <class Executor>
void run(const Executor& executor, const WeighJacobians& job) {
  constexpr bool kWhole = Executor::kTakesWholeFactors;
  with_scalar(job.precision, [&]<class T>(T) {
    executor.for_each(std::int64_t{job.weighing.count} * (kWhole ? 1 : job.width),
                      WeighColumns<T, kWhole>{job}, 512);
  });
}

template <class T>
struct MergeSlot {
  MergeSlots job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    if (job.first.index[i] != job.second.index[i]) return;
    const std::int64_t entries = std::int64_t{job.rows} * job.first.size;
    for (std::int64_t k = i * entries; k < (i + 1) * entries; ++k) {
      static_cast<T*>(job.first.jacobian)[k] += static_cast<T*>(job.second.jacobian)[k];
      static_cast<T*>(job.second.jacobian)[k] = 0;
    }
  }
};

template <class Executor>
void run(const Executor& executor, const MergeSlots& job) {
  with_scalar(job.precision, [&]<class T>(T) { executor.for_each(job.count, MergeSlot<T>{job}); });
}

/// A thread owns one row of one factor.
template <class T>
struct RowToTangent {
  ToTangent job;

  ALIDADE_FN void operator()(std::int64_t row) const {
    const T* from = static_cast<const T*>(job.from) + row * job.size;
    const double* plus =
        job.plus_jacobians + std::int64_t{job.index[row / job.rows]} * job.size * job.tangent_size;
    for (int column = 0; column < job.tangent_size; ++column) {
      double sum = 0;
      for (int k = 0; k < job.size; ++k) sum += from[k] * plus[k * job.tangent_size + column];
      static_cast<T*>(job.to)[row * job.tangent_size + column] = static_cast<T>(sum);
    }
  }
};

template <class Executor>
void run(const Executor& executor, const ToTangent& job) {
  with_scalar(job.precision, [&]<class T>(T) {
    executor.for_each(std::int64_t{job.count} * job.rows, RowToTangent<T>{job});
  });
}

/// A bfloat16 is a float's upper half. Ties round to even, and NaN stays NaN.
ALIDADE_FN void element(const PackJacobians& job, std::int64_t i) {
  std::uint32_t bits = 0;
  if (job.packs) {
    memcpy(&bits, job.wide + i, sizeof bits);
    job.packed[i] = isnan(job.wide[i]) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  } else {
    bits = std::uint32_t{job.packed[i]} << 16;
    memcpy(job.wide + i, &bits, sizeof bits);
  }
}

}  // namespace alidade::host::kernels
