#include "tests/bench/workloads.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "host/stopwatch.hpp"
#include "tests/bench/problems.hpp"
#include "tests/scenes/random.hpp"

namespace alidade::bench {
namespace {

using enum Descriptor;
using Rows = std::vector<Workload>;

Rows targets(bool on_cuda) {
  const int pairs = on_cuda ? 1000 : 8;
  const int queries = on_cuda ? 10000 : 256;
  return {
      {.name = "target: 48 B, in a collection",
       .album = {.sets = pairs + 1},
       .overlap = 1,
       .k = 2,
       .goal = 2.5},
      {.name = "target: 48 B, new host sets, to the host",
       .album = {.sets = 2 * pairs},
       .source = Source::kLentOnce,
       .result_on_host = true,
       .k = 2,
       .goal = 12},
      {.name = "target: one pair", .album = {.sets = 2}, .k = 2, .goal = 20},
      {.name = "target: one pair, to the host",
       .album = {.sets = 2},
       .result_on_host = true,
       .k = 2,
       .goal = 20},
      {.name = fmt::format("target: {} x 1000000 x 32 B", queries),
       .album = {kBinary, 32, 1000000, 2, queries},
       .k = 2,
       .goal = 4000},
      {.name = "target: l2, 8192 x 8192 x 128 B",
       .album = {kHistogram, 128, 8192, on_cuda ? 15 : 2},
       .metric = "l2",
       .k = 2,
       .goal = 50},
  };
}

/// The ways of selecting that cost differently for each metric. `radius` takes in the true matches.
void add_selections(Rows& rows, const Workload& base, double radius) {
  const auto add = [&](const std::string& name) -> Workload& {
    Workload& row = rows.emplace_back(base);
    row.name += ", " + name;
    return row;
  };
  for (const int k : {1, 2, 3, 10, 100}) add(fmt::format("k={}", k)).k = k;
  add("ratio").ratio = 0.8;
  add("cross-check").cross_check = true;
  add("radius").radius = radius;
  add("mask").masked = true;
  for (const auto& [guide, pixels] :
       {std::pair{"window", 50}, {"epipolar", 4}, {"homography", 8}}) {
    Workload& row = add(fmt::format("guide={}", guide));
    row.guide = guide;
    row.guide_distance = pixels;
  }
}

void add_metrics(Rows& rows, bool on_cuda) {
  const int sets = on_cuda ? 21 : 3;
  const int float_sets = on_cuda ? 10 : 2;
  const auto on = [](const std::string& metric, Descriptor descriptor, int size, int count) {
    return Workload{.name = fmt::format("{} {} {}", metric, size, descriptor == kUnit ? "f" : "B"),
                    .album = {descriptor, size, 2500, count},
                    .metric = metric};
  };
  const auto add = [&](Workload row, const std::string& instructions = "") {
    row.name += instructions.empty() ? ", k=2" : ", k=2, " + instructions;
    row.k = 2;
    row.instructions = instructions;
    rows.push_back(row);
  };
  const auto add_lower_forms = [&](const Workload& row) {
    Workload plain = row;
    if (!on_cuda) {
      plain.name += ", 500 rows";
      plain.album.rows = 500;
    }
    add(plain, "plain");
    if (!on_cuda || row.album.descriptor != kUnit) add(row, on_cuda ? "8-bit" : "avx2");
  };
  for (const auto& [row, radius] : {std::pair{on("hamming", kBinary, 48, sets), 120.0},
                                    {on("l2", kHistogram, 128, sets), 300.0},
                                    {on("l2", kUnit, 128, float_sets), 0.8}}) {
    add_selections(rows, row, radius);
    add_lower_forms(row);
  }
  add(on("cosine", kUnit, 128, float_sets));
  add(on("test.l1", kUnit, 128, float_sets));
  add(on("test.l1_rows", kUnit, 128, float_sets));
  add(on("l2", kUnit, 256, float_sets));
  add(on("cosine", kUnit, 256, float_sets));
  add_lower_forms(on("cosine", kUnit, 256, float_sets));
  for (const char* metric : {"hamming", "hamming2"}) {
    add(on(metric, kBinary, 32, sets));
    add_lower_forms(on(metric, kBinary, 32, sets));
  }
  for (const int size : {61, 64}) add(on("hamming", kBinary, size, sets));
}

Rows shapes(bool on_cuda) {
  Rows rows{
      {.name = "all pairs of host sets, ratio, to the host",
       .album = {.sets = on_cuda ? 46 : 4},
       .source = Source::kLent,
       .result_on_host = true,
       .ratio = 0.8},
      {.name = "one pair of host sets, to the host",
       .album = {.sets = 2},
       .source = Source::kLent,
       .result_on_host = true,
       .k = 2},
      {.name = "tiny sets, 20 x 20 x 32 B",
       .album = {kBinary, 32, 20, on_cuda ? 450 : 100},
       .k = 2},
      {.name = "one query, 1000000 x 32 B", .album = {kBinary, 32, 1000000, 2, 1}, .k = 2},
      {.name = "one query, l2, 100000 x 128 f", .album = {kUnit, 128, 100000, 2, 1}, .k = 2},
      {.name = "wide rows, l2, 512 x 512 x 4096 f", .album = {kUnit, 4096, 512, 2}, .k = 2},
  };
  if (on_cuda) {
    rows.push_back({.name = "streamed collection, overlap 5",
                    .album = {.sets = 400},
                    .source = Source::kStreamed,
                    .overlap = 5,
                    .k = 2});
  }
  return rows;
}

Options options_of(const Workload& workload) {
  Options options;
  const auto set = [&]<class Value>(const char* name, const Value& value) {
    if (value != Value{}) options.set(name, value);
  };
  set("metric", workload.metric);
  set("k", workload.k);
  set("radius", workload.radius);
  set("ratio", workload.ratio);
  set("cross_check", workload.cross_check);
  set("guide", workload.guide);
  set("guide_distance", workload.guide_distance);
  set("instructions", workload.instructions);
  return options;
}

}  // namespace

std::vector<Workload> workloads(bool on_cuda, std::span<char*> words) {
  Rows rows = targets(on_cuda);
  add_metrics(rows, on_cuda);
  std::ranges::copy(shapes(on_cuda), std::back_inserter(rows));
  std::erase_if(rows, [&](const Workload& row) { return !is_wanted(row.name, words); });
  return rows;
}

void Inputs::prepare(const Workload& workload) {
  const Album& album = workload.album;
  if (!images || images->album != album) images = std::make_unique<Images>(album);
  const bool once = workload.source == Source::kLentOnce;
  const int reach = once ? 1 : workload.overlap > 0 ? workload.overlap : album.sets;
  pairs.clear();
  for (int query = 0; query < album.sets; query += once ? 2 : 1) {
    for (int train = query + 1; train <= query + reach && train < album.sets; ++train) {
      pairs.insert(pairs.end(), {query, train});
    }
  }
  scenes::Random random(2);
  mask.resize(workload.masked ? std::size_t{1} * album.rows * album.rows : 0);
  std::ranges::generate(mask, [&] { return random.bits() & 1; });
}

double median_seconds(const std::function<void()>& job, double hopeless) {
  constexpr double kEnoughSeconds = 0.04;
  const host::Stopwatch cold;
  job();
  if (cold.seconds() > std::max(hopeless, kEnoughSeconds)) return cold.seconds();
  std::vector<double> times;
  for (const host::Stopwatch all; times.size() < 3 || all.seconds() < kEnoughSeconds;) {
    const host::Stopwatch clock;
    job();
    times.push_back(clock.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

MatchTiming time_matching(Context& context, const Workload& workload, const Inputs& inputs) {
  const Images& images = *inputs.images;
  const alidade_array* keypoints = workload.guide.empty() ? nullptr : images.keypoints.data();
  Options room;
  if (workload.source == Source::kStreamed) {
    const alidade_array& set = images.descriptors.back();
    room.set("device_bytes", images.album.sets * set.shape[0] * set.strides[0] / 4);
  }
  Collection collection(context, room);
  alidade_match_job job = match_job(collection);
  if (workload.source == Source::kLent || workload.source == Source::kLentOnce) {
    job = match_job(images.descriptors);
    job.keypoints = keypoints;
  } else {
    collection.put(0, images.descriptors, keypoints);
  }
  const alidade_array pairs = matrix(inputs.pairs, 2);
  job.pairs = &pairs;

  // A camera that steps along (3, 1), before a scene so far away that nothing moves.
  const std::vector<double> fundamental{0, 0, 1, 0, 0, -3, -1, 3, 0};
  const std::vector<double> homography{1, 0, 0, 0, 1, 0, 0, 0, 1};
  const alidade_array geometry = matrix(workload.guide == "epipolar" ? fundamental : homography, 9);
  if (workload.guide == "epipolar" || workload.guide == "homography") job.geometry = &geometry;
  const std::vector<alidade_array> masks(workload.masked ? inputs.pair_count() : 0,
                                         matrix(inputs.mask, images.album.rows));
  job.mask_count = static_cast<std::int32_t>(masks.size());
  job.masks = masks.data();

  const Options options = options_of(workload);
  Matches matches(context, workload.result_on_host ? alidade_device_kind{ALIDADE_CPU}
                                                   : context.info().device_kind);
  const double seconds = median_seconds([&] { matches.find(job, options); });
  return {seconds, matches.info().count};
}

}  // namespace alidade::bench
