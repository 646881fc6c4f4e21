#include "host/graph/state.hpp"

namespace alidade::host {

double* State::own(alidade_variable_set set) {
  if (own_[set].data() == nullptr) own_[set] = graph_->variables()[set].allocate_values();
  return own_[set].data();
}

double* State::steps() {
  if (steps_.data() == nullptr) steps_ = graph_->device().zeros<double>(graph_->columns());
  return steps_.data();
}

void State::move(alidade_variable_set set, const State& from) {
  const VariableSet& variables = graph_->variables()[set];
  variables.move(variables.limits(from.values(set)), steps(set), own(set));
}

void State::move_within_limits(std::span<const alidade_variable_set> sets, const State& from) {
  for (const alidade_variable_set set : sets) {
    graph_->device().run(LimitSteps{graph_->variables()[set].limits(from.values(set)), steps(set)});
    move(set, from);
  }
}

void State::accept() noexcept {
  for (std::size_t set = 0; set < own_.size(); ++set) {
    if (own_[set].data() != nullptr) graph_->variables()[set].exchange(own_[set]);
  }
}

void State::copy_from_graph() {
  for (alidade_variable_set set = 0; set < std::ssize(own_); ++set) {
    const VariableSet& from = graph_->variables()[set];
    graph_->device().copy(from.values(), std::int64_t{from.count()} * from.size(), own(set));
  }
}

void State::copy_to_graph() const {
  for (std::size_t set = 0; set < own_.size(); ++set) {
    const VariableSet& to = graph_->variables()[set];
    if (own_[set].data() == nullptr) continue;
    graph_->device().copy(own_[set].data(), std::int64_t{to.count()} * to.size(), to.values());
  }
}

}  // namespace alidade::host
