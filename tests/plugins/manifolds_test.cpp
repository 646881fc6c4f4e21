#include <cstring>

#include <alidade/poses.hpp>

#include "tests/support/poses.hpp"

namespace alidade::test {
namespace {

#define MANIFOLDS \
  Rotation2, Pose2, Rotation3, Pose3, Similarity3, UnitVector<2>, UnitVector<3>, UnitVector<4>

/// One variable on the device under test.
class Variable {
 public:
  Variable(Context& context, const char* type, const Values& value) : graph(context) {
    const std::int64_t size = std::ssize(value);
    graph.add_variables(matrix(value, size), type);
    // A slot of vectors takes any type.
    graph.add_factors("vector.prior", {0}, matrix(std::vector<std::int32_t>{0}, 1),
                      {{"measurement", matrix(Values(size), size)}}, static_cast<int>(size));
  }

  Values move(const Values& step) {
    Model(graph).apply_step(matrix(step, 1));
    return graph.values(0);
  }

  Graph graph;
};

/// Against differences of the cost.
void check_gradient(Graph& graph) {
  Model model(graph);
  Values gradient(model.linearize().columns);
  model.gradient(matrix(gradient, 1));
  model.back_up();
  const auto cost_at = [&](std::size_t k, double length) {
    Values step(gradient.size());
    step[k] = length;
    model.restore();
    model.apply_step(matrix(step, 1));
    return graph.cost();
  };
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    CHECK(gradient[k] ==
          Approx((cost_at(k, 1e-5) - cost_at(k, -1e-5)) / 2e-5).epsilon(1e-7).margin(1e-7));
  }
}

bool same_bits(const Values& a, const Values& b, int first, int end) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): zeros' signs count.
  return std::memcmp(&a[first], &b[first], (end - first) * sizeof(double)) == 0;
}

template <class Type>
Values random_step(scenes::Random& random, double length) {
  const Values direction = random_values(random, Type::kTangentSize);
  return values_of(length *
                   Eigen::VectorXd::Map(direction.data(), Type::kTangentSize).normalized());
}

template <class Type>
Values plus(const Values& value, const Values& step) {
  Values moved(Type::kSize);
  Type::plus(value.data(), step.data(), moved.data());
  return moved;
}

template <class Type>
Values minus(const Values& value, const Values& origin) {
  Values step(Type::kTangentSize);
  Type::minus(value.data(), origin.data(), step.data());
  return step;
}

template <class Type>
Values random_value(scenes::Random& random, double distance) {
  return plus<Type>({Type::kIdentity, Type::kIdentity + Type::kSize},
                    random_step<Type>(random, distance));
}

TEMPLATE_TEST_CASE("Minus undoes plus, and plus undoes minus", "", MANIFOLDS) {
  Context context = make_context();
  scenes::Random random(1);
  for (const double distance : kAngles) {
    for (const double length : {0.0, 1e-9, 0.0099, 0.0101, 0.0201, 1.0, 3.1}) {
      CAPTURE(distance, length);
      const Values value = random_value<TestType>(random, distance);
      const Values step = random_step<TestType>(random, length);
      const Values moved = Variable(context, TestType::name, value).move(step);
      check_near(minus<TestType>(moved, value), step, 1e-13);

      const Values other = random_value<TestType>(random, length);
      const Values reached = plus<TestType>(value, minus<TestType>(other, value));
      check_near(minus<TestType>(reached, other), Values(step.size()), 1e-13);
    }
  }
}

TEMPLATE_TEST_CASE("A step of zero keeps a value's bits, and many steps keep it on its manifold",
                   "", MANIFOLDS) {
  Context context = make_context();
  scenes::Random random(2);
  Values start(TestType::kIdentity, TestType::kIdentity + TestType::kSize);
  std::ranges::replace(start, 0.0, -0.0);
  Variable variable(context, TestType::name, start);
  const Values zero(TestType::kTangentSize);
  Values value = start;
  int changed = 0;
  for (int k = 0; k < 1000; ++k) {
    changed += same_bits(variable.move(zero), value, 0, TestType::kSize) ? 0 : 1;
    value = variable.move(random_step<TestType>(random, 0.3));
  }
  CHECK(changed == 0);
  // Entering a graph changes any value that is off by more than rounding.
  CHECK(Variable(context, TestType::name, value).graph.values(0) == value);
}

TEMPLATE_TEST_CASE("The Jacobians of plus and minus agree with differences", "", MANIFOLDS) {
  Context context = make_context();
  scenes::Random random(3);
  constexpr int kSize = TestType::kSize;
  for (const double distance : kAngles) {
    CAPTURE(distance);
    Variable variable(context, TestType::name, random_value<TestType>(random, distance));
    Graph& graph = variable.graph;
    CHECK(graph.check_derivatives(0).error < 1e-6);
    graph.remove_factors(0);

    // A prior left by marginalising is linear in minus.
    const std::vector<std::int32_t> first{0, 0};
    const Values measurement = random_values(random, kSize);
    const auto other = graph.add_variables(matrix(Values(kSize), kSize));
    graph.add_factors("vector.prior", {other}, matrix(first.data(), 1, 1),
                      {{"measurement", matrix(measurement, kSize)}}, kSize);
    graph.add_factors("vector.difference", {0, other}, matrix(first, 2),
                      {{"measurement", matrix(measurement, kSize)}}, kSize);
    REQUIRE(graph.marginalise({{other, {0}}}) >= 0);
    const Values origin = graph.values(0);
    for (const double length : {0.0, 0.005, 2.0}) {
      graph.write_variables(
          0, matrix(plus<TestType>(origin, random_step<TestType>(random, length)), kSize));
      check_gradient(graph);
    }
  }
}

TEST_CASE("A pose's step shifts it in its parent's axes and turns it in its own") {
  Context context = make_context();
  scenes::Random random(4);
  for (const double angle : kAngles) {
    const Values pose = joined(random_pose(random, angle), {2});
    const Values step = random_values(random, 7);
    const Values expected =
        joined(joined(values_of(point_of(pose) + point_of(step)),
                      values_of((rotation_of(pose, 3) * turn_by(point_of(step, 3))).coeffs())),
               {2 * std::exp(step[6])});
    const auto check = [&](const char* type, int first, int end) {
      const auto part = [&](const Values& all, int stop) {
        return Values(all.begin() + first, all.begin() + stop);
      };
      check_near(Variable(context, type, part(pose, end)).move(part(step, end - 1)),
                 part(expected, end), 1e-14);
    };
    check("sim3", 0, 8);
    check("se3", 0, 7);
    check("so3", 3, 7);
  }
  check_near(Variable(context, "se2", {1, 2, 3}).move({10, 20, 1}), {11, 22, 4 - scenes::kTurn},
             1e-15);
  check_near(Variable(context, "unit2", {0, 1}).move({0.5}), {-std::sin(0.5), std::cos(0.5)},
             1e-15);
  CHECK(Variable(context, "unit3", {0, 0, 1}).move({0.3, 0.4})[2] == Approx(std::cos(0.5)));
}

TEST_CASE("The parts of a pose that a step leaves alone keep their bits") {
  Context context = make_context();
  scenes::Random random(5);
  const Values pose = joined({-0.0, 0.1, 5400000.1}, random_rotation(random, 2));
  CHECK(same_bits(Variable(context, "se3", pose).move({0, 0, 0, 1, 2, 3}), pose, 0, 3));
  CHECK(same_bits(Variable(context, "se3", pose).move({1, 2, 3, 0, 0, 0}), pose, 3, 7));
  CHECK(Variable(context, "se2", {0, 0, 7.5}).move({1, 2, 0}) == Values{1, 2, 7.5});
}

TEST_CASE("Values are brought onto their manifold when they enter a graph") {
  Context context = make_context();
  check_near(Variable(context, "se3", {1, 2, 3, 0, 3, 0, 4}).graph.values(0),
             {1, 2, 3, 0, 0.6, 0, 0.8}, 1e-15);
  check_near(Variable(context, "unit3", {0, -3, 4}).graph.values(0), {0, -0.6, 0.8}, 1e-15);
  CHECK_THROWS_AS(Variable(context, "so3", {0, 0, 0, 0}).graph.solve(), Error);
  CHECK_THROWS_AS(Variable(context, "sim3", {0, 0, 0, 0, 0, 0, 1, -1}).graph.solve(), Error);
}

TEST_CASE("The opposite direction is half a turn away") {
  const Values step = minus<UnitVector<3>>({0, 0, -1}, {0, 0, 1});
  check_near(plus<UnitVector<3>>({0, 0, 1}, step), {0, 0, -1}, 1e-15);
}

}  // namespace
}  // namespace alidade::test
