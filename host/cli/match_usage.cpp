// Flags of `alidade match` that make no sense together. None is passed over in silence.
#include <filesystem>
#include <strings.h>

#include <fmt/core.h>

#include "host/cli/commands.hpp"

namespace alidade::cli {

namespace fs = std::filesystem;

namespace {

void require(bool condition, const std::string& message) {
  if (!condition) throw UsageError(message);
}

void check_form(const MatchFlags& flags) {
  std::error_code unread;  // is reported when it is read
  if (flags.train.empty()) {
    const fs::file_status status = fs::status(flags.query, unread);
    require(fs::is_directory(status) || !(fs::exists(status) || flags.query.ends_with(".npy")),
            fmt::format("give TRAIN.npy after {}, or one folder", flags.query));
    require(flags.mask.empty(), "--mask is for two files, not for a folder");
    require(flags.query_keypoints.empty() && flags.train_keypoints.empty(),
            "a folder's keypoints are given as --keypoints FOLDER");
    require(flags.pairs.empty() || flags.overlap == 0, "give --pairs or --overlap, not both");
  } else {
    require(!fs::is_directory(flags.query, unread) && !fs::is_directory(flags.train, unread),
            "give two .npy files, or one folder; a pair list is given as --pairs LIST");
    require(flags.pairs.empty() && flags.overlap == 0, "--pairs and --overlap are for a folder");
    require(flags.keypoints.empty(),
            "two files' keypoints are given as --query-keypoints and --train-keypoints");
    require(flags.query_keypoints.empty() == flags.train_keypoints.empty(),
            "give both --query-keypoints and --train-keypoints");
  }
}

void check_guide(const MatchFlags& flags) {
  const std::string guide = typed_or(flags.options, "guide", "none");
  const char* keypoints =
      flags.train.empty() ? "--keypoints" : "--query-keypoints and --train-keypoints";
  const bool given = !flags.keypoints.empty() || !flags.query_keypoints.empty();
  if (guide == "none") {
    require(!given && !flags.options.contains("guide_distance"),
            "keypoints and --guide-distance need --guide window, epipolar or homography");
  } else {
    require(given, fmt::format("--guide {} needs {}", guide, keypoints));
  }
  if (guide == "none" || guide == "window") {
    require(flags.geometry.empty(), "--geometry needs --guide epipolar or homography");
  } else {
    require(!flags.geometry.empty(), fmt::format("--guide {} needs --geometry", guide));
  }
}

void check_output(const MatchFlags& flags) {
  require(strcasecmp(fs::path(flags.output).extension().c_str(), ".npy") != 0,
          fmt::format("-o {}: matches are written as CSV; name it FILE.csv", flags.output));
  for (const std::string& input : {flags.query, flags.train, flags.pairs, flags.mask,
                                   flags.query_keypoints, flags.train_keypoints, flags.geometry}) {
    std::error_code absent;
    require(!fs::equivalent(flags.output, input, absent),
            fmt::format("-o {} would write over the input {}", flags.output, input));
  }
}

}  // namespace

void check_usage(const MatchFlags& flags) {
  check_form(flags);
  check_guide(flags);
  check_output(flags);
}

}  // namespace alidade::cli
