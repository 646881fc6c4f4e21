#pragma once

#include <cstdint>
#include <vector>

#include "host/backend/device.hpp"
#include "host/loader/registry.hpp"
#include "host/pipelines/reduction/host_arrays.hpp"

namespace alidade::host {

/// Runs a context's reductions, and keeps what spares a warm call any allocation.
class Reducer {
 public:
  Reducer(Device& device, Registry& registry) : device_(&device), registry_(&registry) {}

  void run(const alidade_reduce_job& job);

 private:
  void choose(std::string_view name);
  /// Checks an entry of the job, and adds its task and its counts to the call.
  void plan(const alidade_reduce_job& job, std::int32_t index, alidade_reduce_call& call);
  void place(const alidade_array& array, alidade_layout& layout);
  [[nodiscard]] alidade_reduced* checked_results(const alidade_reduce_job& job) const;
  void launch(alidade_reduce_call call, alidade_reduced* results);
  void launch_and_watch(const alidade_reduce_call& call, const alidade_reduce_job& job);

  Device* device_;
  Registry* registry_;
  const Reduction* reduction_ = nullptr;
  std::vector<alidade_reduce_task> tasks_;
  HostArrays host_arrays_;
  Buffer<std::uint32_t> tickets_;
};

}  // namespace alidade::host
