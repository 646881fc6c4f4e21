// OpenCV's descriptors of real images, matched here and by its BFMatcher.
#include <algorithm>
#include <fstream>
#include <opencv2/features2d.hpp>

#include "tests/scenes/data.hpp"
#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

using Lists = std::vector<std::vector<cv::DMatch>>;

constexpr int kFeatures = 1200;

cv::Mat read_pgm(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<std::string, 4> header;
  for (std::string& word : header) {
    while (file >> word && word[0] == '#') std::getline(file, word);
  }
  REQUIRE((header[0] == "P5" && header[3] == "255"));
  cv::Mat image(std::stoi(header[2]), std::stoi(header[1]), CV_8U);
  REQUIRE(file.ignore().read(image.ptr<char>(), static_cast<std::streamsize>(image.total())));
  return image;
}

/// Two views of a plane, and the homography between them.
struct Views {
  Views(const std::filesystem::path& folder, cv::Feature2D& detector) {
    for (const int i : {0, 1}) {
      detector.detectAndCompute(read_pgm(folder / (i == 0 ? "img1.pgm" : "img3.pgm")),
                                cv::noArray(), points[i], rows[i]);
      REQUIRE(rows[i].rows > kFeatures / 2);
      descriptors[i] =
          alidade_matrix(rows[i].data, rows[i].type() == CV_8U ? ALIDADE_UINT8 : ALIDADE_FLOAT32,
                         rows[i].rows, rows[i].cols);
      keypoints[i] = matrix(&points[i][0].pt.x, rows[i].rows, 2);
      keypoints[i].strides[0] = sizeof(cv::KeyPoint);
    }
    std::ifstream file(folder / "H1to3p");
    for (double& entry : homography.val) REQUIRE(file >> entry);
  }

  /// 1 where the train point is within `pixels` of the query's image.
  [[nodiscard]] cv::Mat near_image(double pixels) const {
    std::vector<cv::Point2f> images;
    cv::KeyPoint::convert(points[0], images);
    cv::perspectiveTransform(images, images, homography);
    cv::Mat mask(rows[0].rows, rows[1].rows, CV_8U);
    for (int q = 0; q < mask.rows; ++q) {
      for (int t = 0; t < mask.cols; ++t) {
        mask.at<std::uint8_t>(q, t) = cv::norm(points[1][t].pt - images[q]) <= pixels ? 1 : 0;
      }
    }
    return mask;
  }

  std::array<std::vector<cv::KeyPoint>, 2> points;
  std::array<cv::Mat, 2> rows;
  std::array<alidade_array, 2> descriptors{}, keypoints{};
  cv::Matx33d homography;
};

struct Comparison : Matching {
  void check_same(const alidade_match_job& job, const MatchProblem& problem, const Rules& rules,
                  const Lists& lists) {
    Found expected{{}, {}, {{0, 1}}};
    for (const auto& list : lists) {
      for (const cv::DMatch& match : list)
        expected.matches.push_back({match.queryIdx, match.trainIdx, match.distance});
    }
    expected.offsets = {0, std::ssize(expected.matches)};
    INFO(rules.text() << ", guide " << problem.guide << ", " << job.mask_count << " masks");
    CHECK(expected.matches.size() >= 10);
    for (const std::string& instructions : instruction_sets()) {
      if (instructions == "plain") continue;  // it is slow, and known to give the same bits
      CAPTURE(instructions);
      result.find(job, problem.options(rules).set("instructions", instructions));
      CHECK_THAT(first_difference(copy_of(result), expected), Catch::Equals(""));
    }
  }

  /// `mask` is empty, or allows what each of the jobs does.
  void check_modes(const Views& views, int norm, const cv::Mat& mask,
                   const std::vector<std::pair<alidade_match_job, MatchProblem>>& jobs) {
    const auto same = [&](const Rules& rules, const Lists& lists) {
      for (const auto& [job, problem] : jobs) check_same(job, problem, rules, lists);
    };
    const auto& [queries, trains] = views.rows;
    const cv::BFMatcher matcher(norm);
    Lists nearest(1);
    matcher.match(queries, trains, nearest[0], mask);
    same({}, nearest);
    for (const int k : {2, 7}) {
      Lists lists;
      matcher.knnMatch(queries, trains, lists, k, mask);
      same({.k = k}, lists);
      if (k != 2) continue;
      for (auto& two : lists)
        two.resize(two.size() == 2 && two[0].distance < 0.8 * two[1].distance ? 1 : 0);
      same({.ratio = 0.8}, lists);
    }

    // A distance that occurs, and takes in several rows for many queries.
    std::sort(nearest[0].begin(), nearest[0].end());
    const float radius = nearest[0][nearest[0].size() * 9 / 10].distance;
    Lists within;
    matcher.radiusMatch(queries, trains, within, radius, mask);
    // radiusMatch sorts by distance alone, and leaves ties in no set order.
    for (auto& list : within) {
      std::ranges::sort(list, {},
                        [](const cv::DMatch& m) { return std::pair(m.distance, m.trainIdx); });
    }
    same({.radius = radius}, within);

    if (!mask.empty()) return;  // BFMatcher refuses one with cross-check
    Lists mutual(1);
    cv::BFMatcher(norm, true).match(queries, trains, mutual[0]);
    same({.cross_check = true}, mutual);
  }

  void check_images(const cv::Ptr<cv::Feature2D>& detector, const std::string& metric) {
    const std::filesystem::path folder = scenes::data_folder() / "images";
    if (skipped(!exists(folder), "there is no " + folder.string())) return;
    for (const char* scene : {"graf", "boat"}) {
      CAPTURE(scene, metric);
      const Views views(folder / scene, *detector);
      const MatchProblem unguided{{metric, views.descriptors[0].type}};
      const alidade_match_job plain = match_job(views.descriptors);
      check_modes(views, detector->defaultNorm(), {}, {{plain, unguided}});

      MatchProblem guide = unguided;
      guide.guide = "homography";
      guide.guide_distance = 20;
      const cv::Mat mask = views.near_image(guide.guide_distance);
      const alidade_array mask_array = matrix(mask.data, mask.rows, mask.cols);
      const alidade_array geometry = matrix(views.homography.val, 3, 3);
      alidade_match_job masked = plain;
      masked.mask_count = 1;
      masked.masks = &mask_array;
      alidade_match_job guided = plain;
      guided.keypoints = views.keypoints.data();
      guided.geometry = &geometry;
      check_modes(views, detector->defaultNorm(), mask, {{masked, unguided}, {guided, guide}});
    }
  }
};

TEST_CASE_METHOD(Comparison, "ORB descriptors give BFMatcher's matches", "[matching]") {
  for (const int wta_k : {2, 3, 4}) {
    CAPTURE(wta_k);
    check_images(cv::ORB::create(kFeatures, 1.2F, 8, 31, 0, wta_k),
                 wta_k == 2 ? "hamming" : "hamming2");
  }
}

// Its floats are whole numbers, so that even their sums have the same bits in any order.
TEST_CASE_METHOD(Comparison, "SIFT descriptors give BFMatcher's matches", "[matching]") {
  for (const int type : {CV_32F, CV_8U}) {
    CAPTURE(type);
    check_images(cv::SIFT::create(kFeatures, 3, 0.04, 10, 1.6, type), "l2");
  }
}

}  // namespace
}  // namespace alidade::test
