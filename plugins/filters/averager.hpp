// Takes columns to their means, bundle by bundle, and tries again where memory or room ran out.
#pragma once

#include <algorithm>
#include <cstdint>

#include "averaging.hpp"

namespace alidade::filters {

/// A try as a job of its own.
template <class Number>
struct AverageBundle {
  Averaging averaging;
  Ranks voxels;
  ByLane<BitSpan> known_spans;
  bool spans_are_known;
  Averaged* report;

  template <class Team>
  ALIDADE_FN void operator()(Team& team) const {
    const auto span_of = [](int /*lane*/, const Exact& number) { return BitSpan(number); };
    const ByLane<BitSpan>& spans =
        spans_are_known ? known_spans : averaging.sum_of<BitSpan, Number>(team, voxels, span_of);
    averaging.run<Number>(team, voxels, [&] { return spans; }, report);
  }
};

/// Tries until a bundle's means are written. Riders are dropped if they do not fit.
template <class Number, class Kernels>
Averaged average(const Kernels& kernels, const FilterJob& job, Averaging& averaging,
                 const Ranks& voxels, const ByLane<BitSpan>* spans, Averaged tried = {}) {
  do {
    if (tried.crowded != 0) std::ranges::fill(averaging.bundle.riders, Channel{});
    if (tried.words > averaging.capacity) {
      averaging.memory = kernel::scratch<Wide>(kernels.host(), tried.words);
      averaging.capacity = tried.words;
    }
    tried = job.report_of<Averaged>([&](Averaged* report) {
      *report = {};
      run_team(kernels, job.count(),
               AverageBundle<Number>{averaging, voxels, spans ? *spans : ByLane<BitSpan>{},
                                     spans != nullptr, report});
    });
  } while (!averaging.is_done(tried));
  return tried;
}

/// Takes columns one by one, and works on them four at a time.
template <class Kernels>
class Averager {
 public:
  Averager(const Kernels& kernels, const FilterJob& job, const Ranks& voxels, Outputs outputs)
      : kernels_(&kernels),
        job_(&job),
        voxels_(voxels),
        averaging_{.points = job.count(), .outputs = outputs} {}

  void add(const Channel& channel) {
    averaging_.bundle.channels[size_++] = channel;
    if (size_ == kLanes) flush();
  }

  void flush() {
    Bundle& bundle = averaging_.bundle;
    if (size_ == 0) return;
    // Integers' types say enough, which spares a pass.
    ByLane<BitSpan> spans;
    bool all_integers = true;
    bool all_plain_floats = true;
    for (int k = 0; k < size_; ++k) {
      const Channel& channel = bundle.channels[k];
      const bool squared = channel.mean == Mean::kOfSquares;
      all_integers &= clouds::is_integer(channel.from.type);
      all_plain_floats &= channel.from.type == ALIDADE_FLOAT32 && !squared;
      spans.of[k].low = 0;
      spans.of[k].high = (squared ? 16 : 8) * clouds::size_of(channel.from.type) + 1;
    }
    const Averaged guess{.words = std::int64_t{kLanes + size_} * voxels_.count};
    if (all_plain_floats) {
      average<float>(*kernels_, *job_, averaging_, voxels_, nullptr, guess);
    } else {
      average<AnyNumber>(*kernels_, *job_, averaging_, voxels_, all_integers ? &spans : nullptr,
                         guess);
    }
    bundle = {};
    size_ = 0;
  }

 private:
  const Kernels* kernels_;
  const FilterJob* job_;
  Ranks voxels_;
  Averaging averaging_;
  int size_ = 0;
};

}  // namespace alidade::filters
