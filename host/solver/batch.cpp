// The problems are the diagonal blocks of one system. All are linearized and summed together, and
// then a thread solves and judges each.
#include "host/solver/batch.hpp"

#include <cstddef>
#include <numeric>

#include "host/arguments.hpp"
#include "host/linear/reduced_system.hpp"
#include "host/solver/workspace.hpp"

namespace alidade::host {
namespace {

/// Gives each problem a dense matrix, and each kept variable a place in its problem's.
struct Packing {
  Packing(const Structure& structure, const Batch& batch) : layouts(batch.count) {
    for (const KeptSet& set : structure.kept) {
      const auto& problems = batch.problems[set.id];
      if (!problems) continue;
      for (const std::int32_t problem : *problems) {
        blocks.push_back({problem, layouts[problem].size});
        layouts[problem].size += set.size;
        if (layouts[problem].size > ALIDADE_MAX_BATCH_UNKNOWNS) {
          refuse("problem {} has more than {} unknowns; solve it as a graph of its own", problem,
                 int{ALIDADE_MAX_BATCH_UNKNOWNS});
        }
      }
    }
    std::int32_t unknowns = 0;
    for (ProblemLayout& layout : layouts) {
      layout.first_entry = entries;
      layout.first_unknown = unknowns;
      entries += std::int64_t{layout.size} * layout.size;
      unknowns += layout.size;
    }
    columns.resize(unknowns);
    for (const KeptSet& set : structure.kept) {
      for (std::int32_t variable = 0; variable < set.count; ++variable) {
        const auto [problem, within] = blocks[set.first_block + variable];
        const auto first = columns.begin() + layouts[problem].first_unknown + within;
        std::iota(first, first + set.size, set.first_column + variable * set.size);
      }
    }
  }

  [[nodiscard]] Place place(std::int32_t row, std::int32_t column) const {
    const ProblemLayout& layout = layouts[blocks[row].block];
    return {
        layout.first_entry + blocks[row].within + std::int64_t{blocks[column].within} * layout.size,
        1, layout.size};
  }

  std::vector<ProblemLayout> layouts;
  std::vector<BlockEntry> blocks;
  std::vector<std::int32_t> columns;
  std::int64_t entries = 0;
};

/// One range's factors, grouped by problem.
struct Members {
  const FactorPlan* factors;
  Buffer<std::int32_t> order, starts;
};

class BatchSolver {
 public:
  BatchSolver(Graph& graph, Plan& plan, const Batch& batch, const BatchOptions& options)
      : graph_(&graph),
        device_(&graph.device()),
        plan_(&plan),
        count_(batch.count),
        rules_(options),
        present_(graph),
        trial_(graph),
        linearization_(graph, plan.structure().parts(), {.level = options.level}, Storage::kPlain),
        system_(graph, plan, linearization_),
        states_(device_->zeros<ProblemState>(count_)) {
    for (const auto& problems : batch.problems) {
      problem_of_.push_back(problems ? device_->upload(*problems) : Buffer<std::int32_t>());
    }
    for (const Group& group : plan.structure().groups) add_members(group.factors.front());
    const Packing packing(plan.structure(), batch);
    placement_ = std::make_unique<Placement>(plan.place(
        [&](std::int32_t row, std::int32_t column) { return packing.place(row, column); }));
    layouts_ = device_->upload(packing.layouts);
    columns_ = device_->upload(packing.columns);
    entries_ = packing.entries;
    if (graph.bounded()) slope_.emplace(graph);
  }

  const ProblemState* run() {
    std::int64_t running = start();
    while (running > 0) {
      find_steps();
      trial_.move_within_limits(plan_->structure().moved, present_);
      sum_costs(trial_);
      running = device_->report_of(
          JudgeProblems{count_, rules_, graph_->bounded(), states_.data(), nullptr});
      accept();
    }
    return states_.data();
  }

 private:
  /// Entering the bounds is a first step, which only the problems that have a value there take.
  std::int64_t start() {
    trial_ = enter_bounds(*graph_, plan_->structure().moved,
                          linearization_.evaluator().settings().level);
    trial_.accept();
    sum_costs(trial_);
    const std::int64_t running =
        device_->report_of(StartProblems{count_, rules_, states_.data(), nullptr});
    accept();
    return running;
  }

  void accept() {
    for (const alidade_variable_set id : plan_->structure().moved) {
      const VariableSet& set = graph_->variables()[id];
      device_->run(AcceptProblems{std::int64_t{set.count()} * set.size(), set.size(),
                                  problem_of_[id].data(), states_.data(), trial_.values(id),
                                  set.values()});
    }
  }

  /// A factor whose variables of the batch are all fixed still counts in their problem's cost.
  void add_members(const FactorPlan& factors) {
    const FactorRange& range = factors.range;
    const auto problems = device_->allocate<std::int32_t>(range.count);
    bool first = true;
    for (std::size_t s = 0; s < range.shape().slots.size(); ++s) {
      const std::int32_t* problem_of = problem_of_[range.shape().slots[s].set].data();
      if (problem_of == nullptr) continue;
      const Lowest joining = device_->report_of(
          FindProblems{range.count, range.indices[s], problem_of, std::exchange(first, false),
                       problems.data(), range.numbering.origin, nullptr});
      if (joining.index != Lowest::kNone) {
        refuse("{} joins two problems of the batch", range.table->name_factor(joining.index));
      }
    }
    if (first) return;
    const Members& made =
        members_.emplace_back(Members{&factors, device_->allocate<std::int32_t>(range.count),
                                      device_->allocate<std::int32_t>(std::int64_t{count_} + 1)});
    device_->run(kernel::Grouping{problems.data(), range.count, count_, made.order.data(),
                                  made.starts.data()});
  }

  void sum_costs(const State& state) {
    for (const auto& [factors, order, starts] : members_) {
      linearization_.evaluate(factors->part, state);
      device_->run(SumProblemCosts{count_, factors->rows(), starts.data(), order.data(),
                                   linearization_.blocks(factors->part, 0).residuals,
                                   states_.data()});
    }
  }

  void find_steps() {
    if (slope_) {
      slope_->find(*plan_, linearization_, present_);
    } else {
      linearization_.linearize(present_);
    }
    solve();
    while (slope_ && slope_->hold_against(*plan_, linearization_, present_, trial_.steps()))
      solve();
  }

  void solve() {
    const auto matrices = device_->zeros<double>(entries_);
    const auto work = device_->allocate<double>(system_.size());
    const auto magnitudes = device_->allocate<double>(system_.size());
    system_.reduce({0, 0}, *placement_, matrices.data());
    for (const KeptSet& set : plan_->structure().kept) {
      const VariableSet& variables = graph_->variables()[set.id];
      device_->run(FindMagnitudes{variables.unknowns(),
                                  set.size,
                                  {variables.values(), variables.size(), variables.additive_size(),
                                   false, magnitudes.data() + set.first_column}});
    }
    device_->run(SolveProblems{count_, layouts_.data(), columns_.data(), matrices.data(),
                               work.data(), system_.right_hand_side(), system_.diagonal(),
                               magnitudes.data(), system_.solution(), states_.data()});
    for (const KeptSet& set : plan_->structure().kept) {
      device_->copy(system_.solution() + set.first_column, std::int64_t{set.count} * set.size,
                    trial_.steps(set.id));
    }
  }

  Graph* graph_;
  Device* device_;
  Plan* plan_;
  std::int32_t count_;
  BatchRules rules_;
  State present_, trial_;
  Linearization linearization_;
  ReducedSystem system_;
  std::optional<Slope> slope_;
  std::unique_ptr<Placement> placement_;
  std::vector<Buffer<std::int32_t>> problem_of_;
  std::vector<Members> members_;
  Buffer<ProblemState> states_;
  Buffer<ProblemLayout> layouts_;
  Buffer<std::int32_t> columns_;
  std::int64_t entries_ = 0;
};

}  // namespace

Batch::Batch(Graph& graph, const alidade_batch& given)
    : count(given.problem_count), problems(graph.variables().size()) {
  check_range(count, 0, ALIDADE_MAX_COUNT, "batch.problem_count");
  check_range(given.set_count, 1, std::ssize(problems), "batch.set_count");
  if (!graph.priors().empty()) refuse("a batch cannot have a prior that marginalising has left");
  for (std::int32_t i = 0; i < given.set_count; ++i) {
    const alidade_batch_set& shared_out = sized_element(given.sets, i, "batch.sets");
    const VariableSet& set = graph.variable_set(shared_out.set, "a set of the batch");
    if (problems[shared_out.set]) refuse("the batch has set {} twice", shared_out.set);
    const std::vector<std::int32_t>& numbers = problems[shared_out.set].emplace(
        shared_out.problems != nullptr
            ? read_numbers(graph.device(), shared_out.problems, "problems", count)
            : set.listed(nullptr));
    if (std::ssize(numbers) != set.count() ||
        (shared_out.problems == nullptr && set.count() > count)) {
      refuse("set {} has {} variables, and each needs one of the {} problems", shared_out.set,
             set.count(), count);
    }
  }
  const std::array arrays{given.initial_costs, given.final_costs, given.iterations,
                          given.terminations};
  constexpr std::array kNames{"initial_costs", "final_costs", "iterations", "terminations"};
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k] == nullptr) continue;
    const Argument& result = results[k].emplace(graph.device(), arrays[k], kNames[k]);
    result.require_shape(count, 1);
    result.require_convertible(k < 2 ? ALIDADE_FLOAT64 : ALIDADE_INT32);
  }
}

Arrangement Batch::arrangement() const {
  Arrangement made{false, false, {}};
  for (const auto& numbers : problems) made.constant.push_back(!numbers);
  return made;
}

void solve_batch(Graph& graph, Plan& plan, const Batch& batch, const BatchOptions& options) {
  BatchSolver solver(graph, plan, batch, options);
  const ProblemState* states = solver.run();
  std::array columns{matrix_of(&states->initial_cost, batch.count, 1),
                     matrix_of(&states->cost, batch.count, 1),
                     matrix_of(&states->iterations, batch.count, 1),
                     matrix_of(&states->termination, batch.count, 1)};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    columns[k].row_stride = sizeof(ProblemState);
    if (const auto& result = batch.results[k]) copy_out(graph.device(), columns[k], *result);
  }
}

}  // namespace alidade::host
