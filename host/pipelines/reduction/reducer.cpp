#include "host/pipelines/reduction/reducer.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>

#include "host/arguments.hpp"
#include "host/backend/watch.hpp"
#include "host/graph/arrays.hpp"
#include "host/graph/plugin_call.hpp"
#include "host/pipelines/reduction/layout.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

/// These fix the order of a sum, so they are constants of a kind of device. On CUDA a piece is at
/// least the 64 bytes for each of 256 threads that a block has in flight.
constexpr std::int64_t kCudaPieceBytes = 16 << 10;
constexpr std::int64_t kCpuPieceBytes = 256 << 10;
constexpr std::int64_t kMostPieces = 1024;
/// On CUDA each of a block's 8 warps takes a result of its own, up to this size.
constexpr std::int64_t kMostWarpBytes = 2 << 10;
constexpr std::int32_t kCudaBunch = 8;
/// What a result costs the CPU beside its elements, in bytes of those.
constexpr std::int64_t kCpuResultBytes = 1 << 10;

constexpr std::int64_t kMostWatchedResults = 64;
/// A result that happens to hold this word is merely waited for.
constexpr std::uint64_t kUnwritten = 0x7FF5A11DADE5A11D;

void divide(alidade_reduce_task& task, std::int64_t element_size, alidade_device_kind device) {
  const std::int64_t bytes = task.length * element_size;
  const std::int64_t piece = device == ALIDADE_CUDA ? kCudaPieceBytes : kCpuPieceBytes;
  task.pieces = static_cast<std::int32_t>(
      std::clamp<std::int64_t>((bytes + piece - 1) / piece, 1, kMostPieces));
  if (device == ALIDADE_CUDA) {
    task.bunch = bytes <= kMostWarpBytes ? kCudaBunch : 1;
  } else {
    task.bunch =
        static_cast<std::int32_t>(std::max<std::int64_t>(piece / (bytes + kCpuResultBytes), 1));
  }
}

const alidade_array& entry_of(Device& device, const alidade_array* arrays, std::int32_t index,
                              std::string_view name) {
  const alidade_array& array = sized_element(arrays, index, name);
  check_array(device, array, name);
  return array;
}

void check_type(const Reduction& reduction, alidade_element_type type) {
  if ((reduction.element_types >> type & 1U) != 0) return;
  std::vector<const char*> taken;
  for (alidade_element_type each = ALIDADE_INT8; each <= ALIDADE_FLOAT64; ++each) {
    if ((reduction.element_types >> each & 1U) != 0) taken.push_back(alidade_element_name(each));
  }
  refuse("a holds {}, but {} takes {}", alidade_element_name(type), reduction.name,
         join_names(taken));
}

void check_alike(const alidade_array& a, const alidade_array& b) {
  if (a.type == b.type &&
      std::ranges::equal(std::span(a.shape, a.rank), std::span(b.shape, b.rank))) {
    return;
  }
  refuse("a is {} and b is {}; they must have the same {}", describe(a), describe(b),
         a.type == b.type ? "shape" : "type");
}

}  // namespace

void Reducer::run(const alidade_reduce_job& job) {
  choose(required_name(job.reduction, "reduction"));
  check_range(job.count, 0, INT32_MAX, "count");
  if (reduction_->array_count == 1 && job.b != nullptr) {
    refuse("{} takes one array, so b must be NULL", reduction_->name);
  }
  tasks_.clear();
  tasks_.reserve(job.count);  // host_arrays_ points into them
  host_arrays_.clear();
  alidade_reduce_call call{};
  call.struct_size = sizeof call;
  for (std::int32_t index = 0; index < job.count; ++index) {
    try {
      plan(job, index, call);
    } catch (const Error& cause) {
      if (job.count == 1) throw;
      fail(cause.status(), "in entry {}: {}", index, cause.what());
    }
  }
  if (job.result_count != call.result_count) {
    refuse("result_count is {}, but the job has {} results", job.result_count, call.result_count);
  }
  if (call.result_count == 0) return;

  const Buffer<char> uploaded = host_arrays_.send(*device_);
  if (in_reach(*device_, job.result_device == ALIDADE_CPU)) {
    launch(call, checked_results(job));
  } else if (call.result_count <= kMostWatchedResults) {
    launch_and_watch(call, job);
  } else {
    const auto to = StridedMatrix::packed(checked_results(job), ALIDADE_UINT8, sizeof *job.results,
                                          call.result_count, 1);
    const auto found = device_->allocate<alidade_reduced>(call.result_count);
    launch(call, found.data());
    device_->download(found.data(), to);
  }
}

void Reducer::choose(std::string_view name) {
  if (reduction_ == nullptr || reduction_->name != name) {
    reduction_ = &registry_->find<Reduction>(name);
  }
  require_kernels(*device_, *reduction_);
}

void Reducer::plan(const alidade_reduce_job& job, std::int32_t index, alidade_reduce_call& call) {
  const alidade_array& a = entry_of(*device_, job.a, index, "a");
  const alidade_array* b = nullptr;
  if (reduction_->array_count == 2) {
    b = &entry_of(*device_, job.b, index, "b");
    check_alike(a, *b);
  }
  if (index == 0) {
    check_type(*reduction_, a.type);
    call.type = a.type;
  } else if (a.type != call.type) {
    refuse("a holds {}, but {} in entry 0; a job has one type", alidade_element_name(a.type),
           alidade_element_name(call.type));
  }
  check_range(job.kept_axes, 0, a.rank, "kept_axes");
  alidade_array mask{};
  if (job.masks != nullptr && sized_element(job.masks, index, "masks").rank != 0) {
    mask = spread_mask(entry_of(*device_, job.masks, index, "masks"), a);
  }
  const std::int64_t results = count_elements(a, 0, job.kept_axes);
  if (results == 0) return;

  alidade_reduce_task& task = tasks_.emplace_back();
  place(a, task.a);
  if (b != nullptr) place(*b, task.b);
  if (mask.rank != 0) place(mask, task.mask);
  task.length = count_elements(a, job.kept_axes, a.rank);
  task.results = results;
  divide(task, alidade_element_size(a.type), device_->facts().kind);
  task.first_job = call.job_count;
  task.first_result = call.result_count;
  task.first_piece = call.piece_count;

  const std::int64_t jobs = (results * task.pieces + task.bunch - 1) / task.bunch;
  ++call.count;
  call.job_count += jobs;
  call.result_count += results;
  if (task.pieces > 1) call.piece_count += jobs;
  if (call.job_count > INT32_MAX) {
    refuse("{} results of that size are too many for one call; split the job", call.result_count);
  }
}

void Reducer::place(const alidade_array& array, alidade_layout& layout) {
  layout = layout_of(array);
  if (is_empty(array) || in_reach(*device_, array.device == ALIDADE_CPU)) return;
  host_arrays_.add(layout, alidade_element_size(array.type));
}

alidade_reduced* Reducer::checked_results(const alidade_reduce_job& job) const {
  alidade_array words = alidade_matrix(&required(job.results, "results"), ALIDADE_UINT64, 1, 1);
  words.device = job.result_device;
  words.device_index = device_->facts().index;
  check_array(*device_, words, "results");
  return job.results;
}

void Reducer::launch(alidade_reduce_call call, alidade_reduced* results) {
  if (reduction_->array_count == 1) {
    for (alidade_reduce_task& task : tasks_) task.b = task.a;
  }
  call.first_task = tasks_.data();
  call.tasks = call.count > 1 ? tasks_.data() : nullptr;
  call.results = results;
  Buffer<alidade_reduce_task> uploaded;
  if (device_->facts().kind == ALIDADE_CUDA) {
    if (tickets_.capacity() < call.piece_count) {
      Pool& pool = device_->pool(Memory::kDevice);
      const std::int64_t count = std::max(call.piece_count, kMostPieces);
      tickets_ = {pool, pool.take_new(count * std::int64_t{sizeof(std::uint32_t)})};
      device_->clear(tickets_.data(), count);
    }
    call.tickets = tickets_.data();
    if (call.count > 1) {
      uploaded = device_->upload(tasks_);
      call.tasks = uploaded.data();
    }
  }
  call_plugin(*device_, *reduction_, reduction_->reduce, call);
}

void Reducer::launch_and_watch(const alidade_reduce_call& call, const alidade_reduce_job& job) {
  constexpr std::int64_t kWords = sizeof *job.results / sizeof(std::uint64_t);
  const auto report = device_->allocate_report<std::uint64_t>(call.result_count * kWords);
  const std::span words(report.data(), call.result_count * kWords);
  std::ranges::fill(words, kUnwritten);
  launch(call, reinterpret_cast<alidade_reduced*>(words.data()));
  try {
    std::ignore = checked_results(job);  // asks the driver, so it is done while the kernel runs
  } catch (const Error&) {
    device_->wait();
    throw;
  }
  watch(*device_, words, [](std::uint64_t word) { return word != kUnwritten; });
  std::memcpy(job.results, words.data(), words.size_bytes());
}

}  // namespace alidade::host
