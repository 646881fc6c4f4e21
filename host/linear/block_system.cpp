#include "host/linear/block_system.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <alidade/graph.h>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

/// A factorisation may cost this many products on one core. Graphs that fill in further are so well
/// connected that the gradients need far fewer.
constexpr int kMostProducts = 2000;
constexpr double kProductEntrySeconds = 1e-9;
constexpr double kTrifle = 0.01;  // seconds
constexpr double kTolerance = 1e-8;

BlockPattern pattern_of(const alidade_block_system& system) {
  check_range(system.block_size, 1, ALIDADE_MAX_VARIABLE_SIZE, "block_size");
  check_range(system.block_rows, 0, ALIDADE_MAX_COUNT, "block_rows");
  check_range(system.pair_count, 0, ALIDADE_MAX_COUNT - system.block_rows, "pair_count");
  check_range(system.vector_count, 0, ALIDADE_MAX_COUNT, "vector_count");
  if (system.pair_count > 0) required(system.pairs, "pairs");
  if (system.block_rows > 0) required(system.blocks, "blocks");
  if (system.block_rows > 0 && system.vector_count > 0) required(system.vectors, "vectors");
  BlockPattern pattern{std::vector(system.block_rows, system.block_size), {}};
  pattern.pairs.reserve(system.pair_count);
  for (std::int64_t k = 0; k < system.pair_count; ++k) {
    const std::int32_t a = system.pairs[2 * k];
    const std::int32_t b = system.pairs[2 * k + 1];
    if (a == b || std::min(a, b) < 0 || std::max(a, b) >= system.block_rows) {
      refuse("pair {} is ({}, {}); it must be of two different blocks below {}", k, a, b,
             system.block_rows);
    }
    pattern.pairs.push_back({a, b});
  }
  return pattern;
}

/// y = matrix x
void multiply(const alidade_block_system& system, const std::vector<double>& x,
              std::vector<double>& y) {
  const std::int64_t size = system.block_size;
  const double* entry = system.blocks;
  std::ranges::fill(y, 0);
  for (std::int64_t k = -system.block_rows; k < system.pair_count; ++k) {
    const std::int64_t a = size * (k < 0 ? k + system.block_rows : system.pairs[2 * k]);
    const std::int64_t b = k < 0 ? a : size * system.pairs[2 * k + 1];
    for (std::int64_t r = a; r < a + size; ++r) {
      for (std::int64_t c = b; c < b + size; ++c, ++entry) {
        y[r] += *entry * x[c];
        if (k >= 0) y[c] += *entry * x[r];
      }
    }
  }
}

/// Conjugate gradients, preconditioned by the diagonal.
bool iterate(const alidade_block_system& system, std::span<double> vector) {
  const std::size_t size = system.block_size;
  std::vector<double> residual(vector.begin(), vector.end());
  std::vector<double> scales(vector.size());
  std::vector<double> direction(vector.size());
  std::vector<double> product(vector.size());
  for (std::size_t k = 0; k < vector.size(); ++k) {
    scales[k] = 1 / system.blocks[k * size + k % size];
    if (!(scales[k] > 0 && std::isfinite(scales[k]))) return false;
    vector[k] = 0;
  }
  double first = 0;
  double last = 1;
  for (int iteration = 0; iteration < kMostProducts; ++iteration) {
    double norm = 0;
    for (std::size_t k = 0; k < vector.size(); ++k) norm += scales[k] * residual[k] * residual[k];
    if (iteration == 0) first = norm;
    if (norm <= kTolerance * kTolerance * first) break;
    for (std::size_t k = 0; k < vector.size(); ++k) {
      direction[k] = scales[k] * residual[k] + norm / last * direction[k];
    }
    multiply(system, direction, product);
    const double curvature =
        std::inner_product(direction.begin(), direction.end(), product.begin(), 0.0);
    if (!(curvature > 0)) return false;
    for (std::size_t k = 0; k < vector.size(); ++k) {
      vector[k] += norm / curvature * direction[k];
      residual[k] -= norm / curvature * product[k];
    }
    last = norm;
  }
  return true;
}

/// The diagonal blocks' and then the pairs'.
std::vector<PlacedBlock> place_blocks(const BlockPattern& pattern, const CholeskyPlan& plan) {
  const auto rows = static_cast<std::int32_t>(pattern.sizes.size());
  std::vector<PlacedBlock> placed;
  placed.reserve(rows + pattern.pairs.size());
  for (std::int32_t a = 0; a < rows; ++a) placed.push_back({plan.place(a, a), -1, true});
  // The pairs are listed by their lower block, and each list is searched for repeats.
  std::vector<std::int32_t> heads(rows, -1);
  std::vector<std::int32_t> links;
  for (const auto [a, b] : pattern.pairs) {
    links.push_back(std::exchange(heads[std::min(a, b)], static_cast<std::int32_t>(links.size())));
    placed.push_back({plan.place(a, b), -1, true});
  }
  std::vector<std::int32_t> latest(rows, -1);
  for (const std::int32_t head : heads) {
    for (std::int32_t k = head; k >= 0; k = links[k]) {
      const std::int32_t other =
          std::exchange(latest[std::ranges::max(pattern.pairs[k])], rows + k);
      if (other < 0 || placed[other].place.offset != placed[rows + k].place.offset) continue;
      placed[rows + k].next = other;
      placed[other].leads = false;
    }
  }
  return placed;
}

}  // namespace

class BlockSystemSolver::Direct {
 public:
  Direct(Device& device, const BlockPattern& pattern, CholeskyPlan plan)
      : device_(&device),
        plan_(std::move(plan)),
        cholesky_(device, plan_),
        placed_(device.upload<PlacedBlock>(place_blocks(pattern, plan_))),
        failed_(device.allocate_report<std::int32_t>(1)) {}

  bool solve(const alidade_block_system& system) {
    const std::int32_t count = system.block_rows + system.pair_count;
    const std::int64_t size = system.block_size;
    const std::int64_t numbers = size * system.block_rows * system.vector_count;
    const auto blocks = device_->upload(std::span(system.blocks, count * size * size));
    const auto vectors = device_->upload(std::span<const double>(system.vectors, numbers));
    cholesky_.clear();
    device_->run(
        AddBlocks{count, system.block_size, placed_.data(), blocks.data(), cholesky_.values()});
    cholesky_.factorise(nullptr, failed_.data());
    cholesky_.solve(vectors.data(), static_cast<int>(system.vector_count));
    device_->download(vectors.data(), StridedMatrix::packed(system.vectors, ALIDADE_FLOAT64,
                                                            sizeof(double), numbers, 1));
    device_->wait();
    return *failed_.data() == 0;
  }

 private:
  Device* device_;
  CholeskyPlan plan_;
  SparseCholesky cholesky_;
  Buffer<PlacedBlock> placed_;
  Buffer<std::int32_t> failed_;
};

BlockSystemSolver::BlockSystemSolver(Device& device, OrderingMemo& memo)
    : device_(&device), memo_(&memo) {}

BlockSystemSolver::~BlockSystemSolver() = default;

bool BlockSystemSolver::solve(const alidade_block_system& system) {
  BlockPattern pattern = pattern_of(system);
  if (pattern.sizes != pattern_.sizes || pattern.pairs != pattern_.pairs) {
    direct_.reset();
    pattern_ = std::move(pattern);
    CholeskyPlan plan(*device_, pattern_, memo_);
    const double entries = static_cast<double>(system.block_rows + system.pair_count) *
                           system.block_size * system.block_size;
    if (plan.seconds() <= std::max(kMostProducts * entries * kProductEntrySeconds, kTrifle)) {
      direct_ = std::make_unique<Direct>(*device_, pattern_, std::move(plan));
    }
  }
  if (direct_) return direct_->solve(system);
  const std::size_t size = std::size_t{pattern_.sizes.size()} * system.block_size;
  for (std::int64_t k = 0; k < system.vector_count; ++k) {
    if (!iterate(system, {system.vectors + k * size, size})) return false;
  }
  return true;
}

}  // namespace alidade::host
