#include "host/linear/cholesky/sparse_cholesky.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "host/linear/cholesky/tile_schedule.hpp"

namespace alidade::host {
namespace {

/// What a second ordering takes for each block and neighbour, and the factorisations in a typical
/// solve, which have to repay it.
constexpr double kOrderingSeconds = 100e-9;
constexpr double kFactorisations = 8;
/// Each vector that is solved at once takes scratch.
constexpr int kMostVectors = 8;
constexpr std::int64_t kDouble = sizeof(double);

double seconds_of(const FrontTree& tree) { return tree.costs.seconds(tree.work, tree.delay); }

FrontTree choose_tree(const Adjacency& graph, const FrontCosts& costs, OrderingMemo* memo) {
  FrontTree tree(graph, memo != nullptr ? memo->order(graph) : order_by_degree(graph), costs);
  const double delay = seconds_of(tree) - tree.work;
  const double price = kOrderingSeconds * (graph.count() + graph.starts.back()) / kFactorisations;
  if (delay <= price) return tree;
  const auto [stages, path_columns] = dissect(graph);
  if (stages.empty() || delay - costs.delay(path_columns, 0) <= price) return tree;
  FrontTree dissected(graph, order_by_degree(graph, stages), costs);
  return std::move(seconds_of(dissected) < seconds_of(tree) ? dissected : tree);
}

/// What the factorisation reads, on the device.
class Tables {
 public:
  Tables(Device& device, const FrontTree& tree, const FrontRows& rows) : device_(&device) {
    const TileSchedule schedule(tree, rows);
    fronts = {keep(tree.fronts),
              keep(schedule.contributions),
              keep(rows.border_ranks()),
              keep(rows.column_of_rank()),
              tree.count(),
              tree.tile_rows,
              tree.size,
              tree.border_size};
    all = keep(schedule.all);
    diagonal = keep(schedule.diagonal);
  }

  Fronts fronts{};
  Schedule all{}, diagonal{};

 private:
  template <class T>
  const T* keep(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    buffers_.push_back(device_->upload(std::as_bytes(std::span(values))));
    return reinterpret_cast<const T*>(buffers_.back().data());
  }

  Schedule keep(const TileOrder& order) {
    const std::size_t tickets =
        order.ticket_starts.empty() ? order.tiles.size() : order.ticket_starts.size() - 1;
    return {keep(order.tiles), keep(order.ticket_starts), static_cast<std::int32_t>(tickets),
            order.workers};
  }

  Device* device_;
  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace

struct CholeskyPlan::Analysis {
  Analysis(const BlockPattern& pattern, const FrontCosts& costs, OrderingMemo* memo)
      : graph(pattern), tree(choose_tree(graph, costs, memo)) {}

  const FrontRows& rows() {
    if (!has_rows_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!rows_) rows_ = std::make_unique<FrontRows>(graph, tree);
      has_rows_.store(true, std::memory_order_release);
    }
    return *rows_;
  }

  Adjacency graph;
  FrontTree tree;
  std::unique_ptr<Tables> tables;

 private:
  std::unique_ptr<FrontRows> rows_;
  std::atomic<bool> has_rows_ = false;
  std::mutex mutex_;
};

CholeskyPlan::CholeskyPlan(Device& device, const BlockPattern& pattern, OrderingMemo* memo)
    : analysis_(std::make_unique<Analysis>(pattern, FrontCosts::of(device.facts()), memo)) {}

CholeskyPlan::CholeskyPlan(CholeskyPlan&&) noexcept = default;
CholeskyPlan& CholeskyPlan::operator=(CholeskyPlan&&) noexcept = default;
CholeskyPlan::~CholeskyPlan() = default;

Place CholeskyPlan::place(std::int32_t a, std::int32_t b) const {
  return analysis_->rows().place(a, b);
}

double CholeskyPlan::seconds() const { return seconds_of(analysis_->tree); }

std::int64_t CholeskyPlan::bytes() const {
  const FrontTree& tree = analysis_->tree;
  return (tree.value_count + tree.update_count) * kDouble +
         (tree.size + tree.border_size) * (kDouble + std::int64_t{sizeof(std::int32_t)}) +
         (tree.tile_count + tree.tile_rows) * std::int64_t{sizeof(Tile)} +
         tree.contribution_estimate * std::int64_t{sizeof(Contribution)} +
         tree.count() * std::int64_t{sizeof(Front)};
}

// The values come first, so that a factor too large for the device fails before its tables are
// made.
SparseCholesky::SparseCholesky(Device& device, CholeskyPlan& plan)
    : device_(&device),
      analysis_(plan.analysis_.get()),
      values_(device.allocate<double>(analysis_->tree.value_count)),
      updates_(device.allocate<double>(analysis_->tree.update_count)) {
  if (analysis_->tables) return;
  analysis_->tables = std::make_unique<Tables>(device, analysis_->tree, analysis_->rows());
}

void SparseCholesky::clear() { device_->zero(values(), analysis_->tree.value_count * kDouble); }

void SparseCholesky::factorise(const double* added_diagonal, std::int32_t* failed) {
  const Tables& tables = *analysis_->tables;
  device_->run(
      Factorise{tables.fronts, tables.all, values(), updates_.data(), added_diagonal, failed});
}

void SparseCholesky::solve(double* vectors, int count) {
  const Tables& tables = *analysis_->tables;
  for (int first = 0; first < count; first += kMostVectors) {
    device_->run(Substitute{tables.fronts, tables.diagonal, values(),
                            vectors + std::int64_t{first} * tables.fronts.size,
                            std::min(kMostVectors, count - first)});
  }
}

void SparseCholesky::invert() {
  const FrontTree& tree = analysis_->tree;
  if (tree.size == 0) return;
  const StripSchedule schedule(tree);
  const auto strips = device_->upload(std::span(schedule.strips));
  const auto front_of_rank = device_->upload(std::span(schedule.front_of_rank));
  const auto multipliers = device_->allocate<double>(tree.value_count + Strip::kColumns);
  device_->zero(multipliers.data(), (tree.value_count + Strip::kColumns) * kDouble);
  const auto run = [&](InvertStrips::Stage stage, std::int64_t begin, std::int64_t end) {
    device_->run(InvertStrips{stage, analysis_->tables->fronts, front_of_rank.data(),
                              strips.data() + begin, end - begin, values(), multipliers.data()});
  };
  run(InvertStrips::Stage::kNormalise, 0, schedule.step_starts.back());
  for (std::size_t step = 0; step + 1 < schedule.step_starts.size(); ++step) {
    run(InvertStrips::Stage::kRecur, schedule.step_starts[step], schedule.step_starts[step + 1]);
  }
}

}  // namespace alidade::host
