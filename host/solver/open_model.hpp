#pragma once

#include <map>
#include <optional>

#include <alidade/model.h>

#include "host/linear/jacobian.hpp"
#include "host/solver/block_requests.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// The linear model that callers work with, as model.h describes it. The plan must outlive it.
class OpenModel {
 public:
  OpenModel(Graph& graph, Plan& plan, const ModelOptions& options);

  [[nodiscard]] const alidade_model_info& info() const { return info_; }
  void gradient(const alidade_array* gradient, const alidade_array* hessian_diagonal);
  void hessian_blocks(const std::vector<BlockRequest>& requests);
  void multiply(const alidade_array* columns, const alidade_array* rows);
  void multiply_transposed(const alidade_array* rows, const alidade_array* columns);

 private:
  /// Without information and losses.
  Linearization& plain();
  /// Where each of a range's factors begins in a row vector.
  [[nodiscard]] Buffer<std::int32_t> first_rows(const FactorRange& range) const;
  [[nodiscard]] static StridedMatrix overlapping(const FactorRange& range, double* rows);
  void give_negated(double* descent, const alidade_array* to, const char* name) const;
  void add_prior_blocks(const BlockRequest& request, double* blocks) const;

  Graph* graph_;
  Plan* plan_;
  State state_;
  Linearization weighted_;
  std::optional<Linearization> plain_;
  std::map<alidade_factor_set, std::int64_t> first_row_;
  alidade_model_info info_{};
};

/// As alidade_graph_apply_step().
void apply_step(Graph& graph, const alidade_array* step);

}  // namespace alidade::host
