#include "host/pipelines/matching/matching.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/graph/plugin_call.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

/// The parts of the option `memory`, as divisors.
constexpr std::int64_t kSetsPart = 2;
constexpr std::int64_t kListsPart = 4;
constexpr std::int64_t kKeysPart = 8;
constexpr std::int64_t kBitsPart = 8;
constexpr std::int64_t kOwnersPart = 64;
/// Scoring a listed key takes about as long as so many distances in an exact sweep. Estimates that
/// leave more in doubt, as for rows far from the origin, are given up.
constexpr std::int64_t kDistancesPerListedKey = 32;
/// The CPU has no launches to spread out, and is faster on batches that stay in its cache.
constexpr std::int64_t kCpuBatchBytes = 8 << 20;

constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

void check_instructions(alidade_instructions instructions, alidade_device_kind device) {
  const bool vector = instructions == ALIDADE_AVX2 || instructions == ALIDADE_AVX512;
  const bool tensor = instructions == ALIDADE_TENSOR_8_BIT || instructions == ALIDADE_TENSOR_1_BIT;
  if (device == ALIDADE_CPU && tensor) {
    refuse("on the CPU, the option instructions must be one of: auto, plain, avx2, avx512");
  }
  if (device == ALIDADE_CUDA && vector) {
    refuse("on CUDA, the option instructions must be one of: auto, plain, 8-bit, 1-bit");
  }
}

}  // namespace

Matching::Matching(Device& device, Registry& registry, alidade_device_kind place)
    : device_(&device),
      registry_(&registry),
      options_(given_options_),
      result_(device, place),
      emitter_(device, result_) {}

void Matching::run(const alidade_match_job& job, const Collection* collection,
                   const OptionValues& options) {
  if (options != given_options_) {
    MatchOptions checked(options);
    check_instructions(checked.instructions, device_->facts().kind);
    given_options_ = OptionValues(options);
    options_ = std::move(checked);
  }
  job_.read(*device_, job, collection, options_.guide);
  choose_metric();
  open_result();

  Buffer<double> geometry;
  if (job_.geometry) geometry = upload_matrix<double>(*device_, *job_.geometry);
  setting_.geometry = geometry.data();
  setting_.geometry_step =
      job_.geometry && job_.geometry->matrix.rows * job_.geometry->matrix.columns > 9 ? 9 : 0;
  std::int64_t count = sweep_all();
  if (count > result_.capacity()) {
    result_.reserve_exactly(count);
    count = sweep_all();
  }
  if (count > result_.capacity()) {
    fail(ALIDADE_PLUGIN_ERROR, "{} gave other matches on a second run", setting_.matcher->name);
  }
  result_.finish(count, job_.pairs);
}

void Matching::choose_metric() {
  const StridedMatrix* sample = job_.sample;
  std::string_view name = options_.metric;
  if (name == "auto") name = sample == nullptr || sample->type == ALIDADE_UINT8 ? "hamming" : "l2";
  const auto& matcher = registry_->find<Matcher>(name);
  require_kernels(*device_, matcher);
  setting_ = {device_, &options_, &matcher, nullptr, 0, false, nullptr, 0};
  if (sample == nullptr) return;

  const auto metric = std::ranges::find(matcher.metrics, sample->type, &alidade_metric::type);
  if (metric == matcher.metrics.end()) {
    refuse("the descriptors are {}, but the metric {} takes: {}",
           alidade_element_name(sample->type), name,
           join_names(matcher.metrics,
                      [](const alidade_metric& each) { return alidade_element_name(each.type); }));
  }
  setting_.metric = &*metric;
  setting_.size = static_cast<std::int32_t>(sample->columns);
  if (metric->estimates == nullptr) return;
  device_->lend([&](const alidade_host& host) {
    setting_.estimates = metric->estimates(&host, setting_.size, options_.instructions) != 0;
  });
}

void Matching::open_result() {
  constexpr std::int64_t kBeyondAnyMemory = std::int64_t{1} << 62;
  constexpr std::int64_t kFirstGuess = 1 << 22;
  std::int64_t most = 0;
  std::int64_t queries = 0;
  for (const SetPair pair : job_.pairs) {
    const std::int64_t rows = job_.set(pair.query).rows();
    const std::int32_t trains = job_.set(pair.train).rows();
    most = std::min(most + rows * std::min(options_.k, trains), kBeyondAnyMemory);
    queries += rows;
  }
  const bool drops = options_.max_distance < kAnyDistance || options_.ratio > 0 ||
                     options_.cross_check || options_.guide != Guide::kNone || !job_.masks.empty();
  result_.open(std::ssize(job_.pairs), most,
               drops ? std::min({most, 2 * queries, kFirstGuess}) : most);
}

std::int64_t Matching::sweep_all() {
  const auto close = [&] {
    batch_.close();
    sets_.close();
    owners_ = {};
  };
  emitter_.start();
  most_queries_ = std::int64_t{kMostStrips} * kStrip;
  try {
    sets_.open(*device_, job_, options_.guide != Guide::kNone, options_.memory / kSetsPart);
    const auto pair_count = static_cast<std::int32_t>(job_.pairs.size());
    for (std::int32_t begin = 0, admitted = 0; begin < pair_count;) {
      if (begin == admitted) admitted = sets_.admit(begin, pair_count);
      std::int32_t end = admitted;
      if (options_.cross_check) {
        std::int64_t trains = 0;
        for (end = begin; end < admitted && trains * 4 <= options_.memory / kOwnersPart; ++end) {
          if (job_.has_work(job_.pairs[end])) trains += job_.set(job_.pairs[end].train).rows();
        }
        owners_ = {};
        owners_ = device_->allocate<std::int32_t>(trains);
        sweep({begin, end, true});
      }
      sweep({begin, end, false});
      begin = end;
    }
  } catch (...) {
    close();
    device_->wait();  // queued work may read the caller's arrays
    throw;
  }
  close();
  return emitter_.finish();
}

BatchLimits Matching::limits_for(bool reversed) const {
  const bool lists = !reversed && !options_.needs_only_two();
  const bool has_bits =
      lists || setting_.estimates || options_.guide != Guide::kNone || !job_.masks.empty();
  const auto part = [&](std::int64_t divisor) {
    const std::int64_t bytes = std::max<std::int64_t>(options_.memory / divisor, 1);
    return device_->facts().kind == ALIDADE_CPU ? std::min(bytes, kCpuBatchBytes) : bytes;
  };
  const bool bounded = lists && options_.k < MatchOptions::kAll;
  const std::int32_t multiprocessors = device_->facts().multiprocessors;
  return {multiprocessors > 0 ? multiprocessors : device_->threads(), most_queries_,
          part(kKeysPart), bounded ? Search::segments_for(options_.k) : 1,
          has_bits ? part(kBitsPart) : 0};
}

void Matching::sweep(BatchCursor cursor) {
  for (BatchCursor next = cursor; batch_.fill(job_, sets_, limits_for(cursor.reversed), next);
       next = cursor) {
    batch_.send(*device_, job_);
    Search search(setting_, batch_);
    const bool two = cursor.reversed || options_.needs_only_two();
    if (two ? take_two_nearest(search) : take_lists(search)) cursor = next;
    batch_.close();
  }
}

/// Whether the batch is worth listing. If not, it is taken again in another way. The next batch is
/// sized by this one's marks.
bool Matching::accepts(const Marked& marked) {
  const bool counted = !options_.needs_only_two() && options_.k < MatchOptions::kAll;
  const std::int64_t doubtful =
      marked.lengths.total - (counted ? batch_.queries() * options_.k * 3 / 2 : 0);
  if (setting_.estimates && doubtful > batch_.distances() / kDistancesPerListedKey) {
    setting_.estimates = false;
    return false;
  }
  const std::int64_t most = options_.memory / kListsPart / kListedKeyBytes;
  const double fitting = static_cast<double>(batch_.queries()) * static_cast<double>(most) /
                         std::max(marked.lengths.total, 1);
  most_queries_ = static_cast<std::int64_t>(std::clamp(0.75 * fitting, 1.0, 1e9));
  return marked.lengths.total <= most || batch_.queries() == 1;
}

bool Matching::take_two_nearest(Search& search) {
  Nearest nearest;
  if (setting_.estimates) {
    const bool needs_second = !batch_.reversed() && (options_.k == 2 || options_.ratio > 0);
    const Marked marked = search.mark(needs_second ? 2 : 1, kAnyDistance, true);
    if (!accepts(marked)) return false;
    const Listed listed = search.list(marked);
    nearest = {marked.portions, device_->allocate<TwoBest>(marked.portions.slots())};
    nearest.portions.segments = 1;
    device_->run(TakeBest{nearest.portions, listed.lists, nearest.best.data()});
  } else {
    nearest = search.nearest(1, false);
  }
  if (batch_.reversed()) {
    device_->run(FindOwners{nearest.portions, nearest.best.data(), owners_.data()});
  } else {
    emitter_.append(nearest, rules(), batch_.most_matches(options_.k));
  }
  return true;
}

bool Matching::take_lists(Search& search) {
  const bool only_count = emitter_.has_overflowed() && !options_.cross_check;
  const Marked marked =
      search.mark(options_.k, options_.max_distance, setting_.estimates && !only_count);
  if (only_count) {
    emitter_.count(marked, options_.k);
    most_queries_ = std::int64_t{kMostStrips} * kStrip;
    return true;
  }
  if (!accepts(marked)) return false;
  emitter_.append(marked.portions, search.list(marked).lists, rules());
  return true;
}

MatchRules Matching::rules() const {
  return {options_.k, options_.max_distance, options_.ratio, setting_.metric->score_kind,
          owners_.data()};
}

}  // namespace alidade::host
