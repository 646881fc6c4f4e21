#include <numbers>

#include "plugins/bal/reprojection.hpp"
#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

TEMPLATE_TEST_CASE("The BAL camera's analytic Jacobians equal its automatic ones", "", float,
                   double) {
  scenes::Random random(1);
  const bal::Reprojection factor{{30, -40}};
  for (const double angle : {0.0, 1e-8, 0.5, std::numbers::pi, 5.0}) {
    CAPTURE(angle);
    const double inputs[12] = {0.6 * angle,
                               0,
                               -0.8 * angle,
                               1,
                               -2,
                               -9,
                               700,
                               0.1,
                               -0.02,
                               random.normal(),
                               random.normal(),
                               random.normal()};
    double residual[2];
    TestType by_camera[2][9];
    TestType by_point[2][3];
    REQUIRE(factor.linearize(inputs, inputs + 9, residual, by_camera[0], by_point[0]));

    using T = Dual<double, 12>;
    T duals[12];
    for (int k = 0; k < 12; ++k) duals[k] = T::input(inputs[k], k);
    T expected[2];
    REQUIRE(factor(duals, duals + 9, expected));
    const double margin = 1e4 * std::numeric_limits<TestType>::epsilon();
    for (int row = 0; row < 2; ++row) {
      CHECK(residual[row] == Approx(expected[row].value()).epsilon(1e-13));
      for (int k = 0; k < 12; ++k) {
        CHECK((k < 9 ? by_camera[row][k] : by_point[row][k - 9]) ==
              Approx(expected[row].derivative(k)).epsilon(0).margin(margin));
      }
    }
  }
}

}  // namespace
}  // namespace alidade::test
