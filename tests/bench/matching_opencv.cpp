#include <algorithm>
#include <atomic>
#include <opencv2/features2d.hpp>

#include "tests/bench/matching_peers.hpp"

namespace alidade::bench {
namespace {

std::int64_t match_pair(const Workload& workload, int norm, const cv::Mat& queries,
                        const cv::Mat& trains, const cv::Mat& mask) {
  // BFMatcher refuses an image of 2^18 rows, and is faster on pieces that stay in the cache.
  constexpr int kPieceRows = 1 << 14;
  cv::BFMatcher matcher(norm, workload.cross_check);
  for (int first = 0; first < trains.rows; first += kPieceRows) {
    matcher.add(std::vector{trains.rowRange(first, std::min(first + kPieceRows, trains.rows))});
  }
  std::vector<std::vector<cv::DMatch>> found;
  const std::vector<cv::Mat> masks(mask.empty() ? 0 : 1, mask);
  if (workload.radius > 0) {
    matcher.radiusMatch(queries, found, static_cast<float>(workload.radius), masks);
  } else {
    matcher.knnMatch(queries, found, workload.neighbours(), masks);
  }
  std::int64_t count = 0;
  for (const std::vector<cv::DMatch>& best : found) {
    count += workload.ratio > 0 ? best[0].distance < workload.ratio * best[1].distance
                                : std::ssize(best);
  }
  return count;
}

}  // namespace

std::string describe_opencv() {
  return "OpenCV " + cv::getVersionString() + " (" + cv::getCPUFeaturesLine() + ")";
}

std::optional<MatchTiming> time_opencv(const Workload& workload, const Inputs& inputs,
                                       int threads) {
  cv::setNumThreads(threads);
  const Descriptor descriptor = workload.album.descriptor;
  // On unit vectors, L2 ranks as the cosine does.
  const int norm = descriptor != Descriptor::kBinary ? cv::NORM_L2
                   : workload.metric == "hamming2"   ? cv::NORM_HAMMING2
                                                     : cv::NORM_HAMMING;
  std::vector<cv::Mat> sets;
  for (const alidade_array& set : inputs.images->descriptors) {
    sets.emplace_back(set.shape[0], set.shape[1], set.type == ALIDADE_UINT8 ? CV_8U : CV_32F,
                      set.data);
  }
  const cv::Mat mask =
      workload.masked ? cv::Mat(inputs.mask).reshape(1, workload.album.rows) : cv::Mat();
  std::atomic<std::int64_t> count;
  const auto match = [&](const cv::Range& range) {
    for (int i = range.start; i < range.end; ++i) {
      const auto [query, train] = inputs.pair(i);
      count += match_pair(workload, norm, sets[query], sets[train], mask);
    }
  };
  std::optional<MatchTiming> best;
  const auto try_threads = [&] {
    const cv::Range all(0, inputs.pair_count());
    for (const bool by_pairs : {false, true}) {
      if (by_pairs && all.end < threads) continue;
      keep_fastest(best, [&] {
        count = 0;
        by_pairs ? cv::parallel_for_(all, match) : match(all);
        return count.load();
      });
    }
  };
  try_threads();
  if (descriptor == Descriptor::kHistogram) {
    for (cv::Mat& set : sets) set.convertTo(set, CV_32F);
    try_threads();
  }
  return best;
}

}  // namespace alidade::bench
