#include "host/pipelines/matching/batch.hpp"

#include <algorithm>

namespace alidade::host {
namespace {

constexpr std::int64_t kStripKeyBytes = kStrip * std::int64_t{sizeof(TwoBest)};
/// Keeps the number of marks within 32 bits.
constexpr std::int64_t kMostDistances = std::int64_t{1} << 30;
/// Tiles for each multiprocessor or thread, so that the last to finish does not hold up the rest.
/// That is worth having while tiles stay long; shorter ones are made only so that none is idle.
constexpr std::int64_t kManyTiles = 32;
constexpr std::int64_t kLongTileWords = 32;

std::int64_t divide_up(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }

/// In words, of which `work` is the sum over all strips.
std::int64_t long_tile(std::int64_t work, std::int64_t workers) {
  return std::max(work / (kManyTiles * workers), kLongTileWords);
}

const Keypoint* points_of(const DescriptorSet& set) {
  return static_cast<const Keypoint*>(set.keypoints.matrix.data);
}

}  // namespace

/// In queries. Every tile of a batch takes room for its keys, so one long pair must not share a
/// batch with many short ones.
std::int64_t MatchBatch::room_for(std::int64_t queries, std::int32_t trains,
                                  std::int64_t strip_bytes) const {
  const std::int64_t words = matching::words_for(trains);
  const std::int64_t longest = std::max<std::int64_t>(totals_.longest_words, words);
  const std::int64_t work = totals_.words / kStrip + divide_up(queries, kStrip) * words;
  const std::int64_t segments = std::max(std::min<std::int64_t>(limits_.segments, longest),
                                         divide_up(longest, long_tile(work, limits_.workers)));
  std::int64_t strips =
      std::min<std::int64_t>(kMostStrips, limits_.key_bytes / (segments * kStripKeyBytes)) -
      totals_.strips;
  std::int64_t least = kStrip;
  if (limits_.bit_bytes > 0) {
    strips = std::min(strips, (limits_.bit_bytes - totals_.bit_bytes) / strip_bytes);
    least = std::clamp<std::int64_t>(kMostDistances / trains, 1, kStrip);
  }
  return std::min(std::max(strips * kStrip, list_.empty() ? least : 0),
                  limits_.queries - totals_.queries);
}

bool MatchBatch::fill(const MatchJob& job, const ResidentSets& sets, const BatchLimits& limits,
                      BatchCursor& cursor) {
  limits_ = limits;
  limits_.bit_bytes = std::min(limits.bit_bytes, kMostDistances / 8);
  reversed_ = cursor.reversed;
  totals_ = {};
  list_.clear();
  for (; cursor.pair < cursor.end_pair; ++cursor.pair) {
    const SetPair pair = job.pairs[cursor.pair];
    if (!job.has_work(pair)) continue;
    const DescriptorSet& own_queries = sets[pair.query];
    const DescriptorSet& own_trains = sets[pair.train];
    const StridedMatrix& queries = (reversed_ ? own_trains : own_queries).descriptors.matrix;
    const StridedMatrix& trains = (reversed_ ? own_queries : own_trains).descriptors.matrix;
    const auto train_count = static_cast<std::int32_t>(trains.rows);
    const std::int32_t words = matching::words_for(train_count);
    const StridedMatrix mask = job.masks.empty() ? StridedMatrix{} : job.masks[cursor.pair].matrix;
    const std::int64_t strip_bytes = std::int64_t{words} * kStrip * 4 +
                                     (mask.rows > 1 && mask.columns > 1 ? kStrip * trains.rows : 0);
    const std::int64_t left = queries.rows - cursor.query;
    const auto count =
        static_cast<std::int32_t>(std::min(left, room_for(left, train_count, strip_bytes)));
    if (count == 0) break;

    Portion& portion = list_.emplace_back();
    static_cast<alidade_match_task&>(portion) = {sizeof(Portion),
                                                 totals_.strips,
                                                 count,
                                                 train_count,
                                                 queries.at(cursor.query, 0),
                                                 trains.data,
                                                 queries.row_stride,
                                                 trains.row_stride,
                                                 totals_.words};
    portion.pair = cursor.pair;
    portion.first_query = cursor.query;
    portion.first_owner = cursor.first_owner;
    portion.first_region = totals_.regions;
    if (points_of(own_queries) != nullptr && points_of(own_trains) != nullptr) {
      portion.query_points = points_of(own_queries) + (reversed_ ? 0 : cursor.query);
      portion.train_points = points_of(own_trains) + (reversed_ ? cursor.query : 0);
    }

    const std::int64_t strips = divide_up(count, kStrip);
    totals_.queries += count;
    totals_.distances += count * trains.rows;
    totals_.words += strips * kStrip * words;
    totals_.bit_bytes += strips * strip_bytes;
    totals_.regions += reversed_ ? train_count : count;
    totals_.strips += static_cast<std::int32_t>(strips);
    totals_.longest_words = std::max(totals_.longest_words, words);
    totals_.masks += mask.rows > 0 ? 1 : 0;
    cursor.query += count;
    if (cursor.query < queries.rows) break;
    cursor.query = 0;
    cursor.first_owner += own_trains.rows();
  }
  return !list_.empty();
}

/// What the portion covers of a mask, which has a row for each of the pair's own queries.
Source MatchBatch::mask_part(const Source& mask, const Portion& portion) const {
  Source part = mask;
  std::int64_t& extent = reversed_ ? part.matrix.columns : part.matrix.rows;
  if (extent > 1) {
    part.matrix.data =
        reversed_ ? mask.matrix.at(0, portion.first_query) : mask.matrix.at(portion.first_query, 0);
    extent = portion.query_count;
  }
  return part;
}

void MatchBatch::send_masks(Device& device, const MatchJob& job) {
  const auto must_travel = [&](const Source& mask) {
    return mask.matrix.rows > 0 && !in_reach(device, mask.on_host);
  };
  std::int64_t bytes = 0;
  for (const Portion& portion : list_) {
    const Source& mask = job.masks[portion.pair];
    if (must_travel(mask)) bytes += mask_part(mask, portion).bytes();
  }
  if (bytes > 0) masks_ = device.allocate<char>(bytes);

  shipment_.clear();
  for (Portion& portion : list_) {
    if (job.masks[portion.pair].matrix.rows == 0) continue;
    Source part = mask_part(job.masks[portion.pair], portion);
    if (must_travel(part)) part = part.shipped_to(masks_.data() + shipment_.add(part), false);
    portion.mask = static_cast<const std::uint8_t*>(part.matrix.data);
    portion.mask_query_step = part.matrix.rows > 1 ? part.matrix.row_stride : 0;
    portion.mask_train_step = part.matrix.columns > 1 ? part.matrix.column_stride : 0;
    if (reversed_) std::swap(portion.mask_query_step, portion.mask_train_step);
  }
  if (bytes == 0) return;
  device.wait();  // the block may have been the last batch's
  shipment_.send(device, masks_.data());
}

void MatchBatch::send(Device& device, const MatchJob& job) {
  if (has_masks()) send_masks(device, job);
  if (list_.size() > 1) sent_ = device.upload(list_);
}

void MatchBatch::close() {
  masks_ = {};
  sent_ = {};
}

Portions MatchBatch::portions(std::int32_t least) const {
  const std::int64_t work = totals_.words / kStrip;
  const std::int64_t longest = totals_.longest_words;
  const std::int64_t length =
      std::min(long_tile(work, limits_.workers), divide_up(work, limits_.workers));
  std::int64_t segments =
      std::min({divide_up(longest, length), limits_.key_bytes / (totals_.strips * kStripKeyBytes)});
  segments = std::clamp<std::int64_t>(std::max<std::int64_t>(segments, least), 1, longest);
  // Segments have whole words, so fewer may cover the rows.
  segments = divide_up(longest, divide_up(longest, segments));
  return {{list_.front(), sent_.data(), static_cast<std::int32_t>(list_.size())},
          totals_.strips,
          static_cast<std::int32_t>(segments)};
}

std::int64_t MatchBatch::most_matches(std::int32_t k) const {
  std::int64_t most = 0;
  for (const Portion& portion : list_) {
    most += std::int64_t{portion.query_count} * std::min(k, portion.train_count);
  }
  return most;
}

}  // namespace alidade::host
