// Hands matching problems to the library, and checks what comes back.
#pragma once

#include "tests/support/brute_force.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {

/// How a problem is handed over, none of which may change a bit of the result.
struct Delivery {
  int kept = 0;  ///< So many sets are in a collection, and the rest are lent.
  std::optional<std::int64_t> device_bytes{}, memory{};
  /// Each array takes the next layout, starting from this. Without it, all are packed.
  std::optional<int> first_layout{};
  alidade_element_type pair_type = ALIDADE_INT32;
  ArrayStore::Upload upload{};
  int upload_period = 1;  ///< With `upload`, one array in so many is on the device.

  static Delivery random(Random& random, const MatchProblem& problem);
  [[nodiscard]] std::string text() const;
};

/// A job with all that it points to.
class Job {
 public:
  Job(const Context& context, const MatchProblem& problem, const Delivery& delivery = {});
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  alidade_match_job job = blank<alidade_match_job>();
  std::vector<alidade_array> descriptors, keypoints, masks;
  alidade_array pairs{}, geometry{};
  std::unique_ptr<Collection> collection;

 private:
  ArrayStore store_;
};

/// A result's copy on the host.
struct Found {
  std::vector<alidade_match> matches;
  std::vector<std::int64_t> offsets;
  std::vector<std::array<int, 2>> pairs;

  [[nodiscard]] std::span<const alidade_match> of_pair(std::size_t pair) const {
    return {matches.begin() + offsets[pair], matches.begin() + offsets[pair + 1]};
  }
};

/// `matches` stand in for those of a result on the device.
Found copy_of(const Matches& result, const alidade_match* matches = nullptr);

/// The first difference in any bit; "" if there is none.
std::string first_difference(const Found& found, const Found& expected);

/// The values of the option `instructions` that the device under test has, from "plain" up.
std::vector<std::string> instruction_sets();

/// One of each way of selecting, with limits that keep some matches and drop others.
std::vector<Rules> each_mode(const BruteForce& reference);
Rules random_rules(Random& random, const BruteForce& reference);

/// A fixture: one context, and one result that all its calls reuse.
struct Matching {
  Found find(const MatchProblem& problem, const Rules& rules = {}, const Delivery& delivery = {});

  /// Checks each of `instruction_sets` against brute force, and that they give the same bits.
  /// It stops at the first fault.
  void check(const MatchProblem& problem, const BruteForce& reference,
             const std::vector<Rules>& modes, const Delivery& delivery = {});
  void check(const MatchProblem& problem, const std::vector<Rules>& modes,
             const Delivery& delivery = {});
  void check_each_mode(const MatchProblem& problem, const Delivery& delivery = {});

  /// The forms of sweep that the debug log names, for a call on sets of a usual size.
  std::string forms_run(const Metric& metric, const std::string& instructions);

  Context context = make_context();
  Matches result{context};
};

}  // namespace alidade::test
