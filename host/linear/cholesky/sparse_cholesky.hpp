// Multifrontal Cholesky factorisation of a symmetric matrix of blocks. Calls only queue their work
// on CUDA, and give the same bits on every run and any number of threads.
#pragma once

#include <cstdint>
#include <memory>

#include "host/backend/device.hpp"
#include "host/backend/place.hpp"
#include "host/linear/cholesky/ordering.hpp"

namespace alidade::host {

/// The order of elimination and the factor's shape. Making one costs about as much as the pattern,
/// however large the factor: what grows with the factor is worked out at its first use.
class CholeskyPlan {
 public:
  CholeskyPlan(Device& device, const BlockPattern& pattern, OrderingMemo* memo = nullptr);
  CholeskyPlan(CholeskyPlan&&) noexcept;
  CholeskyPlan& operator=(CholeskyPlan&&) noexcept;
  ~CholeskyPlan();

  /// Of block (a, b) of the pattern, in either triangle. Any thread may ask.
  [[nodiscard]] Place place(std::int32_t a, std::int32_t b) const;
  /// The rough time to factorise and solve once, from constants for the kind of device.
  [[nodiscard]] double seconds() const;
  /// The device memory that a SparseCholesky takes.
  [[nodiscard]] std::int64_t bytes() const;

 private:
  friend class SparseCholesky;
  struct Analysis;
  std::unique_ptr<Analysis> analysis_;
};

/// A matrix, and then its factor. The plan must outlive it. All pointers are to the device's
/// memory, and vectors are in the pattern's order of columns.
class SparseCholesky {
 public:
  SparseCholesky(Device& device, CholeskyPlan& plan);

  /// The caller clears, then adds blocks at their places; diagonal blocks with both triangles.
  [[nodiscard]] double* values() { return values_.data(); }
  void clear();

  /// In place, after adding `added_diagonal` unless that is null. Sets `*failed` to 0 if every
  /// pivot was positive and finite.
  void factorise(const double* added_diagonal, std::int32_t* failed);
  /// In place, for `count` vectors that follow one another.
  void solve(double* vectors, int count);
  /// Overwrites the factor so that each place holds that block of the matrix's inverse. Takes as
  /// much memory again as the values while it runs.
  void invert();

 private:
  Device* device_;
  CholeskyPlan::Analysis* analysis_;
  Buffer<double> values_, updates_;
};

}  // namespace alidade::host
