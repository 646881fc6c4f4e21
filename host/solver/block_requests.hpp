#pragma once

#include <vector>

#include <alidade/blocks.h>

#include "host/graph/graph.hpp"

namespace alidade::host {

/// An alidade_block_request that has been checked, with its variables on the host.
struct BlockRequest {
  BlockRequest(Graph& graph, const alidade_block_request& given);

  [[nodiscard]] std::int64_t count() const { return std::ssize(rows); }
  [[nodiscard]] std::int32_t entries() const { return height * width; }
  /// Where block i is among packed ones.
  [[nodiscard]] Place place(std::int64_t i) const { return {i * entries(), width, 1}; }
  /// Hands packed blocks on the device to the caller.
  void answer(Device& device, const double* blocks) const;

  alidade_variable_set row_set, column_set;
  std::int32_t height, width;
  std::vector<std::int32_t> rows, columns;
  Argument target;
};

std::vector<BlockRequest> read_requests(Graph& graph, const alidade_block_request* requests,
                                        std::int64_t count);

}  // namespace alidade::host
