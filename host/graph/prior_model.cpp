#include "host/graph/prior_model.hpp"

namespace alidade::host {
namespace {

Buffer<double> values_of(Graph& graph, const Prior::Member& member, const State& state) {
  return graph.device().permuted(state.values(member.set), graph.variables()[member.set].size(),
                                 member.index.data(), member.count());
}

}  // namespace

Buffer<double> evaluate_prior(Graph& graph, const Prior& prior, const State& state) {
  Device& device = graph.device();
  const auto moves = device.allocate<double>(prior.columns);
  for (const Prior::Member& member : prior.members) {
    graph.variables()[member.set].find_steps(member.count(), values_of(graph, member, state).data(),
                                             member.points.data(),
                                             moves.data() + member.first_column);
  }
  auto residuals = device.enlarged(prior.residual.data(), 1, prior.rows, prior.rows);
  device.run(MultiplyDense{prior.rows,
                           prior.columns,
                           prior.jacobian.data(),
                           prior.columns,
                           1,
                           1,
                           moves.data(),
                           Precision::kDouble,
                           {},
                           residuals.data(),
                           {}});
  return residuals;
}

// With M the block diagonal Jacobian of `minus`, these are J M and M' (J'J) M.
PriorModel::PriorModel(const Evaluator& evaluator, const Prior& prior, const State& state)
    : device_(&evaluator.graph().device()),
      prior_(&prior),
      residuals_(evaluate_prior(evaluator.graph(), prior, state)),
      jacobian_(device_->allocate<double>(std::int64_t{prior.rows} * prior.columns)),
      hessian_(device_->allocate<double>(std::int64_t{prior.columns} * prior.columns)) {
  Graph& graph = evaluator.graph();
  std::vector<Buffer<double>> turns;
  for (const Prior::Member& member : prior.members) {
    const VariableSet& set = graph.variables()[member.set];
    turns.push_back(set.type() == nullptr
                        ? Buffer<double>()
                        : set.apply(set.type()->minus_jacobian, member.count(),
                                    values_of(graph, member, state).data(), member.points.data(),
                                    std::int64_t{set.tangent_size()} * set.tangent_size()));
  }
  const auto turn = [&](std::int64_t rows, const double* from, double* to, bool transposes) {
    for (std::size_t k = 0; k < turns.size(); ++k) {
      const Prior::Member& member = prior.members[k];
      const std::int32_t size = graph.variables()[member.set].tangent_size();
      const std::int32_t width = member.count() * size;
      device_->run(
          TurnColumns{rows * width,
                      prior.columns,
                      member.first_column,
                      width,
                      {size, member.index.data(), evaluator.held(member.set), turns[k].data()},
                      from,
                      to,
                      transposes});
    }
  };
  const auto half = device_->allocate<double>(std::int64_t{prior.columns} * prior.columns);
  turn(prior.rows, prior.jacobian.data(), jacobian_.data(), false);
  turn(prior.columns, prior.hessian.data(), half.data(), true);
  turn(prior.columns, half.data(), hessian_.data(), false);
}

void PriorModel::add_descent(const double* rows, const std::int32_t* columns, double* descent,
                             double* diagonal) const {
  const std::int32_t size = prior_->columns;
  device_->run(MultiplyDense{size,
                             prior_->rows,
                             jacobian(),
                             1,
                             size,
                             -1,
                             rows,
                             Precision::kDouble,
                             {},
                             descent,
                             {columns}});
  device_->run(MultiplyDense{
      size, 1, hessian(), size + 1, 0, 1, nullptr, Precision::kDouble, {}, diagonal, {columns}});
}

void PriorModel::add_image(const double* x, const std::int32_t* columns, double* rows) const {
  device_->run(MultiplyDense{prior_->rows,
                             prior_->columns,
                             jacobian(),
                             prior_->columns,
                             1,
                             1,
                             x,
                             Precision::kDouble,
                             {columns},
                             rows,
                             {}});
}

void PriorModel::add_product(const void* x, Precision precision, const std::int32_t* columns,
                             double* y) const {
  const std::int32_t size = prior_->columns;
  device_->run(
      MultiplyDense{size, size, hessian(), size, 1, 1, x, precision, {columns}, y, {columns}});
}

}  // namespace alidade::host
