#include <Eigen/Eigenvalues>

#include "tests/support/heap_count.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

/// A rolling surface far from the origin, with strays and gaps.
Positions hills(int count) {
  scenes::Random random(5);
  Positions points(count);
  for (Eigen::Vector3d& point : points) {
    point = noise(random, 1);
    point.z() = random.below(30) == 0 ? 3 * point.z() : std::sin(point.x()) + 0.01 * point.z();
    point += Eigen::Vector3d(5e5, 5.4e6, random.below(50) == 0 ? NAN : 300);
  }
  return points;
}

Eigen::Matrix3d covariance_of(const Positions& points, const std::vector<Neighbour>& neighbours) {
  Eigen::Matrix3Xd offsets(3, neighbours.size());
  for (int j = 0; j < offsets.cols(); ++j)
    offsets.col(j) = points[neighbours[j].row] - points[neighbours[0].row];
  offsets.colwise() -= offsets.rowwise().mean().eval();
  return offsets.lazyProduct(offsets.transpose()) / offsets.cols();
}

TEST_CASE_METHOD(Filtering, "A radius outlier has too few others within the radius",
                 "[clouds][neighbours]") {
  const auto line =
      along_x({0, 0.5, 1, 5, 5, 9, NAN}, {{"row", ALIDADE_INT32, {0, 1, 2, 3, 4, 5, 6}}});
  Options options;
  apply("radius-outliers", line, options.set("radius", 0.5));
  CHECK(got("row") == Numbers{0, 1, 2, 3, 4});
  CHECK(cloud.info().not_finite == 1);
  apply("radius-outliers", line, options.set("min_neighbours", 2));
  CHECK(got("row") == Numbers{1});
  apply("radius-outliers", line, options.set("negative", 1));
  CHECK(got("row") == Numbers{0, 2, 3, 4, 5});

  const Positions points = hills(900);
  Numbers expected;
  for (int row = 0; row < 900; ++row) {
    if (nearest_of<double>(points, points[row], 0, 1.5).size() > 300) expected.push_back(row);
  }
  apply("radius-outliers", fields_of(points, ALIDADE_FLOAT64),
        Options().set("radius", 1.5).set("min_neighbours", 300));
  REQUIRE(expected.size() > 100);
  CHECK(got("row") == expected);
}

TEST_CASE_METHOD(Filtering, "A statistical outlier is further from its neighbours than most",
                 "[clouds][neighbours]") {
  const Positions points = hills(700);
  std::vector<double> means;
  Numbers rows;
  for (int row = 0; row < 700; ++row) {
    if (!points[row].allFinite()) continue;
    double sum = 0;
    for (const Neighbour& each : nearest_of<double>(points, points[row], 9))
      sum += std::sqrt(each.squared);
    means.push_back(sum / 8);
    rows.push_back(row);
  }
  const Eigen::Map<Eigen::ArrayXd> all(means.data(), std::ssize(means));
  const double deviation =
      std::sqrt((all - all.mean()).square().sum() / static_cast<double>(all.size() - 1));
  for (const bool negative : {false, true}) {
    Numbers expected;
    for (int i = 0; i < all.size(); ++i) {
      if ((all[i] > all.mean() + 0.7 * deviation) == negative) expected.push_back(rows[i]);
    }
    apply("statistical-outliers", fields_of(points, ALIDADE_FLOAT64),
          Options().set("neighbours", 8).set("deviations", 0.7).set("negative", negative));
    CHECK(got("row") == expected);
  }
}

TEST_CASE_METHOD(Filtering, "Few points, even spacing and a wild point do not upset the statistics",
                 "[clouds][neighbours]") {
  for (const Numbers& x : {Numbers{}, Numbers{7}, Numbers{1, 2}, Numbers{3, 3, 3}}) {
    apply("statistical-outliers", along_x(x), Options().set("deviations", 0));
    CHECK(got("x") == x);
  }
  apply("statistical-outliers", along_x({0, 1, 3e38, 2}), Options().set("neighbours", 1));
  CHECK(got("x") == Numbers{0, 1, 2});
}

TEST_CASE_METHOD(Filtering, "Normals and covariances are those of each point's neighbours",
                 "[clouds][neighbours]") {
  const auto [k, radius] =
      GENERATE(table<int, double>({{0, INFINITY}, {70, INFINITY}, {0, 0.4}, {9, 0.4}}));
  const Positions points = hills(400);
  const Eigen::Vector3d viewpoint(5e5, 5.4e6, 400);
  Options options;
  options.set("neighbours", k).set("radius", radius);
  apply("covariances", fields_of(points, ALIDADE_FLOAT64), options);
  const Numbers sample = got("covariance");
  cloud.filter("covariances", cloud.view(), options.set("form", "plane"));
  const Numbers flat = got("covariance");
  cloud.filter(
      "normals", cloud.view(),
      Options().set("neighbours", k).set("radius", radius).set("viewpoint", "5e5 5.4e6 400"));
  const Numbers x = got("normal_x"), y = got("normal_y"), z = got("normal_z"),
                curvatures = got("curvature");

  REQUIRE(x.size() == points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto matrix_in = [&](const Numbers& all) {
      const long double* c = &all[6 * i];
      return Eigen::Matrix<long double, 3, 3>{
          {c[0], c[1], c[2]}, {c[1], c[3], c[4]}, {c[2], c[4], c[5]}}
          .cast<double>()
          .eval();
    };
    const auto neighbours =
        nearest_of<double>(points, points[i], k == 0 && std::isinf(radius) ? 20 : k, radius);
    if (neighbours.size() < 3) {
      CHECK((std::isnan(x[i]) && std::isnan(curvatures[i]) && std::isnan(sample[6 * i]) &&
             std::isnan(flat[6 * i])));
      continue;
    }
    const Eigen::Matrix3d covariance = covariance_of(points, neighbours);
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes(covariance);
    Eigen::Vector3d normal = axes.eigenvectors().col(0);
    if (normal.dot(viewpoint - points[i]) < 0) normal = -normal;
    CHECK(matrix_in(sample).isApprox(covariance, 1e-12));
    CHECK(matrix_in(flat).isApprox(
        Eigen::Matrix3d::Identity() - 0.999 * normal * normal.transpose(), 1e-8));
    CHECK(Eigen::Vector3<long double>(x[i], y[i], z[i]).cast<double>().isApprox(normal, 1e-8));
    CHECK(std::abs(curvatures[i] - axes.eigenvalues()[0] / covariance.trace()) < 1e-12);
  }
}

TEST_CASE_METHOD(Filtering,
                 "Filters that search refuse bad options, and allocate nothing when warm",
                 "[clouds][neighbours]") {
  const Points points(fields_of(hills(3000), ALIDADE_FLOAT64));
  const auto refused = [&](const char* filter, const Options& options, const char* words) {
    check_failure([&] { cloud.filter(filter, points.view, options); }, ALIDADE_INVALID_ARGUMENT,
                  {words});
  };
  refused("radius-outliers", {}, "radius must be given");
  refused("normals", Options().set("radius", 0), "radius is '0'");
  refused("normals", Options().set("neighbours", 2), "3 or more");
  refused("normals", Options().set("viewpoint", 1), "viewpoint must be 3 numbers");

  const Options none;
  for (const char* filter : {"normals", "statistical-outliers"}) {
    for (int warming = 0; warming < 3; ++warming) cloud.filter(filter, points.view, none);
    const std::int64_t before = context.info().allocations + heap_allocations();
    cloud.filter(filter, points.view, none);
    CHECK(context.info().allocations + heap_allocations() == before);
  }
}

TEST_CASE_METHOD(Filtering, "Points on one line, or in one place, have no normal",
                 "[clouds][neighbours]") {
  apply("normals", fields_of({{0, 0, 0}, {1, 2, 3}, {2, 4, 6}, {90, 0, 0}, {90, 0, 0}, {90, 0, 0}}),
        Options().set("neighbours", 3));
  CHECK(std::ranges::count_if(got("normal_z"), [](long double z) { return std::isnan(z); }) == 6);
}

TEST_CASE_METHOD(Shell, "The command's normals face the file's viewpoint", "[clouds][neighbours]") {
  folder.write("in.pcd",
               "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 3\nHEIGHT 1\nVIEWPOINT 0 0 9 1 0 0 0\n"
               "POINTS 3\nDATA ascii\n0 0 1\n1 0 1\n0 1 1\n");
  const std::string command = "alidade filter normals in.pcd -o out.pcd --device " + device_name();
  REQUIRE(run(command) == 0);
  CHECK(values_of(CloudFile(folder.path("out.pcd")).view(), "normal_z") == Numbers{1, 1, 1});
  REQUIRE(run(command + " --viewpoint 0,0,0") == 0);
  CHECK(values_of(CloudFile(folder.path("out.pcd")).view(), "normal_z") == Numbers{-1, -1, -1});
}

}  // namespace
}  // namespace alidade::test
