#include "host/pipelines/matching/match_options.hpp"

#include <algorithm>
#include <array>

namespace alidade::host {
namespace {

constexpr std::array kOptions{
    text_option("metric", "auto", "",
                "hamming, hamming2, l2, cosine or a plugin's; auto is hamming for uint8, else l2"),
    number_option(ALIDADE_OPTION_INTEGER, "k", "0", 0, kUnlimited,
                  "The most matches of a query; 0 is 1, or all if a radius is given"),
    number_option(ALIDADE_OPTION_REAL, "radius", "inf", -kUnlimited, kUnlimited,
                  "Match all train rows at this distance or nearer"),
    number_option(ALIDADE_OPTION_REAL, "max_distance", "inf", -kUnlimited, kUnlimited,
                  "Drop matches at a greater distance"),
    number_option(ALIDADE_OPTION_REAL, "ratio", "0", 0, 1,
                  "Keep only the nearest, if its distance is below this share of the second's; 0 "
                  "is no test"),
    number_option(ALIDADE_OPTION_INTEGER, "cross_check", "0", 0, 1,
                  "Keep a match only if its query is also the nearest to its train row"),
    text_option("guide", "none", "none|window|epipolar|homography",
                "Match only keypoints near the query's own place, its line or its image"),
    number_option(ALIDADE_OPTION_REAL, "guide_distance", "4", 0, kUnlimited,
                  "How near that is, in the keypoints' units"),
    text_option("instructions", "auto", "auto|plain|avx2|avx512|8-bit|1-bit",
                "The best instructions to use; all give the same matches"),
    number_option(ALIDADE_OPTION_INTEGER, "memory", "1073741824", 1, 1e12,
                  "The bytes of working memory to aim for; more sets than fit are streamed")};

}  // namespace

OptionTable MatchOptions::table() { return kOptions; }

MatchOptions::MatchOptions(const OptionValues& given) {
  const CheckedOptions options("match", kOptions, given);
  metric = options.text("metric");
  ratio = options.real("ratio");
  std::int64_t wanted = options.integer("k");
  if (wanted == 0) wanted = given.contains("radius") ? kAll : 1;
  k = ratio > 0 ? 1 : static_cast<std::int32_t>(std::min<std::int64_t>(wanted, kAll));
  max_distance = static_cast<float>(std::min(options.real("radius"), options.real("max_distance")));
  cross_check = options.integer("cross_check") != 0;
  guide = options.choice<Guide>("guide");
  guide_distance = static_cast<float>(options.real("guide_distance"));
  instructions = options.choice<alidade_instructions>("instructions");
  memory = options.integer("memory");
}

}  // namespace alidade::host
