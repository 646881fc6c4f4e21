/// Builds a matcher's C table from its metrics.
#pragma once

#include <array>

#include <alidade/detail/dispatch.hpp>
#include <alidade/element_type.hpp>
#include <alidade/matching/cpu_sweep.hpp>
#include <alidade/metric.hpp>
#ifdef __CUDACC__
#include <alidade/matching/cuda_sweep.cuh>
#endif

namespace alidade::detail {

template <class Component>
concept Matcher = requires { typename Component::Element; };

template <class Metric, matching::Goal kGoal>
struct SweepJob {
  template <class Kernels>
  static void run(const Kernels& kernels, const alidade_match_call& call) {
    matching::sweep<Metric, kGoal>(kernels, matching::Sweep(call));
  }
};

template <class Metric>
struct ScoreKeys {
  matching::Sweep call;

  template <class Kernels>
  static void run(const Kernels& kernels, const alidade_match_call& call) {
    if constexpr (std::is_same_v<Kernels, kernel::Cpu>) {
      matching::score_keys<Metric>(kernels, matching::Sweep(call));
    } else {
      kernels.for_each(call.key_count, ScoreKeys{matching::Sweep(call)});
    }
  }

  ALIDADE_FN void operator()(std::int64_t i) const {
    using namespace matching;
    const std::int32_t slot = call.key_slots[i];
    const Tile tile(call.list.of_strip(slot / kStrip), slot / kStrip, 0, 1);
    const std::int32_t train = train_in(call.keys[i]);
    const auto found =
        distance<Metric>(tile.queries.at(slot % kStrip), tile.trains.at(train), call.size);
    call.keys[i] = key_of(score_of(found), train);
  }
};

/// A plugin whose sweep_faster() gives estimates says when, by a function beside it.
template <class Metric>
std::int32_t offers_estimates([[maybe_unused]] const alidade_host* host,
                              [[maybe_unused]] std::int32_t size,
                              [[maybe_unused]] alidade_instructions instructions) {
#ifdef __CUDACC__
  if constexpr (requires { estimates(Metric{}, size, instructions); }) {
    return host->device == ALIDADE_CUDA && estimates(Metric{}, size, instructions);
  }
#endif
  return 0;
}

template <class Metric>
constexpr alidade_metric metric_table() {
  using matching::Goal;
  return {sizeof(alidade_metric),
          element_type_of<typename Metric::Element>(),
          matching::score_kind<Metric>(),
          &dispatch<SweepJob<Metric, Goal::kNearest>, alidade_match_call>,
          &dispatch<SweepJob<Metric, Goal::kMark>, alidade_match_call>,
          &dispatch<ScoreKeys<Metric>, alidade_match_call>,
          &offers_estimates<Metric>};
}

template <class Metric>
inline constexpr std::array kMetrics{metric_table<Metric>()};
template <class... Metrics>
inline constexpr std::array kMetrics<Overloads<Metrics...>>{metric_table<Metrics>()...};

template <class Component>
struct MatcherType {
  static constexpr alidade_matcher kTable{
      {sizeof(alidade_matcher), ALIDADE_MATCHER, Component::name},
      kDevices,
      static_cast<std::int32_t>(kMetrics<Component>.size()),
      kMetrics<Component>.data()};
};

}  // namespace alidade::detail
