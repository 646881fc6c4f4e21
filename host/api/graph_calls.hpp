#pragma once

#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"

namespace alidade::host {

/// Runs the body of an entry point on a graph, with its device current.
template <class Body>
alidade_status on_graph(alidade_graph* graph, Change change, alidade_error** error,
                        const Body& body) {
  return guard(error, [&] {
    const DeviceScope scope(required(graph, "graph").context->device.backend());
    graph->expect(change);
    body(graph->graph);
    if (change == Change::kVariables) graph->backup.reset();
  });
}

/// For a result that the caller need not take.
template <class T>
void offer(T* to, T value) {
  if (to != nullptr) *to = value;
}

}  // namespace alidade::host
