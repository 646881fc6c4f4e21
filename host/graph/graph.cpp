#include "host/graph/graph.hpp"

#include <algorithm>
#include <utility>

#include "host/graph/plugin_call.hpp"

namespace alidade::host {

alidade_variable_set Graph::add_variables(const VariableType* type, const alidade_array* values) {
  variables_.emplace_back(*device_, type, Argument(*device_, values, "values"));
  return static_cast<alidade_variable_set>(variables_.size() - 1);
}

alidade_factor_set Graph::add_factors(const FactorType& type, const alidade_factor_batch& batch) {
  return add(type, batch, true);
}

alidade_factor_set Graph::add_blank_factors(const FactorType& type,
                                            const alidade_factor_batch& batch) {
  return add(type, batch, false);
}

alidade_factor_set Graph::add(const FactorType& type, const alidade_factor_batch& batch,
                              bool complete) {
  require_kernels(*device_, type);
  const Argument variables(*device_, batch.variables, "batch.variables");
  if (!type.shape.any_slot_count) {
    variables.require_shape(variables.matrix.rows, std::ssize(type.shape.slots));
  }
  GivenConstants given(*device_, type, batch.constants, batch.constant_count);
  if (complete) given.require_complete(type);
  TableShape shape(type, batch, variables.matrix.columns, variables_, given);
  const auto alike = std::ranges::find_if(
      tables_, [&](const FactorTable& table) { return table.shape().is_like(shape); });
  std::list<FactorTable> made;
  FactorTable& table =
      alike != tables_.end() ? *alike : made.emplace_back(*device_, std::move(shape));
  table.append(next_set_number(), variables, variables_, given);
  tables_.splice(tables_.end(), made);
  return next_set_++;
}

alidade_factor_set Graph::next_set_number() const {
  if (next_set_ == ALIDADE_MAX_COUNT) {
    refuse("a graph takes at most {} factor sets in its life", int{ALIDADE_MAX_COUNT});
  }
  return next_set_;
}

alidade_factor_set Graph::take_set_number() {
  next_set_ = next_set_number() + 1;
  return next_set_ - 1;
}

VariableSet& Graph::variable_set(alidade_variable_set set, std::string_view name) {
  check_variable_set(variables_, set, name);
  return variables_[set];
}

FactorTable* Graph::find_table(alidade_factor_set set) {
  const auto found = std::ranges::find_if(
      tables_, [set](const FactorTable& table) { return table.find(set) != nullptr; });
  return found != tables_.end() ? &*found : nullptr;
}

FactorTable& Graph::table_of(alidade_factor_set set) {
  if (FactorTable* table = find_table(set)) return *table;
  refuse("factor set {} is a {}, which can only be described or removed", set, describe(set).type);
}

alidade_factor_set_info Graph::describe(alidade_factor_set set) const {
  for (const FactorTable& table : tables_) {
    if (const FactorSet* found = table.find(set)) {
      return {0, table.shape().rows, table.shape().type->name.c_str(), found->count,
              found->removed_count};
    }
  }
  const auto prior = std::ranges::find(priors_, set, &Prior::id);
  if (prior != priors_.end()) return {0, prior->rows, "prior", 1, 0};
  fail(ALIDADE_NOT_FOUND, "there is no factor set {}; {}", set,
       has_had(set) ? "it has lost its last factor"
                    : fmt::format("the graph has been given {}", next_set_));
}

std::int32_t Graph::first_column(alidade_variable_set set) const {
  std::int64_t column = 0;
  for (int earlier = 0; earlier < set; ++earlier) column += variables_[earlier].unknowns();
  if (column > ALIDADE_MAX_COUNT)
    refuse("a step has at most {} coordinates", int{ALIDADE_MAX_COUNT});
  return static_cast<std::int32_t>(column);
}

Buffer<std::uint8_t> Graph::used_variables(alidade_variable_set set, std::int32_t level) {
  std::vector<std::uint8_t> in_priors(variables_[set].count());
  for (const Prior& prior : priors_) {
    const auto member = std::ranges::find(prior.members, set, &Prior::Member::set);
    if (member == prior.members.end()) continue;
    for (const std::int32_t variable : member->variables) in_priors[variable] = 1;
  }
  auto used = device_->upload(in_priors);
  for (FactorTable& table : tables_) {
    const FactorRange all = table.all();
    for (std::size_t s = 0; s < table.shape().slots.size(); ++s) {
      if (table.shape().slots[s].set != set) continue;
      device_->run(MarkVariables{all.weighing(level), all.indices[s], used.data()});
    }
  }
  return used;
}

bool Graph::bounded() const { return std::ranges::any_of(variables_, &VariableSet::bounded); }

}  // namespace alidade::host
