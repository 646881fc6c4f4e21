#include "tests/support/poses.hpp"

namespace alidade::test {
namespace {

using Eigen::Affine3d;
using Eigen::Isometry2d;
using Eigen::Vector2d;

Isometry2d planar(const Values& pose) {
  return Eigen::Translation2d(pose[0], pose[1]) * Eigen::Rotation2Dd(pose[2]);
}

Values error_of(const Isometry2d& pose) {
  return joined(values_of(pose.translation()), {std::atan2(pose(1, 0), pose(0, 0))});
}

Values g2o_error_of(const Affine3d& pose) {
  const Eigen::Quaterniond q(pose.linear());
  return joined(values_of(pose.translation()), values_of(std::copysign(1.0, q.w()) * q.vec()));
}

Values similarity_error_of(const Affine3d& pose) {
  const double scale = pose.linear().col(0).norm();
  return joined(
      joined(values_of(pose.translation()), values_of(angle_axis_of(pose.linear() / scale))),
      {std::log(scale)});
}

/// The measurement of `actual` that is off by a turn of `angle`, with a quaternion of `length`.
Values measure(scenes::Random& random, const Eigen::Quaterniond& actual, double angle,
               double length) {
  const Eigen::Quaterniond measured = actual * rotation_of(random_rotation(random, angle));
  return joined(random_values(random, 3), values_of(length * measured.coeffs()));
}

// An error of exactly pi is where it changes sign, so differences cannot be taken across it.
constexpr double kErrorAngles[] = {0, 1e-3, 1.5, 3.1};

TEST_CASE("Factors on poses in the plane have g2o's errors and right Jacobians") {
  Context context = make_context();
  scenes::Random random(1);
  for (const double angle : {0.0, 0.7, std::numbers::pi, -std::numbers::pi, 9.0}) {
    CAPTURE(angle);
    const Values a = joined(random_values(random, 2, 3), {angle});
    const Values b = joined(random_values(random, 2, 3), {-angle});
    const Values z = random_values(random, 3);
    check_factor(context, "se2.between", {a, b}, {{"measurement", z}},
                 error_of(planar(z).inverse() * planar(a).inverse() * planar(b)));
    check_factor(context, "se2.prior", {a}, {{"measurement", z}},
                 error_of(planar(z).inverse() * planar(a)));

    const Values point = random_values(random, 2, 5);
    const Vector2d seen = planar(a).inverse() * Vector2d(point.data());
    check_factor(context, "se2.landmark", {a, point}, {{"measurement", {1, 2}}},
                 values_of(seen - Vector2d(1, 2)));
    check_factor(context, "se2.bearing", {a, point}, {{"measurement", 2.5}},
                 {std::remainder(2.5 - std::atan2(seen.y(), seen.x()), scenes::kTurn)});
    check_factor(context, "se2.range", {a, point}, {{"measurement", 2.0}}, {seen.norm() - 2});
    check_factor(context, "se2.position", {a}, {{"measurement", {1, 2}}, {"lever_arm", {0.5, -1}}},
                 values_of(planar(a) * Vector2d(0.5, -1) - Vector2d(1, 2)));
    check_factor(context, "se2.position", {a}, {{"measurement", {1, 2}}}, {a[0] - 1, a[1] - 2});
  }
}

TEST_CASE("Between factors and priors in space have their errors and right Jacobians") {
  Context context = make_context();
  scenes::Random random(2);
  for (const double angle : kAngles) {
    for (const double error_angle : kErrorAngles) {
      CAPTURE(angle, error_angle);
      Values a = random_pose(random, angle);
      Values b = random_pose(random, random.uniform() < 0.5 ? 0 : angle);
      const double length = random.uniform() < 0.5 ? 1.001 : -1;
      Values relative =
          measure(random, rotation_of(a, 3).inverse() * rotation_of(b, 3), error_angle, length);
      Values absolute = measure(random, rotation_of(a, 3), error_angle, length);
      const auto check = [&](const std::string& type, Values (*error)(const Affine3d&)) {
        check_factor(
            context, type + ".between", {a, b}, {{"measurement", relative}},
            error(transform_of(relative).inverse() * transform_of(a).inverse() * transform_of(b)));
        check_factor(context, type + ".prior", {a}, {{"measurement", absolute}},
                     error(transform_of(absolute).inverse() * transform_of(a)));
      };
      check("se3", g2o_error_of);
      for (Values* pose : {&a, &b, &relative, &absolute})
        pose->push_back(std::exp(random.normal()));
      check("sim3", similarity_error_of);
    }
  }
}

TEST_CASE("In a large set, each between factor has its own error and Jacobians") {
  constexpr int kCount = 1077;  // several of a CPU's tasks, and a last warp that is not full
  Context context = make_context();
  scenes::Random random(5);
  for (const std::string type : {"se3", "sim3"}) {
    const bool scaled = type == "sim3";
    const auto draw = [&] {
      return joined(random_pose(random, 0.9), scaled ? Values{1 + random.uniform()} : Values{});
    };
    Values poses;
    Values measurements;
    Values expected;
    std::vector<std::int32_t> pairs;
    for (int i = 0; i < kCount; ++i) {
      const Values a = draw();
      const Values b = draw();
      const Values z = draw();
      const Affine3d error = (transform_of(a) * transform_of(z)).inverse() * transform_of(b);
      expected = joined(expected, scaled ? similarity_error_of(error) : g2o_error_of(error));
      poses = joined(poses, joined(b, a));
      measurements = joined(measurements, z);
      pairs.insert(pairs.end(), {2 * i + 1, 2 * i});
    }
    Graph graph(context);
    const int size = scaled ? 8 : 7;
    graph.add_variables(matrix(poses, size), type.c_str());
    graph.add_factors((type + ".between").c_str(), {0, 0}, matrix(pairs, 2),
                      {{"measurement", matrix(measurements, size)}});
    check_near(residuals_of(graph), expected, 1e-12);
    CHECK(graph.check_derivatives(0).error < 1e-6);
  }
}

TEST_CASE("An error of exactly half a turn has the Jacobian of the errors just short of it") {
  Context context = make_context();
  for (const std::string type : {"se3.prior", "sim3.prior"}) {
    const Values scale = type == "se3.prior" ? Values{} : Values{1};
    const auto slopes = [&](double w) {
      Graph graph = single_factor(context, type, {joined({1, 2, 3, 0.6, 0, 0.8, w}, scale)},
                                  {{"measurement", joined({0, 0, 0, 0, 0, 0, 1}, scale)}});
      Model model(graph);
      Values rows(model.linearize().rows);
      model.multiply(matrix(joined({1, 2, 3, 4, 5, 6}, scale), 1), matrix(rows, 1));
      return rows;
    };
    check_near(slopes(0), slopes(1e-7), 1e-5);
  }
}

TEST_CASE("Landmarks, ranges and positions in space have their errors and right Jacobians") {
  Context context = make_context();
  scenes::Random random(3);
  for (const double angle : kAngles) {
    CAPTURE(angle);
    const Values pose = random_pose(random, angle);
    const Values offset = random_pose(random, angle);
    const Values point = random_values(random, 3, 5);
    const Values z = random_values(random, 3);
    const Eigen::Vector3d seen = transform_of(pose).inverse() * point_of(point);
    check_factor(context, "se3.landmark", {pose, point}, {{"measurement", z}},
                 values_of(seen - point_of(z)));
    check_factor(context, "se3.landmark", {pose, point}, {{"measurement", z}, {"offset", offset}},
                 values_of(transform_of(offset).inverse() * seen - point_of(z)));
    check_factor(context, "se3.range", {pose, point}, {{"measurement", 2.0}}, {seen.norm() - 2});
    check_factor(context, "se3.position", {pose}, {{"measurement", z}},
                 values_of(point_of(pose) - point_of(z)));
    check_factor(context, "se3.position", {pose}, {{"measurement", z}, {"lever_arm", point}},
                 values_of(transform_of(pose) * point_of(point) - point_of(z)));
  }
}

TEST_CASE("A landmark that starts at its observer's position moves out to its range") {
  Context context = make_context();
  Graph graph = single_factor(context, "se3.range", {{1, 2, 3, 0, 0, 0, 1}, {1, 2, 3}},
                              {{"measurement", 5.0}});
  graph.fix(0, {0});
  graph.solve();
  CHECK((point_of(graph.values(1)) - point_of({1, 2, 3})).norm() == Approx(5));
}

TEST_CASE("Priors and differences take vectors of any size") {
  Context context = make_context();
  scenes::Random random(4);
  for (const int size : {1, 5, int{ALIDADE_MAX_VARIABLE_SIZE}}) {
    const Values a = random_values(random, size);
    const Values b = random_values(random, size);
    const Values z = random_values(random, size);
    const auto view = [&](const Values& values) {
      return Eigen::VectorXd::Map(values.data(), size);
    };
    check_factor(context, "vector.prior", {a}, {{"measurement", z}}, values_of(view(a) - view(z)));
    check_factor(context, "vector.difference", {a, b}, {{"measurement", z}},
                 values_of(view(b) - view(a) - view(z)));
  }
}

TEST_CASE("A vector factor whose sizes disagree fails with the cause") {
  Context context = make_context();
  const auto refuses = [&](const std::vector<Values>& values, const Values& z, int rows,
                           const std::string& cause) {
    check_failure(
        [&] {
          single_factor(context, "vector.difference", values, {{"measurement", z}}, rows).solve();
        },
        ALIDADE_PLUGIN_ERROR, {"vector.difference", cause});
  };
  refuses({{1, 2}, {3}}, {0, 0}, 2, "second variable is 1, but must be 2");
  refuses({{1, 2}, {3, 4}}, {0, 0}, 3, "residual_size is 3, but must be 2");
  refuses({{1, 2}, {3, 4}}, {0}, 2, "'measurement' is 1, but must be 2");
}

}  // namespace
}  // namespace alidade::test
