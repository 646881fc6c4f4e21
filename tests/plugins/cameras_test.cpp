#include <span>

#include "tests/support/poses.hpp"

namespace alidade::test {
namespace {

using Eigen::Vector3d;

struct Projection {
  const char* model;
  int focal_lengths, coefficients;
  double pixel[2];
};

// From COLMAP 4.2.1's Camera::ImgFromCam, for kSeen and the parameters of parameters_of().
constexpr Projection kColmap[] = {
    {"simple_pinhole", 1, 0, {584.705882352941, 63.529411764706}},
    {"pinhole", 2, 0, {584.705882352941, 56.470588235294}},
    {"simple_radial", 1, 1, {596.493995522084, 55.670669651944}},
    {"simple_radial_fisheye", 1, 1, {564.074055582504, 77.283962944997}},
    {"radial", 1, 2, {594.324745379288, 57.116836413808}},
    {"radial_fisheye", 1, 2, {562.858646564980, 78.094235623347}},
    {"opencv", 2, 4, {581.759001434652, 58.303239974166}},
    {"opencv_fisheye", 2, 4, {562.907483789125, 71.584144572873}},
    {"full_opencv", 2, 8, {580.779045627742, 58.982676000290}},
    {"fov", 2, 1, {584.540848622014, 56.585011622071}},
    {"thin_prism_fisheye", 2, 8, {551.242022151567, 79.672197974914}},
    {"rad_tan_thin_prism_fisheye", 2, 12, {557.601700515282, 77.291199108642}},
    {"simple_division", 1, 1, {597.677643453359, 54.881571031094}},
    {"division", 2, 1, {597.677643453359, 47.476833872338}},
    {"simple_fisheye", 1, 0, {555.746989939833, 82.835340040111}},
    {"fisheye", 2, 0, {555.746989939833, 76.548753641716}},
    {"eucm", 2, 2, {585.002423663315, 56.264986260101}},
    {"equirectangular", 0, 0, {184.797574249731, 96.901315492222}},
};
constexpr double kSeen[3] = {0.9, -0.6, 1.7};

Values parameters_of(const Projection& camera) {
  Values focal_lengths{500, 520};
  Values coefficients{0.11,   -0.05, 0.013, -0.021, 0.03,  0.017,
                      -0.012, 0.009, 0.007, -0.004, 0.006, 0.002};
  focal_lengths.resize(camera.focal_lengths);
  coefficients.resize(camera.coefficients);
  return joined(joined(focal_lengths, {320, 240}), coefficients);
}

void check_projection(Context& context, const std::string& model, const Values& parameters,
                      const Values& pose, const Vector3d& seen, const double (&pixel)[2]) {
  check_factor(context, "colmap." + model, {pose, values_of(transform_of(pose) * seen), parameters},
               {{"pixel", {100, 50}}}, {pixel[0] - 100, pixel[1] - 50});
}

TEST_CASE("Every COLMAP model projects as COLMAP does, with right Jacobians") {
  Context context = make_context();
  scenes::Random random(1);
  for (const Projection& camera : kColmap) {
    for (const double angle : {0.0, 1.0, std::numbers::pi}) {
      check_projection(context, camera.model, parameters_of(camera), random_pose(random, angle),
                       Vector3d(kSeen), camera.pixel);
    }
  }
}

TEST_CASE("A point on the axis lands on the principal point, with right Jacobians") {
  Context context = make_context();
  for (const Projection& camera : kColmap) {
    const double scale = camera.focal_lengths == 0 ? 0.5 : 1;  // a panorama gives its size instead
    check_projection(context, camera.model, parameters_of(camera), {0, 0, 0, 0, 0, 0, 1}, {0, 0, 2},
                     {320 * scale, 240 * scale});
  }
}

TEST_CASE("COLMAP 3.8's models give a point behind the camera the pixel of its opposite") {
  Context context = make_context();
  scenes::Random random(2);
  for (const Projection& camera : std::span(kColmap, 11)) {
    check_projection(context, camera.model, parameters_of(camera), random_pose(random, 1),
                     -Vector3d(kSeen), camera.pixel);
  }
}

TEST_CASE("The field-of-view model follows COLMAP at small angles and radii") {
  Context context = make_context();
  const Values pose{0, 0, 0, 0, 0, 0, 1};
  check_projection(context, "fov", {500, 520, 320, 240, 0.005}, pose, Vector3d(kSeen),
                   {584.706223921229, 56.470351414614});
  check_projection(context, "fov", {500, 520, 320, 240, 0.9}, pose, {0.01, -0.006, 1.7},
                   {323.157176425943, 238.029921910212});
}

TEST_CASE("A panorama's residual goes the short way across its seam") {
  Context context = make_context();
  const double azimuth = std::numbers::pi - scenes::kTurn * 2 / 1000;  // column 998
  check_factor(context, "colmap.equirectangular",
               {{0, 0, 0, 0, 0, 0, 1}, {std::sin(azimuth), 0, std::cos(azimuth)}, {1000, 500}},
               {{"pixel", {3, 250}}}, {-5, 0});
}

TEST_CASE("Calibrated pinhole and stereo cameras have their residuals and right Jacobians") {
  Context context = make_context();
  scenes::Random random(3);
  const auto [x, y, z] = kSeen;
  for (const double angle : kAngles) {
    for (const std::string model : {"pinhole", "stereo"}) {
      CAPTURE(angle);
      Values intrinsics{500, 520, 320, 240, 0.2};
      Values pixel{100, 50, 80};
      Values expected{500 * x / z + 320 - 100, 520 * y / z + 240 - 50,
                      500 * (x - 0.2) / z + 320 - 80};
      if (model == "pinhole") {
        for (Values* list : {&intrinsics, &pixel, &expected}) list->pop_back();
      }
      const Values pose = random_pose(random, angle);
      const Values point = values_of(transform_of(pose) * Vector3d(kSeen));
      check_factor(context, model + ".reprojection", {pose, point},
                   {{"pixel", pixel}, {"intrinsics", intrinsics}}, expected);
      check_factor(context, model + ".tracking", {pose},
                   {{"pixel", pixel}, {"point", point}, {"intrinsics", intrinsics}}, expected);
      const Values offset = random_pose(random, angle);
      check_factor(context, model + ".mounted",
                   {pose, values_of(transform_of(pose) * transform_of(offset) * Vector3d(kSeen))},
                   {{"pixel", pixel}, {"intrinsics", intrinsics}, {"offset", offset}}, expected);
    }
  }
}

TEST_CASE("Intrinsics have no default") {
  Context context = make_context();
  check_failure(
      [&] {
        single_factor(context, "pinhole.reprojection", {{0, 0, 0, 0, 0, 0, 1}, {0, 0, 1}},
                      {{"pixel", {0, 0}}});
      },
      ALIDADE_INVALID_ARGUMENT, {"intrinsics"});
}

}  // namespace
}  // namespace alidade::test
