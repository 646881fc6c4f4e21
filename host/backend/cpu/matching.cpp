#include "host/backend/kernels/matching.hpp"

#include <algorithm>
#include <numeric>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"

namespace alidade::host {
namespace {

using kernels::Query;

class Executor : public kernel::Cpu {
 public:
  using Cpu::Cpu;

  template <class Operation>
  void for_each_query(const Portions& portions, std::int32_t segments, const Operation& job) const {
    for_each_tile(portions, segments, [job](Query query) {
      for (; query.lane < query.tile.query_count; ++query.lane) visit(job, query);
    });
  }

  void sort(const KeyLists& lists, std::int32_t slots) const {
    const std::int64_t grain = std::int64_t{slots} * kGrain / (lists.count + kGrain);
    for_each(
        slots,
        [&](std::int64_t slot) {
          Key* begin = lists.keys + lists.starts[slot];
          Key* end = lists.keys + lists.starts[slot + 1];
          if (!std::is_sorted(begin, end)) std::sort(begin, end);
        },
        grain);
  }

  void emit(const EmitBest& job) const {
    auto* counts = job.strip_counts;
    for_each_tile(job.portions, 1, [&](Query query) {
      std::uint64_t count = 0;
      for (; query.lane < query.tile.query_count; ++query.lane) {
        select(job, query, [&](const alidade_match& /*match*/) { ++count; });
      }
      counts[query.strip] = count;
    });
    const std::uint64_t before = job.count_before != nullptr ? *job.count_before : 0;
    std::exclusive_scan(counts, counts + job.portions.strips, counts, before);
    for_each_tile(job.portions, 1, [&](Query query) {
      auto place = static_cast<std::int64_t>(counts[query.strip]);
      for (; query.lane < query.tile.query_count; ++query.lane) {
        select(job, query, [&](const alidade_match& match) {
          if (place < job.output.capacity) job.output.matches[place] = match;
          ++place;
        });
      }
      note_end(job, query, place);
    });
  }

  void emit(const EmitListed& job) const {
    for_each(job.lists.count, [job](std::int64_t i) {
      const std::int64_t place = kernels::place_of(job, i);
      if (place >= 0) job.output.matches[place] = kernels::listed_match(job, i);
    });
  }

 private:
  template <class Body>
  void for_each_tile(const Portions& portions, std::int32_t segments, const Body& body) const {
    const auto visit_tile = [&](std::int64_t tile) {
      body(Query(portions, static_cast<std::int32_t>(tile), segments));
    };
    for_each(std::int64_t{portions.strips} * segments, visit_tile, 1);
  }
};

}  // namespace

void CpuBackend::run(const alidade_host& host, const MatchOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(Executor(host), job); }, operation);
}

}  // namespace alidade::host
