/// A reduction on the host's threads. A piece is a range of elements. Doubles are dealt in turn to
/// lanes, which are added as a tree; the pieces are then added in order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <alidade/kernel/cpu.hpp>
#include <alidade/matching/cpu_forms.hpp>
#include <alidade/reduction.hpp>
#include <alidade/reduction/cpu_feed.hpp>

#ifdef __clang__
#define ALIDADE_FUSED_LOOP ALIDADE_CPU_LOOP
#else
#define ALIDADE_FUSED_LOOP __attribute__((noinline, flatten, optimize("no-loop-unroll-and-jam")))
#endif

namespace alidade::reduction {
namespace cpu {

using matching::cpu::Form;

/// Unlike the forms' own `run`, these let a product be fused with its sum.
/// Every layout goes through the same loop, so that cannot make bits depend on it.
template <class Loop>
ALIDADE_FUSED_LOOP void run_fused(matching::cpu::Plain /*form*/, const Loop& loop) {
  loop();
}
#ifdef __x86_64__
template <class Loop>
ALIDADE_FUSED_LOOP ALIDADE_TARGET_AVX2 void run_fused(matching::cpu::Avx2 /*form*/,
                                                      const Loop& loop) {
  loop();
}
template <class Loop>
ALIDADE_FUSED_LOOP ALIDADE_TARGET_AVX512 void run_fused(matching::cpu::Avx512 /*form*/,
                                                        const Loop& loop) {
  loop();
}
#endif

template <class Functor, class Element>
class Accumulator {
 public:
  using Result = SumsOf<Functor, Element>;

  static Result sum(const Functor& functor, const Form& form, const alidade_reduce_task& task,
                    std::int64_t begin, std::int64_t end) {
    Accumulator self(functor, form);
    Result sums{};
    sums.count = feed<sizeof(Element)>(task, begin, end, {&self, &add});
    for (int k = 0; k < kSums; ++k) {
      for (int half = kLanes / 2; half > 0; half /= 2) {
        for (int j = 0; j < half; ++j) self.lanes_[k][j] += self.lanes_[k][j + half];
      }
      sums.values[k] = self.lanes_[k][0];
    }
    return sums;
  }

 private:
  static constexpr int kSums = Functor::kSums;
  /// Enough to hide an addition's latency, and few enough for the registers.
  static constexpr int kLanes = Exact<Functor, Element> ? 1 : kSums == 1 ? kMostLanes : 8;

  Accumulator(const Functor& functor, const Form& form) : functor_(functor), form_(form) {}

  static void add(void* state, const void* first, const void* second, std::int64_t count) {
    auto& self = *static_cast<Accumulator*>(state);
    const auto* a = static_cast<const Element*>(first);
    const auto* b = static_cast<const Element*>(second);
    if constexpr (Exact<Functor, Element>) {
      for (std::int64_t i = 0; i < count; i += kMostWideTerms) {
        const std::int64_t run = std::min(count - i, kMostWideTerms);
        self.form_.run([&](auto /*form*/) { self.add_integers(a + i, b + i, run); });
      }
    } else {
      const std::int64_t whole = count / kLanes * kLanes;
      const auto rounds = [&] { self.add_rounds(a, b, whole); };
      self.form_.run([&](auto form) { run_fused(form, rounds); });
      for (std::int64_t i = whole; i < count; ++i) {
        add_to_lane(self.functor_, a[i], b[i], self.lanes_, i - whole);
      }
    }
  }

  void add_integers(const Element* a, const Element* b, std::int64_t count) {
    Wide<Functor, Element> sums[kSums]{};
    std::int64_t i = 0;
    if constexpr (requires { Functor::add_run(a, b, count, sums); }) {
      i = Functor::add_run(a, b, count, sums);
    }
    for (; i < count; ++i) add_terms(functor_, a[i], b[i], sums);
    for (int k = 0; k < kSums; ++k) lanes_[k][0] += sums[k];
  }

  void add_rounds(const Element* a, const Element* b, std::int64_t count) {
    if constexpr (requires { Functor::add_rounds(a, b, count, lanes_[0]); }) {
      if (Functor::add_rounds(a, b, count, lanes_[0])) return;
    }
    const Functor functor = functor_;
    alignas(64) double lanes[kSums][kLanes];  // a copy cannot alias the elements
    std::memcpy(lanes, lanes_, sizeof lanes);
    for (std::int64_t i = 0; i < count; i += kLanes) {
      for (int j = 0; j < kLanes; ++j) add_to_lane(functor, a[i + j], b[i + j], lanes, j);
    }
    std::memcpy(lanes_, lanes, sizeof lanes);
  }

  static void add_to_lane(const Functor& functor, Element a, Element b,
                          double (&lanes)[kSums][kLanes], std::int64_t lane) {
    double sums[kSums];
    for (int k = 0; k < kSums; ++k) sums[k] = lanes[k][lane];
    add_terms(functor, a, b, sums);
    for (int k = 0; k < kSums; ++k) lanes[k][lane] = sums[k];
  }

  Functor functor_;
  Form form_;
  alignas(64) Result::Total lanes_[kSums][kLanes]{};
};

template <class Functor, class Result>
__attribute__((noinline)) void run_jobs(const kernel::Cpu& kernels, const alidade_reduce_call& call,
                                        const Pass<Functor>& pass,
                                        Result (*sum)(const Functor&, const Form&,
                                                      const alidade_reduce_task&, std::int64_t,
                                                      std::int64_t)) {
  const alidade_reduce_task* tasks = call.count > 1 ? call.tasks : call.first_task;
  Result* partials =
      call.piece_count > 0 ? kernel::scratch<Result>(kernels.host(), call.piece_count) : nullptr;
  const Form form(ALIDADE_BEST_INSTRUCTIONS);
  kernels.for_each_range(call.job_count, 1, [&](std::int64_t job, std::int64_t /*end*/) {
    const alidade_reduce_task& task = task_of(tasks, call.count, job);
    const Share share(task, job);
    const std::int64_t each = (task.length / task.pieces / kMostLanes + 1) * kMostLanes;
    const std::int64_t begin = std::min(share.piece * each, task.length);
    const std::int64_t end = begin + std::min(each, task.length - begin);
    for (std::int64_t r = share.first; r < share.end; ++r) {
      const Result sums = sum(pass.functor(task.first_result + r), form, task,
                              r * task.length + begin, r * task.length + end);
      if (task.pieces > 1) {
        partials[share.first_piece + share.piece] = sums;
      } else {
        pass.finish(task.first_result + r, sums);
      }
    }
  });
  for (const alidade_reduce_task* task = tasks; task < tasks + call.count; ++task) {
    for (std::int64_t r = 0; task->pieces > 1 && r < task->results; ++r) {
      Result sums{};
      for (int p = 0; p < task->pieces; ++p)
        sums += partials[task->first_piece + r * task->pieces + p];
      pass.finish(task->first_result + r, sums);
    }
  }
}

}  // namespace cpu

template <class Element, class Functor>
void run_pass(const kernel::Cpu& kernels, const alidade_reduce_call& call,
              const Pass<Functor>& pass) {
  cpu::run_jobs(kernels, call, pass, &cpu::Accumulator<Functor, Element>::sum);
}

}  // namespace alidade::reduction
