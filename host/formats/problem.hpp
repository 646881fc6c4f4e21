// What every format is read into: the sets of a graph, as arrays on the host.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <alidade/problem.h>
#include <alidade/variable_shape.h>

#include "host/formats/problem_options.hpp"

namespace alidade::host::formats {

/// What a variable is in a picture. Its position leads its value, except in a BAL camera.
enum class Figure : std::uint8_t { kNone, kPoint, kPose, kCamera, kBalCamera };

struct ProblemVariables {
  /// Variables with the same coordinates fixed. A later hold replaces an earlier one.
  struct Hold {
    std::vector<std::int32_t> which;  ///< Empty for all.
    std::vector<std::uint8_t> coordinates;
  };

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(ids.size()); }
  [[nodiscard]] const std::vector<double>& values() const {
    return updated.empty() ? stored : updated;
  }
  [[nodiscard]] std::span<const double> value(std::size_t row) const {
    return std::span(values()).subspan(row * size, size);
  }
  [[nodiscard]] bool moved(std::size_t row) const;
  /// For a file whose variables have places and no ids.
  void number_in_order();
  /// Adds those of the holds that name any variables.
  void hold_some(const std::vector<Hold>& more);

  std::string name, type = ALIDADE_VECTOR;
  int size = 0;
  Figure figure = Figure::kNone;
  int dimensions = 3;  ///< Of the position.
  std::vector<std::uint64_t> ids{};
  std::vector<double> stored{};   ///< As read.
  std::vector<double> updated{};  ///< From a graph; empty until then.
  std::vector<Hold> holds{};
  /// What the last graph was given, and what it made of that by normalising. Empty for vectors.
  std::vector<double> given{}, held{};
};

/// Its arrays view its own vectors, so it can be moved but not copied.
struct ProblemFactors {
  ProblemFactors() = default;
  ProblemFactors(ProblemFactors&&) = default;
  ProblemFactors& operator=(ProblemFactors&&) = default;

  /// Of cameras that see points: `numbers` by rows, and a pixel each in `cells`.
  void view_as_observations();

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(variables.shape[0]); }
  [[nodiscard]] std::int32_t variable(std::int64_t factor, std::int64_t slot) const {
    return numbers[(factor * variables.strides[0] + slot * variables.strides[1]) /
                   sizeof(std::int32_t)];
  }
  [[nodiscard]] bool in_use(std::int64_t factor) const {
    return levels.empty() || levels[factor] == 0;
  }
  void switch_off(std::int64_t factor);

  std::string name, type;
  std::int32_t residual_size = 0;  ///< If the type leaves it open.
  std::vector<alidade_variable_set> sets;
  std::vector<std::int32_t> numbers;
  std::vector<double> cells, shared;
  alidade_array variables{};                                     ///< Views `numbers`.
  std::vector<std::pair<std::string, alidade_array>> constants;  ///< View `cells` or `shared`.
  std::optional<alidade_array> information;                      ///< Views `cells`.
  std::vector<std::int32_t> levels;                              ///< Empty if all are in use.
  std::vector<std::int64_t> lines;
};

/// It reaches its graph through the C API alone, as any caller's data would.
class Problem {
 public:
  Problem(const char* format, std::filesystem::path source, ProblemOptions options);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  [[nodiscard]] alidade_problem_info info() const;
  [[nodiscard]] const std::filesystem::path& source() const { return source_; }
  [[nodiscard]] alidade_graph* make_graph(alidade_context* context);
  /// The graph's values of the problem's own variables, by set. Those that the graph has not moved
  /// are as the problem gave them.
  [[nodiscard]] std::vector<std::vector<double>> state_of(alidade_graph* graph) const;

  virtual void update(alidade_graph* graph);
  virtual void check_output(const std::filesystem::path& path) const;
  virtual void write(const std::filesystem::path& path) const = 0;

  std::vector<ProblemVariables> variables;
  std::vector<ProblemFactors> factors;
  std::int64_t anchor_count = 0, guessed_count = 0, unused_count = 0;
  std::string notes;

 protected:
  [[nodiscard]] const ProblemOptions& options() const { return options_; }

 private:
  const char* format_;
  std::filesystem::path source_;
  ProblemOptions options_;
  std::int64_t indefinite_count_ = 0;
};

/// The residuals of a set in the graph, or else its chi2. Empty if the caller has removed the set.
std::vector<double> read_residuals(alidade_graph* graph, alidade_factor_set set, bool chi2);

}  // namespace alidade::host::formats
