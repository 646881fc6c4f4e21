// The filters, run on PCL's own structs beside PCL's filters.
#include <fmt/format.h>

#include "tests/oracles/pcl_compare.hpp"

namespace alidade::test {
namespace {

using pcl_peer::Triple;

/// With all the digits of the equal doubles.
template <class Array>
std::string listed(const Array& numbers) {
  return fmt::format("{}", fmt::join(std::vector<double>(numbers.begin(), numbers.end()), ","));
}

/// On each axis, the coordinate that this share of the finite ones is below.
Triple quantile(const Sample& sample, double share) {
  Triple result{};
  for (int k = 0; k < 3; ++k) {
    Numbers values = values_of(sample.points.view(), std::string(1, "xyz"[k]));
    std::erase_if(values, [](long double value) { return !std::isfinite(value); });
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    result[k] = static_cast<float>(*place);
  }
  return result;
}

/// The step between floats at the largest coordinate, at most.
double rounding(const Sample& sample) {
  return 0x1p-23 *
         std::max(std::ranges::max(quantile(sample, 1)), -std::ranges::min(quantile(sample, 0)));
}

pcl_peer::Matrix turned_about_z(double yaw, const Triple& origin) {
  const double c = std::cos(yaw), s = std::sin(yaw);
  return {c, -s, 0, origin[0], s, c, 0, origin[1], 0, 0, 1, origin[2], 0, 0, 0, 1};
}

struct BesidePcl : Filtering {
  void check(const char* filter, const Sample& sample, const Options& options,
             const pcl_peer::Points& expected, double margin = 0) {
    cloud.filter(filter, sample.points.view(), options);
    CHECK(cloud.view().point_count > 0);
    check_same(cloud.view(), expected.view(), margin);
  }
};

TEST_CASE_METHOD(BesidePcl, "The voxels are PCL's, in its order, with its means and colours") {
  for_each_sample([&](const Sample& sample) {
    const auto size = static_cast<float>(sample.spacing);
    for (const auto& [leaf, least] :
         {std::pair{Triple{size, size, size}, 1}, {Triple{3 * size, size, 2 * size}, 3}}) {
      Options options;
      options.set("leaf", listed(leaf)).set("min_points", least).set("colour", "linear");
      // PCL sums in float, so its error grows with the points of a voxel.
      check("voxel-grid", sample, options, pcl_peer::voxel_grid(sample.points, leaf, least),
            8 * rounding(sample));
    }
  });
}

TEST_CASE_METHOD(BesidePcl, "Crop box, pass-through and finite keep the points that PCL keeps") {
  for_each_sample([&](const Sample& sample) {
    check("finite", sample, {}, pcl_peer::finite(sample.points));
    // Points lie on these limits.
    const Triple min = quantile(sample, 0.1), max = quantile(sample, 0.8);
    for (const bool negative : {false, true}) {
      CAPTURE(negative);
      Options box, slab;
      box.set("min", listed(min)).set("max", listed(max)).set("negative", int{negative});
      check("crop-box", sample, box, pcl_peer::crop_box(sample.points, min, max, {}, 0, negative));
      slab.set("field", "y")
          .set("min", double{min[1]})
          .set("max", double{max[1]})
          .set("negative", int{negative});
      check("pass-through", sample, slab,
            pcl_peer::pass_through(sample.points, "y", min[1], max[1], negative));
    }
  });
}

TEST_CASE_METHOD(BesidePcl, "A turned box keeps the points that PCL's keeps") {
  const Sample sample{pcl_peer::copy_of(scenes::Scan(5000, 6, false).view()), 0};
  const Triple min{-1, -2, -0.5}, max{2, 1, 0.5}, origin{3, 2.5, 4.5};
  Options box;
  box.set("min", listed(min)).set("max", listed(max));
  check("crop-box", sample, box.set("pose", listed(turned_about_z(0.5, origin))),
        pcl_peer::crop_box(sample.points, min, max, origin, 0.5, false));
}

TEST_CASE_METHOD(BesidePcl, "A transform puts the points where PCL's does") {
  const pcl_peer::Matrix matrix = turned_about_z(2, {0.25, -0.5, 0.125});
  for_each_sample([&](const Sample& sample) {
    check("transform", sample, Options().set("matrix", listed(matrix)),
          pcl_peer::transform(sample.points, matrix), 2 * rounding(sample));
  });
}

}  // namespace
}  // namespace alidade::test
