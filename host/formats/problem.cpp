#include "host/formats/problem.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <alidade/client/graph.hpp>

#include "host/formats/catalogue.hpp"
#include "host/formats/output_file.hpp"

namespace alidade::host::formats {
namespace {

void add_variables(alidade::Graph& graph, ProblemVariables& variables) {
  const alidade_variable_set set =
      graph.add_variables(matrix(variables.values(), variables.size), variables.type.c_str());
  for (const auto& [which, coordinates] : variables.holds) {
    graph.set_fixed(set, which.empty() ? OptionalArray() : matrix(which, 1),
                    matrix(coordinates, std::ssize(coordinates)));
  }
  if (variables.type != ALIDADE_VECTOR) {
    variables.held = graph.values(set);
    variables.given = variables.values();
  }
}

alidade_factor_set add_factors(alidade::Graph& graph, const ProblemFactors& factors) {
  std::vector<alidade::Graph::Constant> constants;
  constants.reserve(factors.constants.size());
  for (const auto& [name, values] : factors.constants) constants.emplace_back(name.c_str(), values);
  const alidade_factor_set set = graph.add_factors(
      factors.type.c_str(), factors.sets, factors.variables, constants, factors.residual_size);
  if (!factors.levels.empty()) graph.set_levels(set, matrix(factors.levels, 1));
  return set;
}

std::vector<double> loss_parameters(const ProblemOptions& options, alidade_context* context) {
  if (options.loss.empty() || !options.loss_parameters.empty()) return options.loss_parameters;
  const auto loss = Catalogue(context).named(ALIDADE_LOSS, options.loss);
  return std::vector<double>(loss ? loss->loss_shape->parameter_count : 0, 1.0);
}

bool same_row(const std::vector<double>& one, const std::vector<double>& other, std::size_t row,
              int size) {
  return std::equal(&one[row * size], &one[row * size] + size, &other[row * size]);
}

}  // namespace

bool ProblemVariables::moved(std::size_t row) const {
  return !same_row(values(), stored, row, size);
}

void ProblemVariables::number_in_order() {
  ids.resize(stored.size() / size);
  std::iota(ids.begin(), ids.end(), 0);
}

void ProblemVariables::hold_some(const std::vector<Hold>& more) {
  std::ranges::copy_if(more, std::back_inserter(holds),
                       [](const Hold& each) { return !each.which.empty(); });
}

void ProblemFactors::view_as_observations() {
  name = "observation";
  variables = matrix(numbers, std::ssize(sets));
  constants = {{"pixel", matrix(cells, 2)}};
}

void ProblemFactors::switch_off(std::int64_t factor) {
  levels.resize(count());
  levels[factor] = ALIDADE_OFF;
}

Problem::Problem(const char* format, std::filesystem::path source, ProblemOptions options)
    : format_(format), source_(std::move(source)), options_(std::move(options)) {}

alidade_problem_info Problem::info() const {
  alidade_problem_info info{0,
                            format_,
                            notes.c_str(),
                            static_cast<std::int32_t>(variables.size()),
                            static_cast<std::int32_t>(factors.size()),
                            anchor_count,
                            guessed_count,
                            unused_count,
                            indefinite_count_,
                            0,
                            0};
  for (const ProblemVariables& set : variables) info.variable_count += set.count();
  for (const ProblemFactors& set : factors) info.factor_count += set.count();
  return info;
}

alidade_graph* Problem::make_graph(alidade_context* context) {
  alidade::Graph graph(context);
  for (ProblemVariables& set : variables) add_variables(graph, set);
  const std::vector<double> parameters = loss_parameters(options_, context);
  std::int64_t indefinite = 0;
  for (const ProblemFactors& each : factors) {
    const alidade_factor_set set = add_factors(graph, each);
    if (each.information) indefinite += graph.set_information(set, each.information);
    if (!options_.loss.empty()) graph.set_loss(set, options_.loss.c_str(), parameters);
  }
  indefinite_count_ = indefinite;
  return graph.release();
}

std::vector<std::vector<double>> Problem::state_of(alidade_graph* graph) const {
  std::vector<std::vector<double>> state;
  for (const ProblemVariables& own : variables) {
    const auto set = static_cast<alidade_variable_set>(state.size());
    auto info = blank<alidade_variable_set_info>();
    if (alidade_graph_describe_variables(graph, set, &info, nullptr) != ALIDADE_OK ||
        info.type != own.type || info.size != own.size || info.count < own.count()) {
      refuse("the graph was not made from this problem: its variable set {} differs", set);
    }
    std::vector<double>& values = state.emplace_back(std::int64_t{info.count} * info.size);
    const alidade_array array = matrix(values, info.size);
    call(alidade_graph_read_variables, graph, set, &array);
    values.resize(own.stored.size());
    for (std::size_t row = 0; row < own.held.size() / own.size; ++row) {
      if (!same_row(values, own.held, row, own.size)) continue;
      std::copy_n(&own.given[row * own.size], own.size, &values[row * own.size]);
    }
  }
  return state;
}

void Problem::update(alidade_graph* graph) {
  std::vector<std::vector<double>> state = state_of(graph);
  for (std::size_t set = 0; set < state.size(); ++set) {
    variables[set].updated = std::move(state[set]);
  }
}

void Problem::check_output(const std::filesystem::path& path) const { OutputFile::check(path); }

std::vector<double> read_residuals(alidade_graph* graph, alidade_factor_set set, bool chi2) {
  auto info = blank<alidade_factor_set_info>();
  if (alidade_graph_describe_factors(graph, set, &info, nullptr) != ALIDADE_OK) return {};
  const std::int64_t columns = chi2 ? 1 : info.residual_size;
  std::vector<double> values(info.count * columns);
  const alidade_array array = matrix(values, columns);
  call(alidade_graph_read_residuals, graph, set, chi2 ? nullptr : &array, chi2 ? &array : nullptr);
  return values;
}

}  // namespace alidade::host::formats
