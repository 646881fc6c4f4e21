#include "host/solver/open_model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/fail.hpp"
#include "host/graph/cost.hpp"

namespace alidade::host {
namespace {

Evaluator::Settings literal_settings(const Device& device, const ModelOptions& options) {
  Evaluator::Settings settings =
      options.settings(device, options.jacobian_precision.value_or(Precision::kDouble));
  settings.literal = true;
  return settings;
}

Buffer<double> read_vector(Device& device, const alidade_array* values, const char* name,
                           std::int64_t length) {
  const Argument given(device, values, name);
  given.require_shape(length, 1);
  return upload_matrix<double>(device, given);
}

/// A variable's first column in a prior, or -1.
std::int64_t column_in(const Prior& prior, alidade_variable_set set, std::int32_t variable,
                       std::int32_t size) {
  const auto member = std::ranges::find(prior.members, set, &Prior::Member::set);
  if (member == prior.members.end()) return -1;
  const auto found = std::ranges::lower_bound(member->variables, variable);
  if (found == member->variables.end() || *found != variable) return -1;
  return member->first_column + (found - member->variables.begin()) * size;
}

}  // namespace

OpenModel::OpenModel(Graph& graph, Plan& plan, const ModelOptions& options)
    : graph_(&graph),
      plan_(&plan),
      state_(graph),
      weighted_(graph, plan.structure().parts(), literal_settings(graph.device(), options),
                options.storage) {
  for (const FactorTable& table : graph.tables()) {
    for (const FactorSet& set : table.sets())
      first_row_[set.id] = std::int64_t{set.count} * table.shape().rows;
  }
  for (const Prior& prior : graph.priors()) first_row_[prior.id] = prior.rows;
  for (auto& [set, rows] : first_row_) info_.rows += std::exchange(rows, info_.rows);
  if (info_.rows > ALIDADE_MAX_COUNT) refuse("a model has at most {} rows", int{ALIDADE_MAX_COUNT});
  info_.columns = graph.columns();
  state_.copy_from_graph();
  weighted_.linearize(state_);
  info_.cost = weighted_.cost();
}

Linearization& OpenModel::plain() {
  const auto is_weighted = [](FactorTable& table) { return table.weights().weighs(); };
  if (std::ranges::none_of(graph_->tables(), is_weighted)) return weighted_;
  if (plain_) return *plain_;
  Evaluator::Settings settings = weighted_.evaluator().settings();
  settings.weighs = false;
  Linearization made(*graph_, plan_->structure().parts(), settings, weighted_.storage());
  made.linearize(state_);
  return plain_.emplace(std::move(made));
}

Buffer<std::int32_t> OpenModel::first_rows(const FactorRange& range) const {
  std::vector<std::int64_t> shifts;
  for (const FactorSet& set : range.table->sets()) {
    shifts.push_back(first_row_.at(set.id) - std::int64_t{set.first} * range.shape().rows);
  }
  auto rows = graph_->device().allocate<std::int32_t>(range.count);
  graph_->device().run(Renumber{range.count, range.numbering, range.shape().rows,
                                graph_->device().upload(shifts).data(), rows.data()});
  return rows;
}

/// A row vector as a matrix whose row i is a factor's residuals from entry i on.
StridedMatrix OpenModel::overlapping(const FactorRange& range, double* rows) {
  StridedMatrix matrix = matrix_of(rows, range.count, range.shape().rows);
  matrix.row_stride = sizeof(double);
  return matrix;
}

void OpenModel::give_negated(double* descent, const alidade_array* to, const char* name) const {
  graph_->device().run(Combine{info_.columns, -1, descent, 0, nullptr, descent});
  write_out(graph_->device(), matrix_of(descent, info_.columns, 1), to, name);
}

void OpenModel::gradient(const alidade_array* gradient, const alidade_array* hessian_diagonal) {
  Device& device = graph_->device();
  const auto descent = device.allocate<double>(info_.columns);
  const auto diagonal = device.allocate<double>(info_.columns);
  Jacobian(*graph_, *plan_, weighted_).find_descent(descent.data(), diagonal.data());
  if (gradient != nullptr) give_negated(descent.data(), gradient, "gradient");
  if (hessian_diagonal != nullptr) {
    write_out(device, matrix_of(diagonal.data(), info_.columns, 1), hessian_diagonal,
              "hessian_diagonal");
  }
}

void OpenModel::add_prior_blocks(const BlockRequest& request, double* blocks) const {
  Device& device = graph_->device();
  const std::int64_t entries = request.count() * request.entries();
  for (const PriorModel& model : weighted_.priors()) {
    const Prior& prior = model.prior();
    std::vector<Place> from;
    std::vector<Place> to;
    for (std::int64_t i = 0; i < request.count(); ++i) {
      const std::int64_t row = column_in(prior, request.row_set, request.rows[i], request.height);
      const std::int64_t column =
          column_in(prior, request.column_set, request.columns[i], request.width);
      if (row < 0 || column < 0) continue;
      from.push_back({row * prior.columns + column, prior.columns, 1});
      to.push_back(request.place(i));
    }
    const auto part = device.zeros<double>(entries);
    BlockCopy(device, request.height, request.width, from, to)
        .run(device, model.hessian(), part.data());
    device.run(Combine{entries, 1, blocks, 1, part.data(), blocks});
  }
}

void OpenModel::hessian_blocks(const std::vector<BlockRequest>& requests) {
  Device& device = graph_->device();
  const Jacobian jacobian(*graph_, *plan_, weighted_);
  for (const BlockRequest& request : requests) {
    const auto blocks = device.zeros<double>(request.count() * request.entries());
    const auto rows = device.upload(request.rows);
    const auto columns = device.upload(request.columns);
    SumChosenBlocks job{};
    job.count = static_cast<std::int32_t>(request.count());
    job.left_variables = rows.data();
    job.right_variables = columns.data();
    job.blocks = blocks.data();
    jacobian.for_each_range([&](const FactorPlan& factors) {
      jacobian.add_blocks(factors, request.row_set, request.column_set, job);
    });
    add_prior_blocks(request, blocks.data());
    request.answer(device, blocks.data());
  }
}

void OpenModel::multiply(const alidade_array* columns, const alidade_array* rows) {
  Device& device = graph_->device();
  const auto x = read_vector(device, columns, "columns", info_.columns);
  const auto image = device.zeros<double>(info_.rows);
  const auto unused = device.allocate<double>(1);
  const Jacobian jacobian(*graph_, *plan_, plain());
  jacobian.for_each_range([&](const FactorPlan& factors) {
    const FactorRange& range = factors.range;
    const auto part = device.allocate<double>(range.residual_count());
    jacobian.apply(factors, x.data(), part.data(), unused.data());
    device.run(CopyMatrix{matrix_of(part.data(), range.count, factors.rows()),
                          overlapping(range, image.data()),
                          {},
                          {first_rows(range).data()}});
  });
  for (std::size_t k = 0; k < weighted_.priors().size(); ++k) {
    const PriorModel& prior = weighted_.priors()[k];
    prior.add_image(x.data(), plan_->structure().priors[k].step_columns.data(),
                    image.data() + first_row_.at(prior.prior().id));
  }
  write_out(device, matrix_of(image.data(), info_.rows, 1), rows, "rows");
}

// With P = W'W, this is (W J)' (W rows).
void OpenModel::multiply_transposed(const alidade_array* rows, const alidade_array* columns) {
  Device& device = graph_->device();
  const auto given = read_vector(device, rows, "rows", info_.rows);
  const auto descent = device.zeros<double>(info_.columns);
  const auto unused = device.zeros<double>(info_.columns);
  const Evaluator& evaluator = weighted_.evaluator();
  const Jacobian jacobian(*graph_, *plan_, weighted_);
  jacobian.for_each_range([&](const FactorPlan& factors) {
    const FactorRange& range = factors.range;
    const auto part = device.allocate<double>(range.residual_count());
    device.run(CopyMatrix{overlapping(range, given.data()),
                          matrix_of(part.data(), range.count, factors.rows()),
                          {first_rows(range).data()},
                          {}});
    evaluator.weigh_column(range, state_, part.data());
    jacobian.add_descent(factors, part.data(), descent.data(), unused.data());
  });
  for (std::size_t k = 0; k < weighted_.priors().size(); ++k) {
    const PriorModel& prior = weighted_.priors()[k];
    prior.add_descent(given.data() + first_row_.at(prior.prior().id),
                      plan_->structure().priors[k].step_columns.data(), descent.data(),
                      unused.data());
  }
  give_negated(descent.data(), columns, "columns");
}

void apply_step(Graph& graph, const alidade_array* step) {
  Device& device = graph.device();
  const auto given = read_vector(device, step, "step", graph.columns());
  const Lowest fault = device.report_of(
      FindNonFinite{matrix_of(given.data(), graph.columns(), 1), nullptr, 0, nullptr});
  if (fault.index != Lowest::kNone) refuse("entry {} of step is not finite", fault.index);
  std::vector<alidade_variable_set> sets(graph.variables().size());
  std::iota(sets.begin(), sets.end(), 0);
  State moved(graph);
  device.copy(given.data(), graph.columns(), moved.steps());
  moved.move_within_limits(sets, State(graph));
  moved.accept();
}

}  // namespace alidade::host
