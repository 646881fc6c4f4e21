// What the C API's opaque handles are.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <alidade/alidade.h>

#include "host/api/option_values.hpp"
#include "host/backend/device.hpp"
#include "host/graph/graph.hpp"
#include "host/linear/plan.hpp"
#include "host/loader/registry.hpp"
#include "host/options.hpp"
#include "host/pipelines/reduction/reducer.hpp"
#include "host/solver/open_model.hpp"

namespace alidade::host {

/// Shared by a context's handle and its graphs, so that they can be released in any order.
struct Context {
  explicit Context(const CheckedOptions& options);

  static OptionTable option_table();
  /// What the table cannot check.
  static void check(const CheckedOptions& options);

  std::string cuda_failure;
  Device device;
  Registry registry;
  std::string device_name;
  std::string neighbour_index;
  Reducer reducer{device, registry};
};

/// How far a call may change a graph. Each undoes more of what is kept with it than the last. A
/// call that then fails may still have moved the arrays that those point to.
enum class Change : std::uint8_t { kNone, kState, kWeights, kFactors, kVariables };

}  // namespace alidade::host

struct alidade_options {
  alidade::host::OptionValues values;
};

struct alidade_context {
  std::shared_ptr<alidade::host::Context> shared;
};

struct alidade_graph {
  explicit alidade_graph(std::shared_ptr<alidade::host::Context> owner)
      : context(std::move(owner)), graph(context->device) {}

  /// Refuses a change while the graph is being solved, and else lets go of what it will undo.
  void expect(alidade::host::Change change);
  /// Also lets go of the model.
  alidade::host::Plan& plan_for(const alidade::host::Arrangement& arrangement);

  std::shared_ptr<alidade::host::Context> context;
  alidade::host::Graph graph;
  std::optional<alidade::host::Plan> plan;
  std::optional<alidade::host::OpenModel> model;
  std::optional<alidade::host::State> backup;
  bool solving = false;
};
