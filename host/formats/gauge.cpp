#include "host/formats/gauge.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "host/formats/parts.hpp"

namespace alidade::host::formats {
namespace {

template <class Item, class Key>
Item median_by(std::vector<Item> items, const Key& key) {
  std::ranges::stable_sort(items, {}, key);
  return items[items.size() / 2];
}

/// A camera that is weakly tied or far out may be badly placed, and would drag the whole part along
/// as it is put right. So both are well tied, and the baseline is a middling one.
Gauge choose(std::vector<std::int32_t> cameras, const std::vector<std::int64_t>& ties,
             const std::vector<Triple>& centres) {
  const std::int64_t usual =
      ties[median_by(cameras, [&](std::int32_t each) { return ties[each]; })];
  std::erase_if(cameras, [&](std::int32_t each) { return 2 * ties[each] < usual; });

  const Triple& origin = centres[cameras.front()];
  std::vector<Gauge> choices;
  for (const std::int32_t camera : cameras) {
    const Triple& centre = centres[camera];
    if (centre == origin) continue;
    choices.push_back({cameras.front(),
                       camera,
                       {centre[0] - origin[0], centre[1] - origin[1], centre[2] - origin[2]}});
  }
  if (choices.empty()) return {cameras.front()};
  return median_by(choices, [](const Gauge& gauge) {
    return std::abs(gauge.baseline[longest_axis(gauge.baseline)]);
  });
}

}  // namespace

int longest_axis(const Triple& vector) {
  const auto size = [](double value) { return std::abs(value); };
  return static_cast<int>(std::ranges::max_element(vector, {}, size) - vector.begin());
}

std::vector<Gauge> choose_gauges(const std::vector<Triple>& centres, std::size_t point_count,
                                 std::span<const ProblemFactors> observations) {
  struct Track {
    std::int32_t first_camera = Gauge::kNone;
    bool shared = false;
  };
  std::vector<Track> tracks(point_count);
  std::vector<std::int64_t> ties(centres.size());  // views of points that another camera sees too
  std::vector<bool> used(centres.size());
  Parts parts(centres.size());
  for (const ProblemFactors& set : observations) {
    for (std::int64_t i = 0; i < set.count(); ++i) {
      if (!set.in_use(i)) continue;
      const std::int32_t camera = set.variable(i, 0);
      Track& track = tracks[set.variable(i, 1)];
      if (track.first_camera == Gauge::kNone) {
        track.first_camera = camera;
      } else if (track.first_camera != camera) {
        parts.join(camera, track.first_camera);
        ++ties[camera];
        if (!std::exchange(track.shared, true)) ++ties[track.first_camera];
      }
      used[camera] = true;
    }
  }

  std::map<std::int32_t, std::vector<std::int32_t>> members;
  for (std::int32_t camera = 0; camera < std::ssize(centres); ++camera) {
    if (used[camera]) members[parts.of(camera)].push_back(camera);
  }
  std::vector<Gauge> gauges;
  gauges.reserve(members.size());
  for (const auto& [part, cameras] : members) gauges.push_back(choose(cameras, ties, centres));
  return gauges;
}

}  // namespace alidade::host::formats
