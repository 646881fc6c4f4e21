// What the tests against PCL share.
#pragma once

#include <functional>
#include <limits>

#include "tests/oracles/pcl_peer.hpp"
#include "tests/scenes/data.hpp"
#include "tests/scenes/scan.hpp"
#include "tests/support/points.hpp"

namespace alidade::test {

/// How many values are further apart than `margin`. NaN equals NaN.
inline std::int64_t count_apart(const Numbers& a, const Numbers& b, double margin = 0) {
  REQUIRE(a.size() == b.size());
  std::int64_t apart = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const bool same = a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]));
    apart += same || std::abs(a[i] - b[i]) <= margin ? 0 : 1;
  }
  return apart;
}

/// Checks that `found` has each field of `expected`, with the same rows. Reals may be off by
/// `margin`.
inline void check_same(const alidade_cloud_view& found, const alidade_cloud_view& expected,
                       double margin = 0) {
  REQUIRE(found.point_count == expected.point_count);
  for (const auto& [size, name, array] : std::span(expected.fields, expected.field_count)) {
    const std::string field = name;
    CAPTURE(field);
    CHECK(count_apart(values_of(found, field), values_of(expected, field),
                      array->type >= ALIDADE_FLOAT32 ? margin : 0) == 0);
  }
}

struct Sample {
  pcl_peer::Points points;
  double spacing;  ///< A length in which there are a few points.
};

/// A generated surface, and the public clouds of floats where they are present.
inline void for_each_sample(const std::function<void(const Sample&)>& check) {
  check({pcl_peer::copy_of(scenes::Scan(20000, 6, false).view()), 0.1});
  const std::filesystem::path folder = scenes::data_folder() / "clouds";
  if (skipped(!exists(folder), "there is no " + folder.string())) return;
  for (const auto& [file, spacing] : {std::pair{"cupcl_sample.pcd", 0.2},
                                      {"office1.pcd", 0.02},
                                      {"milk_color.pcd", 0.005},
                                      {"pcl_logo.pcd", 0.02},
                                      {"nebula_vlp16.pcd", 0.25},
                                      {"isprs_samp11-utm.pcd", 2.0},
                                      {"vesta_5002.ply", 20.0}}) {
    CAPTURE(file);
    check({pcl_peer::copy_of(CloudFile(folder / file).view()), spacing});
  }
}

}  // namespace alidade::test
