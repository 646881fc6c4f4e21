#include "host/pipelines/matching/result.hpp"

#include <algorithm>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

constexpr std::int64_t kMatchBytes = sizeof(alidade_match);
/// A result grows to so many matches without asking how much memory there is.
constexpr std::int64_t kModest = (256 << 20) / kMatchBytes;
/// A pair's end that no portion has set.
constexpr std::int64_t kUnset = -1;

}  // namespace

MatchResult::MatchResult(Device& device, alidade_device_kind place)
    : device_(&device),
      place_(place),
      memory_(place == ALIDADE_CPU ? Memory::kReport : Memory::kDevice),
      offsets_(device.allocate_report<std::int64_t>(1)) {
  if (place != ALIDADE_CPU && place != device.facts().kind) {
    refuse("device is {}; matches are on the host or on the context's device", place);
  }
  *offsets_.data() = 0;
}

bool MatchResult::fits(std::int64_t count, double share_of_room) const {
  const Pool::Usage pool = device_->pool(memory_).usage();
  const double room = static_cast<double>(device_->backend().room(memory_)) +
                      static_cast<double>(pool.reserved - pool.in_use);
  return static_cast<double>(count) * kMatchBytes <= share_of_room * room;
}

Buffer<alidade_match> MatchResult::try_allocate(std::int64_t count) {
  Pool& pool = device_->pool(memory_);
  try {
    return {pool, pool.take_new(count * kMatchBytes)};
  } catch (const Error& failure) {
    if (failure.status() != ALIDADE_OUT_OF_MEMORY) throw;
    return {};
  }
}

void MatchResult::open(std::int64_t pair_count, std::int64_t most, std::int64_t likely) {
  count_ = 0;
  pairs_.clear();
  most_ = most;
  stopped_ = false;
  if (offsets_.capacity() <= pair_count) {
    offsets_ = device_->allocate_report<std::int64_t>(pair_count + 1);
  }
  *offsets_.data() = 0;
  std::fill_n(offsets_.data() + 1, pair_count, kUnset);
  pairs_.reserve(pair_count);
  if (likely <= capacity()) return;
  if (likely > kModest) return reserve_exactly(likely);
  // With some to spare, since the next job is often a little larger.
  matches_.discard();
  matches_ = Buffer<alidade_match>(device_->pool(memory_), likely + likely / 4);
}

void MatchResult::make_room(std::int64_t filled, std::int64_t more) {
  if (stopped_ || filled + more <= capacity()) return;
  const std::int64_t wanted = std::max(filled + more, std::min(2 * capacity(), most_));
  // While it is copied, the old one is there too.
  Buffer<alidade_match> larger;
  if (wanted <= kModest || fits(most_, 0.5)) larger = try_allocate(wanted);
  stopped_ = larger.data() == nullptr;
  if (stopped_) return;
  device_->copy(reinterpret_cast<const std::uint32_t*>(matches_.data()), filled * kMatchBytes / 4,
                reinterpret_cast<std::uint32_t*>(larger.data()));
  device_->wait();
  matches_.discard();
  matches_ = std::move(larger);
}

void MatchResult::reserve_exactly(std::int64_t count) {
  constexpr double kShareOfRoom = 0.95;
  matches_.discard();
  if (fits(count, kShareOfRoom)) matches_ = try_allocate(count);
  if (capacity() < count) {
    fail(ALIDADE_OUT_OF_MEMORY,
         "there are {} matches, whose {:.1f} GB do not fit in the memory of the {}; ask for fewer, "
         "or match fewer pairs in a call",
         count, static_cast<double>(count) * kMatchBytes / 1e9,
         place_ == ALIDADE_CPU ? "host" : "device");
  }
  stopped_ = true;
}

void MatchResult::finish(std::int64_t count, const std::vector<SetPair>& pairs) {
  std::int64_t* offsets = offsets_.data();
  for (std::size_t pair = 1; pair <= pairs.size(); ++pair) {
    if (offsets[pair] == kUnset) offsets[pair] = offsets[pair - 1];
  }
  pairs_ = pairs;
  count_ = count;
}

alidade_matches_info MatchResult::info() const {
  return {0,
          place_,
          count_,
          matches_.data(),
          std::ssize(pairs_),
          offsets_.data(),
          reinterpret_cast<const std::int32_t*>(pairs_.data())};
}

}  // namespace alidade::host
