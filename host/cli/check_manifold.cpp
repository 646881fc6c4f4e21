#include "host/cli/check_kinds.hpp"

namespace alidade::cli {
namespace {

using Values = std::vector<double>;

class ManifoldCheck {
 public:
  ManifoldCheck(Caller& caller, const alidade_variable_type& type)
      : caller_(&caller),
        type_(&type),
        size_(type.shape->size),
        tangent_(type.shape->tangent_size) {}

  void run() {
    Values origins = caller_->draw(kCheckedCount * size_);
    if (type_->normalise != nullptr)
      origins = apply("normalise", type_->normalise, origins, {}, size_);
    Values steps = caller_->draw(kCheckedCount * tangent_);
    for (double& step : steps) step = (step - 1) / 2;
    require_alike(plus(origins, Values(steps.size())), origins, 1e-12, size_,
                  "a value after a step of 0", "it was");
    const Values moved = plus(origins, steps);
    require_alike(minus(moved, origins), steps, 1e-8, tangent_, "the step between two values",
                  "plus was given");

    const Values by_plus =
        differences(size_, [&](const Values& step) { return plus(origins, step); });
    require_alike(apply("plus_jacobian", type_->plus_jacobian, origins, {}, size_ * tangent_),
                  by_plus, 1e-6, size_ * tangent_, "the Jacobian", "differences give");
    const Values by_minus = differences(
        tangent_, [&](const Values& step) { return minus(plus(moved, step), origins); });
    require_alike(
        apply("minus_jacobian", type_->minus_jacobian, moved, origins, tangent_ * tangent_),
        by_minus, 1e-6, tangent_ * tangent_, "the Jacobian", "differences give");
  }

 private:
  Values apply(const char* entry, alidade_variable_fn function, const Values& values,
               const Values& operands, std::int64_t each) {
    Values found[2];
    for (Values& result : found) {
      Guarded& results = caller_->output("the results", kCheckedCount * each * 8);
      caller_->call(entry, function,
                    {sizeof(alidade_variable_call), kCheckedCount, values.data(),
                     operands.empty() ? nullptr : operands.data(), results.data<double>()});
      result = results.written<double>(0, kCheckedCount * each);
    }
    require_alike(found[1], found[0], 0, each, "a result", "in a call before it was");
    return found[0];
  }
  Values plus(const Values& values, const Values& steps) {
    return apply("plus", type_->plus, values, steps, size_);
  }
  Values minus(const Values& values, const Values& origins) {
    return apply("minus", type_->minus, values, origins, tangent_);
  }

  /// Of `after(step)` at 0, by rows.
  template <class After>
  Values differences(std::int64_t rows, const After& after) {
    constexpr double kStep = 1e-5;
    Values jacobians(kCheckedCount * rows * tangent_);
    for (std::int64_t column = 0; column < tangent_; ++column) {
      for (const double length : {kStep, -kStep}) {
        Values steps(kCheckedCount * tangent_);
        for (std::int64_t i = 0; i < kCheckedCount; ++i) steps[i * tangent_ + column] = length;
        const Values values = after(steps);
        for (std::int64_t k = 0; k < std::ssize(values); ++k)
          jacobians[k * tangent_ + column] += values[k] / (2 * length);
      }
    }
    return jacobians;
  }

  Caller* caller_;
  const alidade_variable_type* type_;
  std::int64_t size_, tangent_;
};

}  // namespace

void check_variable_type(Caller& caller, const alidade_variable_type& type) {
  ManifoldCheck(caller, type).run();
}

}  // namespace alidade::cli
