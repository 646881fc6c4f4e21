#include <alidade/sdk.hpp>

#include "tests/support/rooms.hpp"

namespace alidade::test {
namespace {

using scenes::ByRows;
using scenes::MotionError;

struct Registering {
  alidade_alignment align(const Positions& source, const Positions& target,
                          const Options& options = {}, const double* guess = nullptr) const {
    Registration registration(context, options);
    registration.set_target(Points(fields_of(target, type)).view);
    return registration.align(Points(fields_of(source, type)).view, guess);
  }
  /// Of two draws, the source's in its own frame.
  alidade_alignment align_on(const std::vector<Wall>& walls, const Options& options = {}) {
    const Positions target = draw_on(walls, random);
    return align(moved(truth.inverse(), draw_on(walls, random)), target, options);
  }
  void check_aligned(const alidade_alignment& found, double shift = 0.01,
                     double degrees = 0.15) const {
    const MotionError error(found.transform, truth, truth.inverse().translation());
    CHECK(found.ending_name == std::string("aligned"));
    CHECK(error.shift < shift);
    CHECK(error.degrees < degrees);
  }

  Context context = make_context();
  scenes::Random random{1};
  Eigen::Isometry3d truth = random_motion(random, 0.6, 8);
  alidade_element_type type = ALIDADE_FLOAT32;
};

TEST_CASE_METHOD(Registering, "Each method finds the motion, with each loss",
                 "[clouds][registration]") {
  for (const std::string method : {"generalised", "point-to-plane", "point-to-point"}) {
    for (const char* loss : {"cauchy", "huber", "tukey", "none"}) {
      CAPTURE(method, loss);
      const double slack = method == "point-to-point" ? 5 : 1;
      truth = random_motion(random, 0.6, 8);
      check_aligned(align_on(kRoom, Options().set("method", method).set("loss", loss)),
                    0.012 * slack, 0.15 * slack);
    }
  }
}

TEST_CASE_METHOD(Registering, "The defaults serve any unit, and any distance from the origin",
                 "[clouds][registration]") {
  const auto [unit, east] = GENERATE(table<double, double>({{1e-2, 0}, {1e3, 0}, {1, 5.4e6}}));
  type = ALIDADE_FLOAT64;
  const Eigen::Affine3d place = Eigen::Translation3d(east / 10, east, 0) * Eigen::Scaling(unit);
  const Positions target = moved(place, draw_on(kRoom, random));
  const alidade_alignment found =
      align(moved(place * truth.inverse(), draw_on(kRoom, random)), target);
  const MotionError error(found.transform,
                          Eigen::Isometry3d((place * truth * place.inverse()).matrix()),
                          place.translation());
  CHECK(found.ending == ALIDADE_ALIGNED);
  CHECK(error.shift < 0.01 * unit);
  CHECK(error.degrees < 0.15);
}

TEST_CASE_METHOD(Registering, "Strays, gaps and things in one cloud alone do not pull",
                 "[clouds][registration]") {
  std::vector<Wall> cluttered = kRoom;
  cluttered.push_back({{{-5.3, -3, -1}, {0, 6, 0}, {0, 0, 2}}});
  Positions source = moved(truth.inverse(), draw_on(cluttered, random));
  Positions target = draw_on(kRoom, random);
  for (Positions* cloud : {&source, &target}) {
    cloud->insert(cloud->end(), 200000, {NAN, 0, 0});
    cloud->insert(cloud->begin(), {{1e30, 0, 0}, {0, -4000, 0}});
  }
  check_aligned(align(source, target), 0.03, 0.2);
}

TEST_CASE_METHOD(Registering, "What lies beyond the overlap does not drag the source",
                 "[clouds][registration]") {
  const auto part = [&](double from, double to) {
    Positions points(8000);
    for (Eigen::Vector3d& point : points) {
      const double x = from + (to - from) * random.uniform();
      const double y = 10 * random.uniform();
      point = {x, y, 0.4 * std::sin(x) * std::sin(1.3 * y) + 0.1 * x * x};
    }
    return points;
  };
  truth = random_motion(random, 0.2, 1);
  const Positions target = part(-10, 2);
  const Options options =
      std::move(Options().set("method", GENERATE("generalised", "point-to-plane")));
  check_aligned(align(moved(truth.inverse(), part(-3, 10)), target, options), 0.02, 0.2);
}

TEST_CASE_METHOD(Registering, "A large map is thinned to suit each scan, whatever came before",
                 "[clouds][registration]") {
  Positions map;
  for (int i = 0; i < 25; ++i) {
    const Positions room =
        moved(Eigen::Translation3d(15 * (i % 5), 3 * (i - i % 5), 0), draw_on(kRoom, random, 3000));
    map.insert(map.end(), room.begin(), room.end());
  }
  const Points scan(fields_of(moved(truth.inverse(), draw_on(kRoom, random))));
  const Points whole(fields_of(map));
  Registration registration(context);
  registration.set_target(whole.view);
  const alidade_alignment first = registration.align(scan.view);
  check_aligned(first, 0.02, 0.3);
  CHECK(registration.align(whole.view).leaf > 3 * first.leaf);
  CHECK(std::ranges::equal(registration.align(scan.view).transform, first.transform));
}

TEST_CASE_METHOD(Registering, "Failed returns at the origin do not set the scale",
                 "[clouds][registration]") {
  const Eigen::Translation3d ahead(200, 0, 0);
  Positions source = moved(ahead * truth.inverse(), draw_on(kRoom, random));
  Positions target = moved(ahead, draw_on(kRoom, random));
  for (Positions* cloud : {&source, &target}) cloud->insert(cloud->end(), 20000, {0, 0, 0});
  const alidade_alignment found = align(source, target);
  CHECK(found.leaf < 0.4);
  CHECK(MotionError(found.transform, ahead * truth * ahead.inverse(), ahead.vector()).shift < 0.01);
}

TEST_CASE_METHOD(Registering, "A copy of every point is found to its rounding",
                 "[clouds][registration]") {
  type = ALIDADE_FLOAT64;
  const Positions target = draw_on(kRoom, random, 1500);
  for (const char* method : {"generalised", "point-to-plane", "point-to-point"}) {
    const alidade_alignment found =
        align(moved(truth.inverse(), target), target,
              Options().set("all_points", 1).set("method", method).set("tolerance", 1e-9));
    check_aligned(found, 1e-9, 1e-7);
    CHECK(found.inliers == 1500);
    CHECK(found.rmse < 1e-9);
    CHECK(Eigen::Matrix<double, 36, 1>(found.information).allFinite());
  }
}

TEST_CASE_METHOD(Registering, "A plane, a corridor, a pipe and a ball are degenerate",
                 "[clouds][registration]") {
  const Options options = std::move(
      Options().set("method", GENERATE("generalised", "point-to-plane", "point-to-point")));
  truth = random_motion(random, 0.2, 2);
  CHECK(align_on({kFloor}, options).ending == ALIDADE_DEGENERATE);
  CHECK(align_on(kCorridor, options).ending == ALIDADE_DEGENERATE);
  const Positions rough = draw_on({kFloor}, random, 6000, 0.08);
  CHECK(align(draw_on({kFloor}, random, 6000, 0.08), rough, options).ending == ALIDADE_DEGENERATE);
  for (const double length : {0.0, 3.0}) {
    Positions both[2];
    for (int i = 0; i < 8000; ++i) {
      Eigen::Vector3d point = noise(random, 1);
      if (length > 0) point.z() = 0;
      both[i % 2].emplace_back(point.normalized() +
                               Eigen::Vector3d(0, 0, length * random.uniform()));
    }
    CHECK(align(both[0], both[1], options).ending == ALIDADE_DEGENERATE);
  }
}

TEST_CASE_METHOD(Registering, "A LiDAR's rings, which look alike from everywhere, hold nothing",
                 "[clouds][registration]") {
  const int rings = GENERATE(16, 32, 64);
  const double half_width = GENERATE(as<double>(), INFINITY, 1, 2.5, 6);
  const auto scan = [&] {
    Positions points;
    for (int i = 0; i < 900 * rings; ++i) {
      const double heading = scenes::kTurn * (i - i % rings) / (900 * rings);
      const double rise = 0.1 - 0.5 * (i % rings) / rings;
      const Eigen::Vector3d ray =
          Eigen::Vector3d(std::cos(heading), std::sin(heading), rise).normalized();
      const double range = std::min(half_width / std::abs(ray.y()), 1.7 / std::max(-ray.z(), 0.0));
      if (range > 0 && range < 60) points.emplace_back((range + 0.02 * random.normal()) * ray);
    }
    return points;
  };
  const Positions target = scan();
  CHECK(align(scan(), target).ending == ALIDADE_DEGENERATE);
}

TEST_CASE_METHOD(Registering, "Clouds that do not meet have no overlap, and keep the guess",
                 "[clouds][registration]") {
  const Positions room = draw_on(kRoom, random);
  const ByRows guess = random_motion(random, 100, 40).matrix();
  for (const auto& [source, target] :
       std::vector<std::pair<Positions, Positions>>{{room, room},
                                                    {{}, room},
                                                    {room, {}},
                                                    {{{1, 2, 3}}, {{1, 2, 3}}},
                                                    {{{NAN, 0, 0}}, room}}) {
    const alidade_alignment found = align(source, target, {}, guess.data());
    CHECK(found.ending == ALIDADE_NO_OVERLAP);
    CHECK(found.inliers == 0);
    CHECK(ByRows(found.transform).isApprox(guess, 1e-12));
    CHECK(Eigen::Matrix<double, 36, 1>(found.information).isZero(0));
  }
}

TEST_CASE_METHOD(Registering, "A guess brings a far motion within reach, and a limit is reported",
                 "[clouds][registration]") {
  CHECK(align_on(kRoom, Options().set("max_iterations", 1)).ending == ALIDADE_STILL_MOVING);
  truth = random_motion(random, 50, 170);
  const ByRows guess = (truth * random_motion(random, 0.5, 5)).matrix();
  const Positions target = draw_on(kRoom, random);
  check_aligned(align(moved(truth.inverse(), draw_on(kRoom, random)), target, {}, guess.data()));
}

TEST_CASE_METHOD(Registering,
                 "The information is of the size of the errors, as a pose graph counts them",
                 "[clouds][registration]") {
  // Far from the source's origin, and turned, so that any other convention would show.
  const Eigen::Isometry3d frame = random_motion(random, 40, 100);
  const Positions target = draw_on(kRoom, random, 3000, 0.02);
  constexpr int kDraws = 12;
  double chi2 = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const ByRows guess = frame.matrix();
    const alidade_alignment found =
        align(moved(frame.inverse(), draw_on(kRoom, random, 3000, 0.02)), target, {}, guess.data());
    const Eigen::Isometry3d measured =
        Eigen::Translation3d(Eigen::Vector3d(found.pose)) * Eigen::Quaterniond(found.pose + 3);
    REQUIRE(measured.matrix().isApprox(ByRows(found.transform), 1e-12));
    const Eigen::Isometry3d error = measured.inverse() * frame;
    Eigen::Vector<double, 6> residual;
    residual << error.translation(), Eigen::Quaterniond(error.linear()).vec();
    chi2 += residual.dot(Eigen::Matrix<double, 6, 6>(found.information) * residual) / kDraws;
  }
  CHECK(chi2 > 6.0 / 3);
  CHECK(chi2 < 6.0 * 4);
}

TEST_CASE_METHOD(Registering, "A target serves many sources, and gives their inliers",
                 "[clouds][registration]") {
  Registration registration(context, Options().set("max_distance", 0.5).set("all_points", 1));
  const Positions target = draw_on(kRoom, random, 2000);
  registration.set_target(Points(fields_of(target)).view);
  truth = random_motion(random, 0.1, 1);
  Positions source = moved(truth.inverse(), draw_on(kRoom, random, 1000));
  source.emplace_back(0, 0, 30);
  const Points wide(fields_of(source, ALIDADE_FLOAT64));
  const alidade_alignment first = registration.align(wide.view);
  check_aligned(registration.align(Points(fields_of(target)).view, ByRows(truth.matrix()).data()),
                0.2, 2);
  check_failure([&] { registration.set_target(Points({{"x", ALIDADE_FLOAT32, {1}}}).view); },
                ALIDADE_INVALID_ARGUMENT, {"'y'"});
  const alidade_alignment again = registration.align(wide.view);
  CHECK(ByRows(again.transform) == ByRows(first.transform));

  const Eigen::Isometry3d motion{ByRows(again.transform)};
  std::vector<double> expected;
  double squares = 0;
  for (const Eigen::Vector3d& point : source) {
    for (const Neighbour& partner : nearest_of<float>(target, motion * point, 1, 0.5)) {
      expected.insert(expected.end(), point.begin(), point.end());
      expected.insert(expected.end(), target[partner.row].begin(), target[partner.row].end());
      squares += partner.squared;
    }
  }
  REQUIRE(again.inliers == std::ssize(expected) / 6);
  CHECK(again.rmse == Approx(std::sqrt(squares / static_cast<double>(again.inliers))));
  std::vector<double> pairs(expected.size());
  registration.read_inliers(matrix(pairs, 6));
  check_near(pairs, expected, 1e-6);

  const std::int64_t before = context.info().allocations;
  CHECK(registration.align(wide.view).inliers == again.inliers);
  CHECK(context.info().allocations == before);
}

TEST_CASE_METHOD(Registering, "A registration's bits do not depend on the threads",
                 "[clouds][registration]") {
  const Positions source = moved(truth.inverse(), draw_on(kRoom, random, 20000));
  const Positions target = draw_on(kRoom, random, 20000);
  const alidade_alignment many = align(source, target);
  context = make_context(1);
  const alidade_alignment one = align(source, target);
  CHECK(std::ranges::equal(many.transform, one.transform));
  CHECK(std::ranges::equal(many.information, one.information));
}

/// Rusinkiewicz's residual, with automatic derivatives.
struct Symmetric {
  static constexpr auto name = "test.symmetric";
  using Shape = alidade::Shape<1, Pose3>;

  double weight, target_normal[3], source_normal[3], target[3], source[3];

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Symmetric, weight), ALIDADE_FIELD(Symmetric, target_normal),
                      ALIDADE_FIELD(Symmetric, source_normal), ALIDADE_FIELD(Symmetric, target),
                      ALIDADE_FIELD(Symmetric, source)};
  }
  template <class T>
  bool operator()(const T* pose, T* residual) const {
    const double sign = vec3(source_normal).dot(vec3(target_normal)) < 0 ? -1 : 1;
    residual[0] = weight / 2 *
                  (Pose3::to_parent(pose, vec3(source)) - vec3(target))
                      .dot(vec3(target_normal) + sign * vec3(source_normal));
    return true;
  }
};

TEST_CASE_METHOD(Registering, "A plugin's factor is a method", "[clouds][registration]") {
  static constexpr alidade_plugin kPlugin = make_plugin<Symmetric>("symmetric", "1");
  context = Context(Options().set("device", "cpu"));
  context.register_plugin(&kPlugin);
  check_aligned(align_on(kRoom, Options().set("method", Symmetric::name)));
}

TEST_CASE_METHOD(Registering, "A refused registration names the cause", "[clouds][registration]") {
  const Positions room = draw_on(kRoom, random, 50);
  const auto refused = [&](const Options& options, const ByRows& guess, alidade_status status,
                           const char* words) {
    check_failure([&] { align(room, room, options, guess.data()); }, status, {words});
  };
  const ByRows none = ByRows::Identity();
  refused(Options().set("method", "ndt"), none, ALIDADE_NOT_FOUND, "point-to-plane");
  refused(Options().set("method", "se3.prior"), none, ALIDADE_INVALID_ARGUMENT, "field weight");
  refused(Options().set("loss", "l7"), none, ALIDADE_NOT_FOUND, "cauchy");
  refused(Options().set("leaf", -1), none, ALIDADE_INVALID_ARGUMENT, "leaf is '-1'");
  refused({}, truth.matrix().transpose(), ALIDADE_INVALID_ARGUMENT, "by rows");
  refused({}, Eigen::Vector4d(2, 1, 1, 1).asDiagonal(), ALIDADE_INVALID_ARGUMENT, "rotation");
  refused({}, none * NAN, ALIDADE_INVALID_ARGUMENT, "not finite");
  Registration fresh(context);
  check_failure([&] { std::ignore = fresh.align(Points(fields_of(room)).view); },
                ALIDADE_INVALID_ARGUMENT, {"no target"});
  check_failure([&] { fresh.read_inliers({}); }, ALIDADE_INVALID_ARGUMENT, {"no source"});
}

TEST_CASE_METHOD(Registering, "Two real scans meet within 5 cm and half a degree",
                 "[clouds][registration]") {
  if (skipped(!std::filesystem::exists(scenes::ScanPair::folder()), "no public data")) return;
  const scenes::ScanPair scans;
  truth = scans.target_from_source;
  for (const char* method : {"generalised", "point-to-plane"}) {
    Registration registration(context, Options().set("method", method));
    registration.set_target(scans.target.view());
    check_aligned(registration.align(scans.source.view()), 0.05, 0.5);
    const ByRows across = (truth * Eigen::AngleAxisd(1.2, Eigen::Vector3d::UnitZ())).matrix();
    CHECK(registration.align(scans.source.view(), across.data()).ending != ALIDADE_ALIGNED);
  }
}

}  // namespace
}  // namespace alidade::test
