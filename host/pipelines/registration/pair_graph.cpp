#include "host/pipelines/registration/pair_graph.hpp"

#include <algorithm>

#include "host/graph/cost.hpp"
#include "host/linear/reduced_system.hpp"
#include "host/solver/minimise.hpp"

namespace alidade::host {

// A step is hardly damped, since the next pairs will correct it. Some damping must stay, or noise
// would send a motion that nothing holds far away.
SolveOptions step_options() {
  return SolveOptions(CheckedOptions(
      "solve", SolveOptions::table(),
      {{"linear_solver", "dense_cholesky"}, {"initial_damping", 1e-6}, {"max_iterations", 10}}));
}

PairGraph::PairGraph(Device& device, Registry& registry, const RegistrationOptions& options,
                     std::int32_t count, const PoseValue& start)
    : options_(&options), graph_(device) {
  const alidade_array value = alidade_matrix(start.data(), ALIDADE_FLOAT64, 1, std::ssize(start));
  const alidade_variable_set set =
      graph_.add_variables(&registry.find<VariableType>("se3"), &value);

  const auto zeros = device.zeros<std::int32_t>(count);
  alidade_array indices = alidade_matrix(zeros.data(), ALIDADE_INT32, count, 1);
  indices.device = device.facts().kind;
  indices.device_index = device.facts().index;
  const alidade_factor_set factors = graph_.add_blank_factors(
      *options.factor, {sizeof(alidade_factor_batch), 0, nullptr, &indices, &set, nullptr, 0});
  if (options.loss != nullptr) {
    std::array<double, ALIDADE_MAX_LOSS_PARAMETERS> ones{};
    ones.fill(1);
    graph_.table_of(factors).change(factors).set_loss(device, options.loss, ones.data(),
                                                      options.loss->shape.parameter_count);
  }
  plan_ = std::make_unique<Plan>(graph_, Arrangement{false, false, {}});
}

void PairGraph::write(const Pairs& pairs, double scale) {
  FactorTable& table = graph_.tables().front();
  WritePairs job{
      table.count(), pairs, 1 / scale, table.records(), table.shape().constants.size, {}};
  std::ranges::copy(options_->offsets, job.offsets);
  graph_.device().run(job);
}

PoseValue PairGraph::step(const SolveOptions& solve_options) {
  minimise(
      graph_, *plan_, solve_options, [](double /*cost*/) { return Start{}; },
      [](const alidade_progress& now) { return now.iteration == 0 || now.accepted == 0; },
      Stopwatch());
  Device& device = graph_.device();
  const auto report = device.allocate_report<PoseValue>(1);
  device.copy(pose(), std::tuple_size_v<PoseValue>, report.data()->data());
  device.wait();
  return *report.data();
}

PairGraph::Fit PairGraph::fit() {
  Device& device = graph_.device();
  const State present(graph_);
  Linearization linearization(graph_, plan_->structure().parts(), {.literal = true},
                              Storage::kPlain);
  linearization.linearize(present);
  Fit found{};
  const auto hessian = device.allocate_report<double>(std::ssize(found.hessian));
  const auto sums = device.zeros<double>(std::ssize(found.hessian));
  ReducedSystem(graph_, *plan_, linearization)
      .reduce({0, 0}, plan_->dense_placement(), sums.data());
  device.copy(sums.data(), std::ssize(found.hessian), hessian.data());
  SquareSum squares(device, 1);
  squares.add(linearization.blocks(0, 0).residuals, graph_.tables().front().all().residual_count());
  found.squares = squares.total();
  std::copy_n(hessian.data(), found.hessian.size(), found.hessian.begin());
  return found;
}

}  // namespace alidade::host
