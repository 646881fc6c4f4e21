#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "host/graph/graph.hpp"

namespace alidade::host {

bool reads(const Initialiser& initialiser, const FactorTable& table);

/// What an initialiser reads of a graph, in host memory. Factors are in the order of their adding,
/// wherever the solver has moved them.
class InitialiserInput {
 public:
  /// One of `variables`.
  struct Set {
    alidade_variable_set id;
    std::vector<double> stored, values;
    std::vector<bool> touched;
  };

  InitialiserInput(Graph& graph, const Initialiser& initialiser, std::int32_t level);

  /// How many more rows than unknowns there are: those that close loops.
  [[nodiscard]] std::int64_t spare_rows() const;

  std::vector<Set> sets;
  std::vector<alidade_initialiser_variables> variables;
  std::vector<alidade_initialiser_factors> factors;

 private:
  struct Slots {
    std::array<std::int32_t, ALIDADE_MAX_SLOTS> sets;
    std::array<const std::int32_t*, ALIDADE_MAX_SLOTS> indices;
  };

  template <class T>
  T* make(std::int64_t count);
  template <class T>
  const T* readable(const T* on_device, std::int64_t count);
  template <class T>
  const T* picked(const T* rows, std::int64_t each, const std::vector<std::int32_t>& which);
  std::int32_t add_variables(alidade_variable_set id);
  void add_factors(FactorTable& table, std::int32_t level);

  Graph* graph_;
  std::deque<Slots> slots_;
  std::vector<std::unique_ptr<char[]>> copies_;
};

}  // namespace alidade::host
