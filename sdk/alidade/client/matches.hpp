/// Collections of descriptors, and their matches.
#pragma once

#include <cstdint>
#include <span>

#include <alidade/client/context.hpp>

namespace alidade {

class Collection {
 public:
  explicit Collection(const Context& context, const Options& options = {}) {
    alidade_collection* made = nullptr;
    call(alidade_collection_create, context.get(), options.get(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_collection_info info() const {
    auto info = blank<alidade_collection_info>();
    call(alidade_collection_describe, get(), &info);
    return info;
  }

  /// `keypoints` is null, or has an array for each set.
  void put(std::int32_t first, std::span<const alidade_array> descriptors,
           const alidade_array* keypoints = nullptr) {
    call(alidade_collection_put, get(), first, static_cast<std::int32_t>(descriptors.size()),
         descriptors.data(), keypoints);
  }
  /// Returns the set's number.
  std::int32_t add(const alidade_array& descriptors, const alidade_array* keypoints = nullptr) {
    const std::int32_t number = info().set_count;
    put(number, {&descriptors, 1}, keypoints);
    return number;
  }

  [[nodiscard]] alidade_collection* get() const { return handle_.get(); }

 private:
  Handle<alidade_collection, alidade_collection_release> handle_;
};

/// A job on all pairs of the sets. Set its other members for more.
inline alidade_match_job match_job(std::span<const alidade_array> descriptors) {
  auto job = blank<alidade_match_job>();
  job.set_count = static_cast<std::int32_t>(descriptors.size());
  job.descriptors = descriptors.data();
  return job;
}

inline alidade_match_job match_job(const Collection& collection) {
  auto job = blank<alidade_match_job>();
  job.collection = collection.get();
  return job;
}

class Matches {
 public:
  explicit Matches(const Context& context, alidade_device_kind device = ALIDADE_CPU) {
    alidade_matches* made = nullptr;
    call(alidade_matches_create, context.get(), device, &made);
    handle_.reset(made);
  }

  void find(const alidade_match_job& job) { call(alidade_match_descriptors, &job, nullptr, get()); }
  void find(const alidade_match_job& job, const Options& options) {
    call(alidade_match_descriptors, &job, options.get(), get());
  }

  [[nodiscard]] alidade_matches_info info() const {
    auto info = blank<alidade_matches_info>();
    call(alidade_matches_describe, get(), &info);
    return info;
  }
  /// These two are on the result's device.
  [[nodiscard]] std::span<const alidade_match> all() const {
    const alidade_matches_info found = info();
    return {found.matches, found.matches + found.count};
  }
  [[nodiscard]] std::span<const alidade_match> of_pair(std::int64_t pair) const {
    const alidade_matches_info found = info();
    if (pair < 0 || pair >= found.pair_count) {
      throw Error(ALIDADE_INVALID_ARGUMENT, "there is no pair " + std::to_string(pair));
    }
    return {found.matches + found.offsets[pair], found.matches + found.offsets[pair + 1]};
  }

  [[nodiscard]] alidade_matches* get() const { return handle_.get(); }

 private:
  Handle<alidade_matches, alidade_matches_release> handle_;
};

}  // namespace alidade
