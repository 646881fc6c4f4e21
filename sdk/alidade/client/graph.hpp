/// Graphs: building, solving and asking.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include <alidade/client/context.hpp>

namespace alidade {

/// An array that a call may do without.
using OptionalArray = std::optional<alidade_array>;
inline const alidade_array* pointer_to(const OptionalArray& array) {
  return array ? &*array : nullptr;
}

/// As alidade_block_request.
struct Blocks {
  alidade_variable_set row_set, column_set;
  OptionalArray variables;
  alidade_array blocks;
};

inline std::vector<alidade_block_request> requests_for(const std::vector<Blocks>& wanted) {
  std::vector<alidade_block_request> requests;
  requests.reserve(wanted.size());
  for (const Blocks& each : wanted) {
    requests.push_back({sizeof(alidade_block_request), each.row_set, each.column_set,
                        pointer_to(each.variables), &each.blocks});
  }
  return requests;
}

class Graph {
 public:
  using Numbers = std::vector<std::int32_t>;
  using Constant = std::pair<const char*, alidade_array>;
  /// Returns false to cancel. An exception cancels too, and is thrown on by solve().
  using Progress = std::function<bool(const alidade_progress&)>;

  explicit Graph(alidade_context* context) {
    alidade_graph* made = nullptr;
    call(alidade_graph_create, context, &made);
    handle_.reset(made);
  }
  explicit Graph(Context& context) : Graph(context.get()) {}
  /// Takes ownership.
  explicit Graph(alidade_graph* graph) : handle_(graph) {}

  alidade_variable_set add_variables(const alidade_array& values,
                                     const char* type = ALIDADE_VECTOR) {
    alidade_variable_set set = 0;
    call(alidade_graph_add_variables, get(), type, &values, &set);
    return set;
  }

  /// Returns the new variables' numbers.
  Numbers append_variables(alidade_variable_set set, const alidade_array& values) {
    Numbers numbers(values.shape[0] > 0 ? values.shape[0] : 0);
    const alidade_array column = matrix(numbers, 1);
    call(alidade_graph_append_variables, get(), set, &values, &column);
    return numbers;
  }
  [[nodiscard]] alidade_variable_set_info variables(alidade_variable_set set) const {
    auto info = blank<alidade_variable_set_info>();
    call(alidade_graph_describe_variables, get(), set, &info);
    return info;
  }
  void read_variables(alidade_variable_set set, const alidade_array& values) const {
    call(alidade_graph_read_variables, get(), set, &values);
  }
  [[nodiscard]] std::vector<double> values(alidade_variable_set set) const {
    const alidade_variable_set_info info = variables(set);
    std::vector<double> all(static_cast<std::size_t>(info.count) * info.size);
    read_variables(set, matrix(all, info.size));
    return all;
  }
  void write_variables(alidade_variable_set set, const alidade_array& values) {
    call(alidade_graph_write_variables, get(), set, &values);
  }

  void set_fixed(alidade_variable_set set, const OptionalArray& which, const alidade_array& fixed) {
    call(alidade_graph_set_fixed, get(), set, pointer_to(which), &fixed);
  }
  /// Fixes whole variables, or those coordinates of their steps that are not 0 in `coordinates`.
  void fix(alidade_variable_set set, const Numbers& which,
           const std::vector<std::uint8_t>& coordinates = {1}) {
    set_fixed(set, matrix(which, 1), matrix(coordinates.data(), 1, std::ssize(coordinates)));
  }
  void set_bounds(alidade_variable_set set, const OptionalArray& which, const OptionalArray& lower,
                  const OptionalArray& upper) {
    call(alidade_graph_set_bounds, get(), set, pointer_to(which), pointer_to(lower),
         pointer_to(upper));
  }

  void remove_variables(alidade_variable_set set, const Numbers& which) {
    const alidade_array column = matrix(which, 1);
    call(alidade_graph_remove_variables, get(), set, &column);
  }
  /// Returns the prior's set, or -1.
  alidade_factor_set marginalise(
      const std::vector<std::pair<alidade_variable_set, Numbers>>& removed) {
    std::vector<alidade_array> columns;
    std::vector<alidade_variable_list> lists;
    columns.reserve(removed.size());
    lists.reserve(removed.size());
    for (const auto& [set, which] : removed) {
      lists.push_back(
          {sizeof(alidade_variable_list), set, &columns.emplace_back(matrix(which, 1))});
    }
    alidade_factor_set prior = -1;
    call(alidade_graph_marginalise, get(), lists.data(), std::ssize(lists), &prior);
    return prior;
  }

  alidade_factor_set add_factors(const char* type, const std::vector<alidade_variable_set>& sets,
                                 const alidade_array& variables,
                                 const std::vector<Constant>& constants = {},
                                 std::int32_t residual_size = 0) {
    if (std::cmp_not_equal(sets.size(), variables.rank > 1 ? variables.shape[1] : 1)) {
      throw Error(ALIDADE_INVALID_ARGUMENT, "give one set for each column of variables");
    }
    const std::vector<alidade_named_array> arrays = named(constants);
    const alidade_factor_batch batch{sizeof batch,      residual_size, type,
                                     &variables,        sets.data(),   arrays.data(),
                                     std::ssize(arrays)};
    alidade_factor_set set = 0;
    call(alidade_graph_add_factors, get(), &batch, &set);
    return set;
  }
  [[nodiscard]] alidade_factor_set_info factors(alidade_factor_set set) const {
    auto info = blank<alidade_factor_set_info>();
    call(alidade_graph_describe_factors, get(), set, &info);
    return info;
  }
  void write_constants(alidade_factor_set set, const std::vector<Constant>& constants) {
    const std::vector<alidade_named_array> arrays = named(constants);
    call(alidade_graph_write_constants, get(), set, arrays.data(), std::ssize(arrays));
  }
  /// Returns how many of the matrices were indefinite.
  std::int64_t set_information(alidade_factor_set set, const OptionalArray& information) {
    std::int64_t indefinite = 0;
    call(alidade_graph_set_information, get(), set, pointer_to(information), &indefinite);
    return indefinite;
  }
  void set_loss(alidade_factor_set set, const char* loss,
                const std::vector<double>& parameters = {}) {
    call(alidade_graph_set_loss, get(), set, loss, parameters.data(), std::ssize(parameters));
  }
  void set_levels(alidade_factor_set set, const alidade_array& levels) {
    call(alidade_graph_set_levels, get(), set, &levels);
  }
  void read_residuals(alidade_factor_set set, const OptionalArray& residuals,
                      const OptionalArray& chi2) const {
    call(alidade_graph_read_residuals, get(), set, pointer_to(residuals), pointer_to(chi2));
  }
  [[nodiscard]] std::vector<double> chi2(alidade_factor_set set) const {
    std::vector<double> all(factors(set).count);
    read_residuals(set, std::nullopt, matrix(all, 1));
    return all;
  }
  void remove_factors(alidade_factor_set set, const OptionalArray& which = std::nullopt) {
    call(alidade_graph_remove_factors, get(), set, pointer_to(which));
  }

  [[nodiscard]] alidade_derivative_report check_derivatives(alidade_factor_set set) const {
    auto report = blank<alidade_derivative_report>();
    call(alidade_graph_check_derivatives, get(), set, &report);
    return report;
  }
  [[nodiscard]] double cost(const Options& options = {}) const {
    double total = 0;
    call(alidade_graph_cost, get(), options.get(), &total);
    return total;
  }
  alidade_covariance_info covariance(const std::vector<Blocks>& wanted,
                                     const Options& options = {}) {
    const std::vector<alidade_block_request> requests = requests_for(wanted);
    auto info = blank<alidade_covariance_info>();
    call(alidade_graph_covariance, get(), options.get(), requests.data(), std::ssize(requests),
         &info);
    return info;
  }

  alidade_summary solve(const Options& options = {}, const Progress& progress = {}) {
    struct Relay {
      const Progress* progress;
      std::exception_ptr thrown;
    } relay{&progress, nullptr};
    const alidade_progress_fn forward = [](void* user, const alidade_progress* now) {
      auto* to = static_cast<Relay*>(user);
      try {
        return (*to->progress)(*now) ? 0 : 1;
      } catch (...) {
        to->thrown = std::current_exception();
        return 1;
      }
    };
    auto summary = blank<alidade_summary>();
    call(alidade_solve, get(), options.get(), progress ? forward : nullptr, &relay, &summary);
    if (relay.thrown) std::rethrow_exception(relay.thrown);
    return summary;
  }

  struct BatchResults {
    std::vector<double> initial_costs, final_costs;
    Numbers iterations, terminations;
  };
  /// Each of `sets` has its variables' problems, or nothing if variable i is in problem i.
  BatchResults solve_batch(std::int32_t problem_count,
                           const std::vector<std::pair<alidade_variable_set, OptionalArray>>& sets,
                           const Options& options = {}) {
    const std::size_t count = problem_count > 0 ? problem_count : 0;
    BatchResults results{std::vector<double>(count), std::vector<double>(count), Numbers(count),
                         Numbers(count)};
    const alidade_array outputs[] = {matrix(results.initial_costs, 1),
                                     matrix(results.final_costs, 1), matrix(results.iterations, 1),
                                     matrix(results.terminations, 1)};
    std::vector<alidade_batch_set> shared_out;
    shared_out.reserve(sets.size());
    for (const auto& [set, problems] : sets) {
      shared_out.push_back({sizeof(alidade_batch_set), set, pointer_to(problems)});
    }
    const alidade_batch batch{
        sizeof batch, problem_count, shared_out.data(), std::ssize(shared_out),
        &outputs[0],  &outputs[1],   &outputs[2],       &outputs[3]};
    call(alidade_solve_batch, get(), options.get(), &batch);
    return results;
  }

  [[nodiscard]] alidade_graph* get() const { return handle_.get(); }
  /// Gives up ownership.
  [[nodiscard]] alidade_graph* release() { return handle_.release(); }

 private:
  static std::vector<alidade_named_array> named(const std::vector<Constant>& constants) {
    std::vector<alidade_named_array> arrays;
    arrays.reserve(constants.size());
    for (const auto& [name, values] : constants) {
      arrays.push_back({sizeof(alidade_named_array), name, &values});
    }
    return arrays;
  }

  Handle<alidade_graph, alidade_graph_release> handle_;
};

}  // namespace alidade
