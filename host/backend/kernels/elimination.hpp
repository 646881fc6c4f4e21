// Taking the eliminated variables out of the system. It is done in double: a distant point's block
// is nearly singular, and Q must come out orthonormal all the same.
#pragma once

#include <cstdint>

#include "host/backend/kernels/ladder.hpp"
#include "host/backend/kernels/small_cholesky.hpp"
#include "host/backend/kernels/tile.hpp"

namespace alidade::host::kernels {

constexpr double kLeastEliminatedPivot = 1e-15;

/// One variable's entry in EliminatedBlocks::records.
template <int Size>
struct BlockFactor {
  double lower[Size * Size];
  double moved[Size];  // Q'r

  ALIDADE_FN void load(const EliminatedBlocks& blocks, std::int64_t variable) {
    for_each_entry(blocks, variable, [](double& held, const double& stored) { held = stored; });
  }
  ALIDADE_FN void store(const EliminatedBlocks& blocks, std::int64_t variable) {
    for_each_entry(blocks, variable, [](const double& held, double& stored) { stored = held; });
  }

 private:
  template <class Visit>
  ALIDADE_FN void for_each_entry(const EliminatedBlocks& blocks, std::int64_t variable,
                                 const Visit& visit) {
    double* stored = blocks.records + variable * EliminatedBlocks::record_size(Size);
    ALIDADE_UNROLL
    for (int row = 0; row < Size; ++row) {
      ALIDADE_UNROLL
      for (int column = 0; column <= row; ++column) visit(lower[row + column * Size], *stored++);
    }
    ALIDADE_UNROLL
    for (int row = 0; row < Size; ++row) visit(moved[row], *stored++);
  }
};

template <class Stored, int Size>
ALIDADE_FN void load_row(const Tracks& tracks, std::int64_t row, double (&to)[Size]) {
  const Stored* from = aligned_block<Size>(static_cast<const Stored*>(tracks.jacobian), row);
  ALIDADE_UNROLL
  for (int k = 0; k < Size; ++k) to[k] = from[k];
}

/// A thread owns one variable, and walks its track in each factor table.
template <class Stored, int Size>
struct FactoriseBlock {
  FactoriseBlocks job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    BlockFactor<Size> block{};
    for (int set = 0; set < job.blocks.table_count; ++set) {
      add_track(job.blocks.tracks[set], variable, block);
    }
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) {
      const double weight = job.damping.weight(block.lower[k + k * Size]);
      static_cast<Stored*>(job.blocks.weights)[variable * Size + k] = static_cast<Stored>(weight);
      block.lower[k + k * Size] += job.blocks.damping(variable, job.damping.factor) * weight;
    }
    factorise(Size, block.lower, kLeastEliminatedPivot);
    solve_lower(Size, block.lower, block.moved);
    block.store(job.blocks, variable);
  }

  ALIDADE_FN static void add_track(const Tracks tracks, std::int64_t variable,
                                   BlockFactor<Size>& block) {
    const std::int64_t end = std::int64_t{tracks.starts[variable + 1]} * tracks.rows;
    ALIDADE_LOAD_AHEAD(8)
    for (auto row = std::int64_t{tracks.starts[variable]} * tracks.rows; row < end; ++row) {
      double j[Size];
      load_row<Stored>(tracks, row, j);
      const double residual = tracks.residuals[row];
      ALIDADE_UNROLL
      for (int a = 0; a < Size; ++a) {
        block.moved[a] += j[a] * residual;
        ALIDADE_UNROLL
        for (int b = 0; b <= a; ++b) block.lower[a + b * Size] += j[a] * j[b];
      }
    }
  }
};

template <class Executor>
void run(const Executor& executor, const FactoriseBlocks& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    with_eliminated_size(job.blocks.size, [&](auto size) {
      executor.for_each(job.blocks.count, FactoriseBlock<Stored, decltype(size)::value>{job}, 512);
    });
  });
}

/// A thread owns one factor.
template <class Stored, int Size>
struct WhitenFactor {
  Whiten job;

  ALIDADE_FN void operator()(std::int64_t factor) const {
    BlockFactor<Size> block;
    block.load(job.blocks, job.tracks.track_of(factor));
    auto* jacobian = static_cast<Stored*>(job.tracks.jacobian);
    for (auto row = factor * job.tracks.rows; row < (factor + 1) * job.tracks.rows; ++row) {
      double q[Size];
      load_row<Stored>(job.tracks, row, q);
      solve_lower(Size, block.lower, q);
      double residual = job.tracks.residuals[row];
      ALIDADE_UNROLL
      for (int k = 0; k < Size; ++k) {
        jacobian[row * Size + k] = static_cast<Stored>(q[k]);
        residual -= q[k] * block.moved[k];
      }
      job.tracks.residuals[row] = residual;
    }
  }
};

template <class Executor>
void run(const Executor& executor, const Whiten& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    with_eliminated_size(job.blocks.size, [&](auto size) {
      executor.for_each(job.tracks.factor_count, WhitenFactor<Stored, decltype(size)::value>{job});
    });
  });
}

}  // namespace alidade::host::kernels
