#include "tests/support/matching.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace alidade::test {
namespace {

Options options_of(const MatchProblem& problem, const Rules& rules, const Delivery& delivery) {
  Options options = problem.options(rules);
  if (delivery.memory) options.set("memory", *delivery.memory);
  return options;
}

std::string first_fault(const MatchProblem& problem, const std::vector<Answers>& answers,
                        const Found& found) {
  if (found.pairs != problem.pairs) return "the list of pairs is wrong";
  if (found.offsets.front() != 0 || found.offsets.back() != std::ssize(found.matches) ||
      !std::ranges::is_sorted(found.offsets)) {
    return "the offsets do not ascend from 0 to the count";
  }
  for (std::size_t pair = 0; pair < answers.size(); ++pair) {
    const std::string fault = test::first_fault(answers[pair], found.of_pair(pair));
    if (fault.empty()) continue;
    const auto [query, train] = problem.pairs[pair];
    return fmt::format("pair {} of {}, sets {} and {}, {} x {} rows of {}: {}", pair,
                       answers.size(), query, train, problem.sets[query].rows,
                       problem.sets[train].rows, problem.sets[query].columns, fault);
  }
  return "";
}

}  // namespace

Delivery Delivery::random(Random& random, const MatchProblem& problem) {
  const int sets = static_cast<int>(problem.sets.size());
  Delivery delivery{one_of(random, {0, sets, random.below(sets + 1)})};
  if (random.below(2) == 0) delivery.device_bytes = one_of(random, {0, 5000, 40000});
  if (random.below(2) == 0) delivery.memory = one_of(random, {100000, 300000, 2000000});
  if (random.below(3) != 0) delivery.first_layout = random.below(static_cast<int>(Layout::kCount));
  delivery.pair_type = one_of(random, {ALIDADE_INT32, ALIDADE_INT64});
  return delivery;
}

std::string Delivery::text() const {
  std::string all = fmt::format("{} sets kept, pairs of {}", kept, alidade_element_name(pair_type));
  if (device_bytes) all += fmt::format(", device_bytes={}", *device_bytes);
  if (memory) all += fmt::format(", memory={}", *memory);
  if (first_layout) all += fmt::format(", layouts from {}", *first_layout);
  if (upload) all += fmt::format(", one array in {} on the device", upload_period);
  return all;
}

Job::Job(const Context& context, const MatchProblem& problem, const Delivery& delivery) {
  int count = 0;
  const auto place = [&](const Grid& grid) {
    const int layout = delivery.first_layout ? *delivery.first_layout + count : 0;
    return store_.add(grid, static_cast<Layout>(layout % static_cast<int>(Layout::kCount)),
                      count++ % delivery.upload_period == 0 ? delivery.upload : nullptr);
  };
  for (const Grid& set : problem.sets) descriptors.push_back(place(set));
  for (const Grid& points : problem.keypoints) keypoints.push_back(place(points));
  for (const auto& mask : problem.masks)
    masks.push_back(mask ? place(*mask) : blank<alidade_array>());

  if (delivery.kept > 0) {
    Options options;
    if (delivery.device_bytes) options.set("device_bytes", *delivery.device_bytes);
    collection = std::make_unique<Collection>(context, options);
    // In two calls, so that the sets lie in more than one piece of memory.
    const int half = delivery.kept / 2;
    for (const auto& [first, end] : {std::pair{0, half}, std::pair{half, delivery.kept}}) {
      collection->put(first, {descriptors.begin() + first, descriptors.begin() + end},
                      keypoints.empty() ? nullptr : &keypoints[first]);
    }
    job.collection = collection->get();
  }
  job.set_count = static_cast<int>(descriptors.size()) - delivery.kept;
  if (job.set_count > 0) job.descriptors = &descriptors[delivery.kept];
  if (job.set_count > 0 && !keypoints.empty()) job.keypoints = &keypoints[delivery.kept];
  job.mask_count = static_cast<int>(masks.size());
  job.masks = masks.data();
  if (problem.overlap) {
    job.overlap = *problem.overlap;
  } else {
    Grid list{delivery.pair_type, static_cast<int>(problem.pairs.size()), 2};
    for (const auto& pair : problem.pairs)
      list.values.insert(list.values.end(), pair.begin(), pair.end());
    pairs = place(list);
    job.pairs = &pairs;
  }
  if (problem.geometry.columns != 0) {
    geometry = place(problem.geometry);
    job.geometry = &geometry;
  }
}

Found copy_of(const Matches& result, const alidade_match* matches) {
  const alidade_matches_info info = result.info();
  if (matches == nullptr) matches = info.matches;
  Found found{
      {matches, matches + info.count}, {info.offsets, info.offsets + info.pair_count + 1}, {}};
  for (std::int64_t i = 0; i < info.pair_count; ++i) {
    found.pairs.push_back({info.pairs[2 * i], info.pairs[2 * i + 1]});
  }
  return found;
}

std::string first_difference(const Found& found, const Found& expected) {
  if (found.pairs != expected.pairs) return "the lists of pairs differ";
  const auto bits = [](const alidade_match& match) {
    return std::bit_cast<std::array<std::uint32_t, 3>>(match);
  };
  const auto shown = [](auto at, std::span<const alidade_match> all) -> std::string {
    return at == all.end() ? "the end"
                           : fmt::format("({}, {}, {})", at->query, at->train, at->distance);
  };
  for (std::size_t pair = 0; pair < found.pairs.size(); ++pair) {
    const auto ours = found.of_pair(pair);
    const auto theirs = expected.of_pair(pair);
    const auto [one, other] = std::ranges::mismatch(ours, theirs, {}, bits, bits);
    if (one == ours.end() && other == theirs.end()) continue;
    return fmt::format("pair {}, match {}: {} in place of {}", pair, one - ours.begin(),
                       shown(one, ours), shown(other, theirs));
  }
  return "";
}

std::vector<std::string> instruction_sets() {
  if (on_cuda()) return {"plain", "8-bit", "1-bit"};
  return {"plain", "avx2", "avx512"};
}

std::vector<Rules> each_mode(const BruteForce& reference) {
  return {{},
          {.k = 2},
          {.k = 5},
          {.ratio = 0.8},
          {.cross_check = true},
          {.radius = reference.quantile(0.02)}};
}

Rules random_rules(Random& random, const BruteForce& reference) {
  Rules rules{.k = one_of(random, {0, 0, 1, 2, 3, 10, 100000})};
  const auto limit = [&] { return reference.quantile(one_of(random, {0.0, 0.01, 0.1, 0.6})); };
  if (random.below(3) == 0) rules.radius = limit();
  if (random.below(4) == 0) rules.max_distance = limit();
  if (random.below(4) == 0) rules.ratio = one_of(random, {0.5, 0.7, 0.8, 0.95, 1.0});
  rules.cross_check = random.below(3) == 0;
  return rules;
}

Found Matching::find(const MatchProblem& problem, const Rules& rules, const Delivery& delivery) {
  result.find(Job(context, problem, delivery).job, options_of(problem, rules, delivery));
  return copy_of(result);
}

void Matching::check(const MatchProblem& problem, const BruteForce& reference,
                     const std::vector<Rules>& modes, const Delivery& delivery) {
  INFO(problem.metric.name << " on " << alidade_element_name(problem.metric.type) << ", guide "
                           << problem.guide << ", " << problem.masks.size() << " masks");
  INFO(delivery.text());
  const Job job(context, problem, delivery);
  for (const Rules& rules : modes) {
    INFO(rules.text());
    std::vector<Answers> answers(problem.pairs.size());
    for (std::size_t i = 0; i < answers.size(); ++i) answers[i] = reference.answers(i, rules);
    std::optional<Found> plain;
    for (const std::string& instructions : instruction_sets()) {
      CAPTURE(instructions);
      REQUIRE_NOTHROW(result.find(
          job.job, options_of(problem, rules, delivery).set("instructions", instructions)));
      const Found found = copy_of(result);
      const std::string fault = first_fault(problem, answers, found);
      if (!fault.empty()) FAIL(fault);
      if (!plain) plain = found;
      const std::string change = first_difference(found, *plain);
      if (!change.empty()) FAIL("it differs from plain: " << change);
    }
  }
}

void Matching::check(const MatchProblem& problem, const std::vector<Rules>& modes,
                     const Delivery& delivery) {
  check(problem, BruteForce(problem), modes, delivery);
}

void Matching::check_each_mode(const MatchProblem& problem, const Delivery& delivery) {
  const BruteForce reference(problem);
  check(problem, reference, each_mode(reference), delivery);
}

std::string Matching::forms_run(const Metric& metric, const std::string& instructions) {
  Random random(1);
  MatchProblem problem = random_sets(random, metric, Population::kSpread, 32, {300, 300});
  problem.list_pairs(0);
  std::string log;
  const alidade_log_fn keep = [](void* user, alidade_log_level, const char* message) {
    static_cast<std::string*>(user)->append(message).append("\n");
  };
  call(alidade_context_set_log, context.get(), ALIDADE_LOG_DEBUG, keep, &log);
  CHECK_NOTHROW(result.find(Job(context, problem).job,
                            problem.options({}).set("instructions", instructions)));
  call(alidade_context_set_log, context.get(), ALIDADE_LOG_DEBUG, nullptr, nullptr);
  std::string forms;
  for (const std::string form : {"plain", "avx2", "avx512", "8-bit", "1-bit", "16-bit"}) {
    if (log.find(form) != std::string::npos) forms += (forms.empty() ? "" : " ") + form;
  }
  return forms;
}

}  // namespace alidade::test
