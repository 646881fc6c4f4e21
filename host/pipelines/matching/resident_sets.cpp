#include "host/pipelines/matching/resident_sets.hpp"

#include <algorithm>

namespace alidade::host {
namespace {

/// Sent at a time: enough to outweigh the waking of threads, and a short wait for the device at the
/// start and for the host at the end.
constexpr std::int64_t kShipmentBytes = 32 << 20;

}  // namespace

void ResidentSets::open(Device& device, const MatchJob& job, bool with_keypoints,
                        std::int64_t budget) {
  device_ = &device;
  job_ = &job;
  with_keypoints_ = with_keypoints;
  if (std::ssize(entries_) < job.set_count()) entries_.resize(job.set_count());
  ++filling_;
  std::int64_t largest = 0;
  for (const SetPair pair : job.pairs) largest = std::max(largest, lacks(pair));
  capacity_ = used_ = 0;
  if (largest == 0) return;

  std::int64_t all = 0;
  for (const SetPair pair : job.pairs) {
    if (!job.has_work(pair)) continue;
    all += lacks(pair);
    entries_[pair.query].filling = entries_[pair.train].filling = filling_;
  }
  // With no room beside the largest pair, a map would be sent again for each frame.
  capacity_ = std::min(all, std::max(budget, largest + budget / 2));
  block_ = device.allocate<char>(capacity_);
  start_again();
}

// Uploads do not wait for queued work, which may still use the block.
void ResidentSets::start_again() {
  device_->wait();
  ++filling_;
  used_ = 0;
}

std::int64_t ResidentSets::lacks(std::int32_t number) const {
  if (entries_[number].filling == filling_) return 0;
  const DescriptorSet& set = job_->set(number);
  const auto bytes = [&](const Source& source) {
    return source.is_ready(*device_) ? 0 : source.bytes();
  };
  return bytes(set.descriptors) + (with_keypoints_ ? bytes(set.keypoints) : 0);
}

std::int64_t ResidentSets::lacks(SetPair pair) const {
  if (!job_->has_work(pair)) return 0;
  return lacks(pair.query) + (pair.train != pair.query ? lacks(pair.train) : 0);
}

void ResidentSets::ship(std::int32_t number) {
  if (lacks(number) == 0) return;
  Entry& entry = entries_[number] = {filling_, job_->set(number)};
  const auto place = [&](Source& source) {
    if (source.is_ready(*device_)) return;
    source = source.shipped_to(block_.data() + used_ + shipment_.add(source), false);
  };
  place(entry.set.descriptors);
  if (with_keypoints_) place(entry.set.keypoints);
}

std::int32_t ResidentSets::admit(std::int32_t begin, std::int32_t end) {
  if (capacity_ == 0) return end;
  const std::vector<SetPair>& pairs = job_->pairs;
  if (used_ + lacks(pairs[begin]) > capacity_) start_again();
  shipment_.clear();
  std::int32_t pair = begin;
  for (; pair < end && shipment_.bytes() < kShipmentBytes; ++pair) {
    if (used_ + shipment_.bytes() + lacks(pairs[pair]) > capacity_) break;
    if (!job_->has_work(pairs[pair])) continue;
    ship(pairs[pair].query);
    ship(pairs[pair].train);
  }
  shipment_.send(*device_, block_.data() + used_);
  used_ += shipment_.bytes();
  return pair;
}

}  // namespace alidade::host
