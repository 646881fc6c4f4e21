// The filters that search for neighbours, beside PCL's.
#include "tests/oracles/pcl_compare.hpp"

namespace alidade::test {
namespace {

constexpr int kNeighbours = 12;
/// In a sample's spacings. It is no round number, so that no grid puts points just so far apart.
constexpr double kRadius = 1.371;

/// PCL's searches take only finite points. A sensor's grid also puts many at one distance, of which
/// either library may take any, so these are brought to the origin and shaken.
pcl_peer::Points without_ties(const Sample& sample) {
  pcl_peer::Points points = pcl_peer::finite(sample.points);
  scenes::Random random(1);
  for (const char* name : {"x", "y", "z"}) {
    const clouds::Column axis(*find_field(points.view(), name), 0);
    const double first = axis.at<float>(0);
    for (std::int64_t i = 0; i < points.view().point_count; ++i) {
      auto& value = axis.at<float>(i);
      value = static_cast<float>(value - first + 0.05 * sample.spacing * random.normal());
    }
  }
  return points;
}

/// Distances still tie now and then, and PCL's floats lose the normal of points near a line.
void check_nearly_all(const Numbers& found, const Numbers& expected, double margin) {
  CHECK(count_apart(found, expected, margin) <= std::ssize(expected) / 500);
}

TEST_CASE_METHOD(Filtering, "The outliers are PCL's") {
  for_each_sample([&](const Sample& sample) {
    const pcl_peer::Points points = pcl_peer::finite(sample.points);
    const double radius = kRadius * sample.spacing;
    for (const bool negative : {false, true}) {
      CAPTURE(negative);
      Options statistical, near;
      statistical.set("neighbours", kNeighbours).set("deviations", 1.5);
      cloud.filter("statistical-outliers", points.view(),
                   statistical.set("negative", int{negative}));
      check_same(cloud.view(),
                 pcl_peer::statistical_outliers(points, kNeighbours, 1.5, negative).view());

      near.set("radius", radius).set("min_neighbours", kNeighbours);
      cloud.filter("radius-outliers", points.view(), near.set("negative", int{negative}));
      check_same(cloud.view(),
                 pcl_peer::radius_outliers(points, radius, kNeighbours, negative).view());
    }
  });
}

TEST_CASE_METHOD(Filtering, "Normals and curvatures are PCL's") {
  for_each_sample([&](const Sample& sample) {
    const pcl_peer::Points points = without_ties(sample);
    const double radius = kRadius * sample.spacing;
    for (const bool by_radius : {false, true}) {
      CAPTURE(by_radius);
      Options options;
      by_radius ? options.set("radius", radius) : options.set("neighbours", kNeighbours);
      cloud.filter("normals", points.view(), options.set("viewpoint", "1,-2,9"));
      const pcl_peer::Viewed expected = pcl_peer::normals(points, by_radius ? 0 : kNeighbours,
                                                          by_radius ? radius : 0, {1, -2, 9});
      for (const char* name : {"normal_x", "normal_y", "normal_z", "curvature"}) {
        CAPTURE(name);
        check_nearly_all(got(name), values_of(expected.view(), name), 0.005);
      }
    }
  });
}

TEST_CASE_METHOD(Filtering, "Covariances are those that PCL finds of the same neighbours") {
  for_each_sample([&](const Sample& sample) {
    const pcl_peer::Points points = without_ties(sample);
    const double radius = kRadius * sample.spacing;
    cloud.filter("covariances", points.view(), Options().set("neighbours", kNeighbours));
    Numbers expected;
    for (const auto& matrix : pcl_peer::covariances(points, kNeighbours)) {
      for (const int k : {0, 1, 2, 4, 5, 8}) expected.push_back(matrix[k]);
    }
    check_nearly_all(got("covariance"), expected, 1e-5 * radius * radius);
  });
}

}  // namespace
}  // namespace alidade::test
