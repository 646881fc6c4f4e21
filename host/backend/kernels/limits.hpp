// Keeping steps and states to their held coordinates and their bounds. A thread owns one variable.
#pragma once

#include <cstdint>

#include "host/backend/graph_operations.hpp"

namespace alidade::host::kernels {

struct LimitedVariable {
  const Limits* limits;
  std::int64_t variable;

  [[nodiscard]] ALIDADE_FN std::int64_t in_values(int k) const {
    return variable * limits->size + k;
  }
  [[nodiscard]] ALIDADE_FN std::int64_t in_steps(int k) const {
    return variable * limits->tangent_size + k;
  }
  [[nodiscard]] ALIDADE_FN bool held(int k) const {
    return limits->held != nullptr && limits->held[in_steps(k)] != 0;
  }
  [[nodiscard]] ALIDADE_FN bool bounded(int k) const {
    return limits->lower != nullptr && k < limits->additive_size;
  }
  [[nodiscard]] ALIDADE_FN double value(int k) const { return limits->values[in_values(k)]; }
  [[nodiscard]] ALIDADE_FN double lower(int k) const { return limits->lower[in_values(k)]; }
  [[nodiscard]] ALIDADE_FN double upper(int k) const { return limits->upper[in_values(k)]; }
};

/// NaN stays NaN.
ALIDADE_FN double clamped(double value, double lower, double upper) {
  return value < lower ? lower : (value > upper ? upper : value);
}

struct LimitStep {
  LimitSteps job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const LimitedVariable at{&job.limits, variable};
    for (int k = 0; k < job.limits.tangent_size; ++k) {
      double& step = job.steps[at.in_steps(k)];
      if (at.held(k)) step = 0;
      if (step == 0 || !at.bounded(k)) continue;
      step = clamped(step, at.lower(k) - at.value(k), at.upper(k) - at.value(k));
    }
  }
};

template <class Executor>
void run(const Executor& executor, const LimitSteps& job) {
  executor.for_each(job.limits.count, LimitStep{job});
}

struct FindVariableRoom {
  FindRoom job;

  ALIDADE_FN Room operator()(std::int64_t variable) const {
    const LimitedVariable at{&job.limits, variable};
    Room room;
    for (int k = 0; at.bounded(k); ++k) {
      const double step = job.steps[at.in_steps(k)];
      if (step != 0)
        room = room + Room{((step < 0 ? at.lower(k) : at.upper(k)) - at.value(k)) / step};
    }
    return room;
  }
};

template <class Executor>
void run(const Executor& executor, const FindRoom& job) {
  executor.reduce(job.limits.count, FindVariableRoom{job}, job.report);
}

struct FinishStep {
  FinishSteps job;

  [[nodiscard]] ALIDADE_FN static double added(const LimitedVariable& at, int k, double step) {
    if (step == 0) return at.value(k);
    if (!at.bounded(k)) return at.value(k) + step;
    if (step <= at.lower(k) - at.value(k)) return at.lower(k);
    if (step >= at.upper(k) - at.value(k)) return at.upper(k);
    return clamped(at.value(k) + step, at.lower(k), at.upper(k));
  }

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const LimitedVariable at{&job.limits, variable};
    bool moves = false;
    for (int k = 0; k < job.limits.tangent_size; ++k) {
      const double step = job.steps[at.in_steps(k)];
      moves = moves || step != 0;
      if (k < job.limits.additive_size) job.moved[at.in_values(k)] = added(at, k, step);
    }
    for (int k = job.limits.additive_size; k < job.limits.size && !moves; ++k) {
      job.moved[at.in_values(k)] = at.value(k);
    }
  }
};

template <class Executor>
void run(const Executor& executor, const FinishSteps& job) {
  executor.for_each(job.limits.count, FinishStep{job});
}

struct EnterBound {
  EnterBounds job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const LimitedVariable at{&job.limits, variable};
    for (int k = 0; at.bounded(k) && job.used[variable] != 0; ++k) {
      if (!at.held(k)) job.values[at.in_values(k)] = clamped(at.value(k), at.lower(k), at.upper(k));
    }
  }
};

template <class Executor>
void run(const Executor& executor, const EnterBounds& job) {
  executor.for_each(job.limits.count, EnterBound{job});
}

struct HoldAtBound {
  HoldAtBounds job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const LimitedVariable at{&job.limits, variable};
    for (int k = 0; k < job.limits.tangent_size; ++k) {
      const double pull = job.pull[at.in_steps(k)];
      const bool stopped = at.bounded(k) && ((pull < 0 && at.value(k) <= at.lower(k)) ||
                                             (pull > 0 && at.value(k) >= at.upper(k)));
      job.held[at.in_steps(k)] = stopped || at.held(k) ? 1 : 0;
    }
  }
};

template <class Executor>
void run(const Executor& executor, const HoldAtBounds& job) {
  executor.for_each(job.limits.count, HoldAtBound{job});
}

}  // namespace alidade::host::kernels
