// The CPU's form of the conjugate gradients' two loops: a thread walks whole tracks in turn.
#include <algorithm>
#include <array>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"
#include "host/backend/kernels/conjugate_gradients.hpp"
#include "host/backend/kernels/product.hpp"

namespace alidade::host {
namespace {

/// The direction, and one thread's own copy of the product.
template <class T>
struct Columns {
  const T* direction;
  std::int64_t* product;

  template <int N>
  void read(std::int32_t column, int width, kernels::Row<T, N>& entries) const {
    entries = kernels::Row<T, N>::load(direction + column, width);
  }

  template <int N>
  void add(std::int32_t column, int width, bool /*active*/, const kernels::Row<T, N>& terms) const {
    // Unsigned, so that terms from a NaN wrap around harmlessly.
    auto* sums = reinterpret_cast<std::uint64_t*>(product) + column;
    ALIDADE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (k < width) sums[k] += static_cast<std::int64_t>(terms[k]);
    }
  }
};

template <class Body>
void walk_tracks(const Body body, std::int32_t begin, std::int32_t end, std::int64_t* product) {
  using T = typename Body::Scalar;
  const Columns<T> columns{static_cast<const T*>(body.job.direction), product};
  const T scale = body.scale();
  // The factors of a longer track are gathered a second time.
  std::array<typename Body::Factor, 1024> factors;
  constexpr auto kRoom = static_cast<std::int32_t>(factors.size());

  while (begin < end) {
    const std::int32_t track = body.track_of(begin);
    const std::int32_t length = body.track_from(begin + 1) - begin;
    T sum[Body::kSums] = {};
    body.begin(track, sum);
    for (std::int32_t k = 0; k < length; ++k) {
      factors[std::min(k, kRoom - 1)] = body.gather(begin + k, true, columns, sum);
    }
    body.end(track, sum);
    for (std::int32_t k = 0; body.scatters() && k < length; ++k) {
      body.scatter(begin + k, true, columns,
                   k < kRoom - 1 ? factors[k] : body.gather(begin + k, false, columns, sum), sum,
                   scale);
    }
    begin += length;
  }
}

class PcgExecutor : public kernel::Cpu {
 public:
  static constexpr bool kHoldsBlocks = false;

  PcgExecutor(const alidade_host& host, int threads) : Cpu(host), threads_(threads) {}

  /// Each part sums into a product of its own. They are integers, so how many parts there are has
  /// no effect on the result.
  template <class Body>
  void for_each_track(const Body& body) const {
    if (body.skipped()) return;
    const Multiply& job = body.job;
    const std::int64_t count = job.tracks.factor_count;
    const std::int64_t columns = body.scatters() ? job.columns : 0;
    const std::int64_t parts =
        std::clamp<std::int64_t>(count / (kGrain + columns / 4), 1, threads_);
    const std::int64_t pitch = columns + 32;  // keeps parts off each other's cache lines
    auto* products = kernel::scratch<std::int64_t>(host(), (parts - 1) * pitch);

    for_each_range(parts, 1, [&](std::int64_t part, std::int64_t /*end*/) {
      std::int64_t* product = part == 0 ? job.product : products + (part - 1) * pitch;
      if (part > 0) std::fill_n(product, columns, 0);
      walk_tracks(body, body.track_from(count * part / parts),
                  body.track_from(count * (part + 1) / parts), product);
    });
    for_each_range(columns, 2 * kGrain, [&](std::int64_t begin, std::int64_t end) {
      auto* total = reinterpret_cast<std::uint64_t*>(job.product);
      for (std::int64_t part = 1; part < parts; ++part) {
        for (std::int64_t i = begin; i < end; ++i) total[i] += products[(part - 1) * pitch + i];
      }
    });
  }

  /// The calling thread runs the body, and the team's loops fan out from it.
  template <class Body>
  void together(std::int64_t /*count*/, const Body& body) const {
    body(*this);
  }
  template <class Term>
  [[nodiscard]] kernels::TwoSums sum(std::int64_t count, const Term& term) const {
    kernels::TwoSums total;
    reduce(count, term, &total);
    return total;
  }
  [[nodiscard]] static bool leads() { return true; }

 private:
  int threads_;
};

}  // namespace

void CpuBackend::run(const alidade_host& host, const PcgOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(PcgExecutor(host, threads_), job); }, operation);
}

}  // namespace alidade::host
