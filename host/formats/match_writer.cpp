#include "host/formats/match_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "host/arguments.hpp"
#include "host/formats/csv.hpp"

namespace alidade::host::formats {
namespace {

/// A block's text stays in a core's cache.
constexpr std::int64_t kBlockRows = 1 << 14;
constexpr std::int64_t kBlocksInWave = 16;
/// Of an int32_t or a float, with the comma or newline after it.
constexpr int kLongestNumber = 16;

template <class Number>
char* put(char* place, Number number, char after) {
  place = std::to_chars(place, place + kLongestNumber, number).ptr;
  *place = after;
  return place + 1;
}

/// The shortest text of the float 100000 would be "1e+05".
char* put_distance(char* place, float distance) {
  if (std::abs(distance) < 0x1p31F) {
    const auto whole = static_cast<std::int32_t>(distance);
    if (static_cast<float>(whole) == distance) return put(place, whole, '\n');
  }
  return put(place, distance, '\n');
}

}  // namespace

MatchWriter::MatchWriter(const std::filesystem::path& path,
                         const std::optional<std::vector<std::string_view>>& names, int threads)
    : output_(path.empty() ? OutputFile::standard_output() : OutputFile(path)),
      named_(names.has_value()),
      threads_(Threads::grant(threads)) {
  if (names) {
    for (const std::string_view name : *names) cells_.push_back(csv_cell(name) + ',');
    output_.write("query_set,train_set,");
  }
  output_.write("query,train,distance\n");
  for (std::vector<Block>& wave : waves_) wave.resize(kBlocksInWave);
}

void MatchWriter::check(const alidade_matches_info& matches) const {
  if (matches.device != ALIDADE_CPU) {
    refuse("the matches are on the device; make the result with ALIDADE_CPU to write it");
  }
  check_range(matches.count, 0, INT64_MAX, "matches.count");
  if (matches.count == 0) return;
  required(matches.matches, "matches.matches");
  check_range(matches.pair_count, 1, INT64_MAX / 2, "matches.pair_count");
  const std::span offsets(&required(matches.offsets, "matches.offsets"), matches.pair_count + 1);
  if (offsets.front() != 0 || offsets.back() != matches.count || !std::ranges::is_sorted(offsets)) {
    refuse("matches.offsets must rise from 0 to matches.count, {}", matches.count);
  }
  if (!named_) return;
  for (const std::int32_t set :
       std::span(&required(matches.pairs, "matches.pairs"), 2 * matches.pair_count)) {
    if (set < 0 || set >= std::ssize(cells_)) {
      refuse("matches.pairs has the set {}, but the writer has {} names", set, cells_.size());
    }
  }
}

void MatchWriter::format(const alidade_matches_info& matches, std::int64_t first,
                         Block& block) const {
  const std::int64_t last = std::min(first + kBlockRows, matches.count);
  const std::span ends(matches.offsets + 1, matches.pair_count);
  std::string lead;
  for (auto pair = std::ranges::upper_bound(ends, first) - ends.begin(); first < last; ++pair) {
    const std::int64_t end = std::min(ends[pair], last);
    if (named_) lead.assign(cells_[matches.pairs[2 * pair]]) += cells_[matches.pairs[2 * pair + 1]];
    const std::size_t most =
        block.used + (end - first) * (lead.size() + std::size_t{3} * kLongestNumber);
    if (block.room.size() < most) block.room.resize(most);
    char* place = block.room.data() + block.used;
    for (const alidade_match& match : std::span(matches.matches + first, end - first)) {
      place = std::ranges::copy(lead, place).out;
      place = put_distance(put(put(place, match.query, ','), match.train, ','), match.distance);
    }
    block.used = place - block.room.data();
    first = end;
  }
}

void MatchWriter::add(const alidade_matches_info& matches) {
  check(matches);
  std::int64_t first = 0;
  auto task = [&](std::int64_t number) {
    if (number > 0)
      return format(matches, first + (number - 1) * kBlockRows, waves_[0][number - 1]);
    for (Block& block : waves_[1]) output_.write({block.room.data(), std::exchange(block.used, 0)});
  };
  const alidade_range_fn run = [](void* user, std::int64_t number, std::int64_t /*end*/) {
    (*static_cast<decltype(task)*>(user))(number);
  };
  for (; first < matches.count; first += kBlocksInWave * kBlockRows) {
    const std::int64_t blocks = (matches.count - first + kBlockRows - 1) / kBlockRows;
    threads_.parallel_for(1 + std::min(blocks, kBlocksInWave), 1, run, &task);
    std::swap(waves_[0], waves_[1]);
  }
  task(0);
}

}  // namespace alidade::host::formats
