#include "host/pipelines/matching/job.hpp"

#include <algorithm>
#include <utility>

#include <alidade/graph.h>

#include "host/arguments.hpp"
#include "host/backend/host_memory.hpp"

namespace alidade::host {
namespace {

std::int64_t integer_at(const StridedMatrix& matrix, std::int64_t row, std::int64_t column) {
  const char* place = matrix.at(row, column);
  if (matrix.type == ALIDADE_INT32) return *reinterpret_cast<const std::int32_t*>(place);
  if (matrix.type == ALIDADE_UINT32) return *reinterpret_cast<const std::uint32_t*>(place);
  return *reinterpret_cast<const std::int64_t*>(place);
}

}  // namespace

void MatchJob::read(Device& device, const alidade_match_job& job, const Collection* collection,
                    Guide guide) {
  if (collection != nullptr && &collection->device() != &device) {
    refuse("job.collection and matches belong to different contexts");
  }
  kept_ = collection != nullptr ? collection->sets() : std::span<const DescriptorSet>();
  check_range(job.set_count, 0, ALIDADE_MAX_COUNT - std::ssize(kept_), "job.set_count");
  read_sets(device, job.set_count, job.descriptors, job.keypoints, lent_);
  check_range(job.overlap, 0, INT32_MAX, "job.overlap");
  if (job.pairs == nullptr) {
    list_pairs(job.overlap);
  } else {
    if (job.overlap != 0) refuse("job has both pairs and an overlap; give only one of them");
    read_pairs(device, Argument(device, job.pairs, "pairs"));
  }
  check_sets(guide);
  read_masks(device, job);
  read_geometry(device, job.geometry, guide);
}

void MatchJob::list_pairs(std::int32_t overlap) {
  const std::int64_t sets = set_count();
  const std::int64_t reach = overlap == 0 ? sets : std::min<std::int64_t>(overlap, sets);
  const std::int64_t count = sets * reach - reach * (reach + 1) / 2;
  if (count > ALIDADE_MAX_COUNT) {
    refuse("{} sets make {} pairs; the most in one call is {}", sets, count,
           int{ALIDADE_MAX_COUNT});
  }
  // The result keeps a pair's numbers again, and its offset.
  constexpr std::int64_t kPairBytes = 24;
  constexpr std::int64_t kFewPairs = 1 << 22;
  if (count > kFewPairs && std::cmp_greater(count, pairs.capacity()) &&
      count * kPairBytes > available_host_bytes()) {
    fail(ALIDADE_OUT_OF_MEMORY, "{} sets make {} pairs, whose list does not fit in memory", sets,
         count);
  }
  pairs.clear();
  pairs.reserve(count);
  for (std::int32_t query = 0; query < sets; ++query) {
    for (std::int32_t train = query + 1; train < sets && train - query <= reach; ++train) {
      pairs.push_back({query, train});
    }
  }
}

void MatchJob::read_pairs(Device& device, const Argument& given) {
  StridedMatrix list = given.matrix;
  pairs.clear();
  if (list.rows == 0) return;
  given.require_shape(list.rows, 2);
  given.require_indices();
  if (!given.on_host) {
    const auto packed = device.allocate<char>(list.bytes());
    copy_in(device, given, list.packed_at(packed.data()));
    downloaded_.resize(list.bytes());
    list = list.packed_at(downloaded_.data());
    device.download(packed.data(), list);
  }
  pairs.reserve(list.rows);
  for (std::int64_t row = 0; row < list.rows; ++row) {
    const auto number = [&](std::int64_t column) {
      const std::int64_t value = integer_at(list, row, column);
      if (value < 0 || value >= set_count()) {
        refuse("pairs names the set {} in row {}, but there are {} sets", value, row, set_count());
      }
      return static_cast<std::int32_t>(value);
    };
    pairs.push_back({number(0), number(1)});
  }
}

void MatchJob::check_sets(Guide guide) {
  sample = nullptr;
  std::int32_t sampled = 0;
  for (const SetPair pair : pairs) {
    if (!has_work(pair)) continue;
    for (const std::int32_t number : {pair.query, pair.train}) {
      const StridedMatrix& rows = set(number).descriptors.matrix;
      if (sample == nullptr) {
        sample = &rows;
        sampled = number;
      }
      if (rows.type != sample->type || rows.columns != sample->columns) {
        refuse("set {} has rows of {} {}, but set {} has rows of {} {}; they must agree", sampled,
               sample->columns, alidade_element_name(sample->type), number, rows.columns,
               alidade_element_name(rows.type));
      }
      if (guide != Guide::kNone && set(number).keypoints.matrix.rows == 0) {
        refuse("set {} has no keypoints, which a guide needs", number);
      }
    }
  }
}

void MatchJob::read_masks(Device& device, const alidade_match_job& job) {
  masks.clear();
  if (job.mask_count == 0 && job.masks == nullptr) return;
  if (job.mask_count != std::ssize(pairs)) {
    refuse("job.mask_count is {}, but there are {} pairs", job.mask_count, pairs.size());
  }
  masks.resize(pairs.size());
  for (std::int32_t i = 0; i < job.mask_count; ++i) {
    const std::int64_t rank = sized_element(job.masks, i, "masks").rank;
    if (rank == 0 || !has_work(pairs[i])) continue;
    if (rank == 1) refuse("masks[{}] has rank 1; give it one row, or one column", i);
    const Argument given = read_array(device, job.masks, i, "masks");
    StridedMatrix mask = given.matrix;
    const std::int32_t queries = set(pairs[i].query).rows();
    const std::int32_t trains = set(pairs[i].train).rows();
    if (mask.type != ALIDADE_UINT8 || (mask.rows != queries && mask.rows != 1) ||
        (mask.columns != trains && mask.columns != 1)) {
      refuse("masks[{}] is {} x {} {}; for its pair it must be {} x {} uint8", i, mask.rows,
             mask.columns, alidade_element_name(mask.type), queries, trains);
    }
    if (mask.row_stride == 0) mask.rows = 1;
    if (mask.column_stride == 0) mask.columns = 1;
    masks[i] = {mask, Source::Content::kRows, given.on_host};
  }
}

void MatchJob::read_geometry(Device& device, const alidade_array* given, Guide guide) {
  geometry.reset();
  const bool needed = guide == Guide::kEpipolar || guide == Guide::kHomography;
  if (!needed && given != nullptr) {
    refuse("job.geometry is given, so the option guide must be epipolar or homography");
  }
  if (!needed) return;
  if (given == nullptr) {
    refuse("job.geometry is NULL, but the guide {} needs a matrix",
           guide == Guide::kEpipolar ? "epipolar" : "homography");
  }
  const StridedMatrix& matrix = geometry.emplace(device, given, "job.geometry").matrix;
  geometry->require_convertible(ALIDADE_FLOAT64);
  if ((matrix.rows != 3 || matrix.columns != 3) &&
      ((matrix.rows != 1 && matrix.rows != std::ssize(pairs)) || matrix.columns != 9)) {
    refuse("job.geometry has the shape {} x {}; it must be 3 x 3, 1 x 9 or {} x 9", matrix.rows,
           matrix.columns, pairs.size());
  }
}

}  // namespace alidade::host
