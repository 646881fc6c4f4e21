// Algorithms that need the gradient alone.
#include <cmath>
#include <utility>

#include "host/backend/step_rules.hpp"
#include "host/solver/algorithm.hpp"

namespace alidade::host {
namespace {

constexpr Ending kSmallGradient{ALIDADE_CONVERGED, "the gradient is below gradient_tolerance"};

/// Its `inverse` is twice the cost, times the squares of the residuals' cosines with J's columns.
Products measure_descent(Workspace& work) {
  const double* descent = work.slope().descent();
  return work.dot(descent, descent, kLeastFloor);
}

bool is_level(const Workspace& work, const Products& descent, double cost) {
  const double tolerance = work.options().gradient_tolerance;
  return descent.inverse <= 2 * cost * tolerance * tolerance;
}

/// Steps at the learning rate, or else to the model's least along the gradient. A step that does
/// not lower the cost is halved.
class GradientDescent final : public Optimiser {
 public:
  explicit GradientDescent(Workspace& work) : work_(&work) {}

  Outcome step(double cost) override {
    work_->linearize();
    const Products descent = measure_descent(*work_);
    if (!std::isfinite(descent.plain)) return {.cost = {}, .ending = kStalled, .finite = false};
    if (is_level(*work_, descent, cost)) return {{}, kSmallGradient};
    const double* direction = work_->slope().descent();
    if (rate_ == 0) rate_ = work_->options().learning_rate;
    if (rate_ == 0) rate_ = descent.plain / work_->jacobian().curvature(direction);
    work_->graph().device().run(
        Combine{work_->graph().columns(), rate_, direction, 0, nullptr, work_->trial().steps()});
    work_->move();
    const double after = work_->trial_cost();
    Outcome outcome{.cost = {}, .ending = {}, .quality = (cost - after) / (rate_ * descent.plain)};
    if (after < cost) {
      work_->accept();
      outcome.cost = after;
      rate_ = 0;
    } else if (rate_ * descent.plain <= kEpsilon * cost) {
      outcome.ending =
          descent.inverse <= 1e-9 * cost || cost <= 1e-24 * first_cost_ ? kAtRounding : kStalled;
    } else {
      rate_ /= 2;
    }
    first_cost_ = std::max(first_cost_, cost);
    return outcome;
  }

 private:
  Workspace* work_;
  double rate_ = 0;  ///< 0 until it is known for the graph's state.
  double first_cost_ = 0;
};

/// Its walk may lead uphill, so it has a state of its own, and the graph gets the best on the way.
class Adam final : public Optimiser {
  static constexpr double kFirstDecay = 0.9;
  static constexpr double kSecondDecay = 0.999;

 public:
  explicit Adam(Workspace& work)
      : work_(&work),
        walker_(work.graph()),
        first_moment_(work.graph().device().zeros<double>(work.graph().columns())),
        second_moment_(work.graph().device().zeros<double>(work.graph().columns())),
        rate_(work.options().learning_rate) {}

  Outcome step(double cost) override {
    work_->linearize(&walker_);
    const Products descent = measure_descent(*work_);
    if (!std::isfinite(descent.plain)) return {.cost = {}, .ending = kStalled, .finite = false};
    if (at_best_ && is_level(*work_, descent, cost)) return {{}, kSmallGradient};
    write_step();
    work_->move();
    const double after = work_->trial_cost();
    if (!std::isfinite(after)) {
      rate_ /= 2;
      return {};
    }
    std::swap(walker_, work_->trial());
    at_best_ = after < cost;
    if (!at_best_) return {};
    walker_.copy_to_graph();
    return {after, {}};
  }

 private:
  /// Without a learning rate, the first step goes half way to the model's least along it.
  void write_step() {
    Device& device = work_->graph().device();
    const std::int32_t size = work_->graph().columns();
    double* steps = work_->trial().steps();
    ++count_;
    device.run(AdamStep{size, rate_ > 0 ? rate_ : 1, kFirstDecay, kSecondDecay,
                        1 - std::pow(kFirstDecay, count_), 1 - std::pow(kSecondDecay, count_),
                        work_->slope().descent(), first_moment_.data(), second_moment_.data(),
                        steps});
    if (rate_ > 0) return;
    rate_ = work_->dot(work_->slope().descent(), steps, 1).plain /
            work_->jacobian().curvature(steps) / 2;
    device.run(Combine{size, rate_, steps, 0, nullptr, steps});
  }

  Workspace* work_;
  State walker_;
  Buffer<double> first_moment_, second_moment_;
  double rate_;
  int count_ = 0;
  bool at_best_ = true;
};

}  // namespace

std::unique_ptr<Optimiser> make_gradient_descent(Workspace& work) {
  return std::make_unique<GradientDescent>(work);
}

std::unique_ptr<Optimiser> make_adam(Workspace& work) { return std::make_unique<Adam>(work); }

}  // namespace alidade::host
