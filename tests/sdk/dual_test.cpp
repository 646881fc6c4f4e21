#include <numbers>

#include <alidade/eigen.hpp>
#include <alidade/rotation.hpp>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using Two = Dual<double, 2>;

/// Checks a function of two numbers on duals against its values and their central differences.
template <class Function>
void check_derivatives(const char* text, const Function& function) {
  CAPTURE(text);
  constexpr double kStep = 1e-6;
  for (const auto& [x, y] : {std::pair{0.3, 0.8}, {0.7, 0.2}}) {
    const Two result = function(Two::input(x, 0), Two::input(y, 1));
    const auto near = [](double value) { return Approx(value).epsilon(1e-7).margin(1e-9); };
    CHECK(result.value() == Approx(function(x, y)).epsilon(1e-15));
    CHECK(result.derivative(0) ==
          near((function(x + kStep, y) - function(x - kStep, y)) / (2 * kStep)));
    CHECK(result.derivative(1) ==
          near((function(x, y + kStep) - function(x, y - kStep)) / (2 * kStep)));
  }
}

#define CHECK_DERIVATIVES(expression) \
  check_derivatives(#expression, []<class T>(const T& x, const T& y) -> T { return (expression); })

TEST_CASE("Every function on duals agrees with central differences") {
  CHECK_DERIVATIVES(-x * y + (+x) / y - 3 / x + y / 2 - (1 - x) * 2.5);
  check_derivatives("assignments", [](auto x, auto y) { return (((x += y) *= y) -= 2) /= y; });
  CHECK_DERIVATIVES(sqrt(x) * cbrt(y) + hypot(x, y));
  CHECK_DERIVATIVES(pow(x, y) + pow(x - 2, 3) + pow(2.0, y));
  CHECK_DERIVATIVES(exp(x) * log(y) + expm1(y) * log1p(x));
  CHECK_DERIVATIVES(log2(x) * log10(y) + erf(x));
  CHECK_DERIVATIVES(sin(x) * cos(y) + tan(x * y));
  CHECK_DERIVATIVES(asin(x) * acos(y) + atan(x) + atan2(x, -y));
  CHECK_DERIVATIVES(sinh(x) * cosh(y) + tanh(x - y));
  CHECK_DERIVATIVES(abs(x - y) + 2 * fmin(x, y) + 5 * fmax(x, y));
  CHECK_DERIVATIVES(x * floor(3 * y) + y * ceil(3 * x) + x * round(3 * y));
  CHECK_DERIVATIVES(x < y && x <= 0.5 && y > 0 && 1 >= y && x != y && isfinite(x) ? x * x : y);
  CHECK_DERIVATIVES((Eigen::Quaternion<T>(x, y, T(1), x * y).normalized() *
                     Eigen::Vector3d(1, 2, 3).cast<T>() * 2.0)
                        .x());
}

TEST_CASE("Powers of zero have their limits for derivatives") {
  const Two zero = Two::input(0, 0);
  CHECK(pow(zero, 2).derivative(0) == 0);
  CHECK(pow(zero, 1).derivative(0) == 1);
  CHECK(pow(zero, 0).derivative(0) == 0);
  CHECK(pow(zero, Two::input(2, 1)).derivative(1) == 0);
}

TEST_CASE("Duals with more than 64 inputs keep each derivative apart") {
  using Wide = Dual<float, 70>;
  const Wide product = Wide::input(2, 1) * Wide::input(3, 65);
  CHECK(product.derivative(1) == 3);
  CHECK(product.derivative(65) == 2);
  CHECK(product.derivative(2) == 0);
}

TEST_CASE("An angle-axis rotation and its derivatives are right at every angle") {
  scenes::Random random(1);
  const Eigen::Vector3d point(1, -2, 3);
  const auto reference = [&](const Eigen::Vector3d& w) -> Eigen::Vector3d {
    return Eigen::AngleAxisd(w.norm(), w.normalized()).matrix() * point;
  };
  for (const double angle :
       {0.0, 1e-200, 1e-9, 1e-4, 1.0, std::numbers::pi, 3.3166, 3.3167, 7.0, 100.0}) {
    CAPTURE(angle);
    const Eigen::Vector3d w =
        angle * Eigen::Vector3d{random.normal(), random.normal(), random.normal()}.normalized();
    using Three = Dual<double, 3>;
    const Three axis[3] = {Three::input(w[0], 0), Three::input(w[1], 1), Three::input(w[2], 2)};
    Three rotated[3] = {point[0], point[1], point[2]};
    angle_axis_rotate_point(axis, rotated, rotated);
    for (int i = 0; i < 3; ++i) {
      CHECK(rotated[i].value() == Approx(reference(w)[i]).epsilon(0).margin(4e-15 * (1 + angle)));
      for (int k = 0; k < 3; ++k) {
        const Eigen::Vector3d step = 1e-5 * Eigen::Vector3d::Unit(k);
        CHECK(
            rotated[i].derivative(k) ==
            Approx((reference(w + step) - reference(w - step))[i] / 2e-5).epsilon(0).margin(1e-8));
      }
    }
  }
}

}  // namespace
}  // namespace alidade::test
