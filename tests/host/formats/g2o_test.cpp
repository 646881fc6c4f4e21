#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "tests/scenes/data.hpp"
#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

constexpr double kPi = std::numbers::pi;
const std::string kUnit3 = " 1 0 0 1 0 1\n";
const std::string kUnit6 = " 1 0 0 0 0 0 1 0 0 0 0 1 0 0 0 1 0 0 1 0 1\n";

struct G2o {
  /// Also fills `out`.
  Solved solve(const std::string& text, const Options& options = {}) {
    Solved solved(folder.write("in.g2o", text), options);
    solved.problem.write(folder.path("out.g2o"));
    out = folder.read("out.g2o");
    return solved;
  }
  double cost(const std::string& text) { return cost_of(folder.write("in.g2o", text)); }
  void check(const std::string& start, const std::vector<double>& expected) const {
    CAPTURE(out);
    check_near(numbers_after(out, start), expected, 1e-6);
  }

  TemporaryFolder folder;
  std::string out;
};

TEST_CASE_METHOD(G2o, "A g2o file may have FIX, 64-bit ids, edges first and repeated edges") {
  const std::string edges = "EDGE_SE2 7 0 1.0 0 0" + kUnit3 + "EDGE_SE2 7 0 3.0 0 0" + kUnit3 +
                            "EDGE_SE2 0 6989586621679009792 0 1 0" + kUnit3 +
                            "EDGE_SE2 6989586621679009792 6989586621679009793 0 1 0" + kUnit3;
  const Solved solved = solve(edges +
                              "VERTEX_SE2 6989586621679009793 0 1 0\n"
                              "VERTEX_SE2 6989586621679009792 0 0 0\n"
                              "FIX 7\nVERTEX_SE2 0 0 0 0.5\nVERTEX_SE2 7 10.00 20.0 0e0\n");
  CHECK(solved.summary.final_cost == Approx(1));
  CHECK(solved.problem.info().anchor_count == 0);
  CHECK_THAT(out, Catch::StartsWith(edges + "VERTEX_SE2 6989586621679009793 ") &&
                      Catch::Contains("\nFIX 7\nVERTEX_SE2 0 ") &&
                      Catch::EndsWith("\nVERTEX_SE2 7 10.00 20.0 0e0\n"));
  check("VERTEX_SE2 0", {12, 20, 0});
  check("VERTEX_SE2 6989586621679009792", {12, 21, 0});
  check("VERTEX_SE2 6989586621679009793", {12, 22, 0});
}

TEST_CASE_METHOD(G2o, "The information of EDGE_SE3:QUAT is over x, y, z, qx, qy, qz, by rows") {
  const double error[6] = {1, -2, 3, 0.1, 0.2, -0.4};
  std::string text = fmt::format(
      "VERTEX_SE3:QUAT 0 0 0 0 0 0 0 1\nVERTEX_SE3:QUAT 1 {} {}\nEDGE_SE3:QUAT 0 1 0 0 0 0 0 0 1",
      fmt::join(error, " "), std::sqrt(1 - 0.21));
  double chi2 = 0;
  for (int row = 0; row < 6; ++row) {
    for (int column = row; column < 6; ++column) {
      const double entry = row == column ? 100 + 7 * row : 1 + row + 0.3 * column * column;
      text += fmt::format(" {}", entry);
      chi2 += (row == column ? 1 : 2) * entry * error[row] * error[column];
    }
  }
  CHECK(cost(text + "\n") == Approx(chi2 / 2).epsilon(1e-12));
}

TEST_CASE_METHOD(G2o, "Each unconnected part of a g2o file is anchored, unless the file holds it") {
  const std::string text =
      "VERTEX_SE2 2 5 5 0\nVERTEX_SE2 1 1 2 0\nEDGE_SE2 2 1 1 0 0" + kUnit3 +
      "VERTEX_SE3:QUAT 10 7 8 9 0 0 0 2.0\nVERTEX_SE3:QUAT 11 0 0 0 0 0 0 1\n"
      "EDGE_SE3:QUAT 10 11 1 1 1 0 0 0 1" +
      kUnit6 + "VERTEX_SE2 20 0 0 0\nVERTEX_SE2 21 0 0 0\nEDGE_SE2 20 21 1 0 0" + kUnit3 +
      "EDGE_PRIOR_SE2 21 30 40 0" + kUnit3 + "VERTEX_SE3:QUAT 30 1 1 1 0.5 0.5 0.5 0.51\n";
  CHECK(solve(text).problem.info().anchor_count == 2);
  // A quaternion that only the graph's normalising has changed is as it was.
  CHECK_THAT(out, Catch::Contains("VERTEX_SE2 1 1 2 0\n") && !Catch::Contains("FIX") &&
                      Catch::Contains("10 7 8 9 0 0 0 2.0\n") &&
                      Catch::Contains("30 1 1 1 0.5 0.5 0.5 0.51\n"));
  check("VERTEX_SE2 2", {0, 2, 0});
  check("VERTEX_SE3:QUAT 11", {8, 9, 10, 0, 0, 0, 1});
  check("VERTEX_SE2 20", {29, 40, 0});
  CHECK(solve(text, Options().set("anchor", 0)).problem.info().anchor_count == 0);
}

TEST_CASE_METHOD(G2o, "Vertices without a line start from a spanning tree, and are written") {
  const double half = std::sqrt(0.5);
  const std::string edges =
      fmt::format("EDGE_SE2 5 6 1 0 {}", kPi / 2) + kUnit3 + "EDGE_SE2 4 6 0 2 0" + kUnit3 +
      "EDGE_SE2_XY 5 9 1 1 1 0 1\n"
      "EDGE_SE3_TRACKXYZ 11 20 3 1 0 0" +
      kUnit3 + "EDGE_SE3_TRACKXYZ 11 21 4 1 0 0" + kUnit3 +
      fmt::format(
          "PARAMS_SE3OFFSET 3 0 0 1 0 0 {0} {0}\nPARAMS_SE3OFFSET 4 0 0 0 0 0 0 1\n"
          "EDGE_SE3:QUAT 10 11 1 0 0 0 0 {0} {0}",
          half) +
      kUnit6 + "EDGE_SE3_PRIOR 10 4 100 0 0 0 0 0 1" + kUnit6;
  Problem problem(folder.write("in.g2o", "# made up\n" + edges));
  CHECK(problem.info().guessed_count == 8);
  problem.write(folder.path("out.g2o"));
  out = folder.read("out.g2o");
  CHECK_THAT(out, Catch::StartsWith("# made up\nVERTEX_SE2 4 0 0 0\n") && Catch::EndsWith(edges));
  check("VERTEX_SE2 6", {0, 2, 0});
  check("VERTEX_SE2 5", {0, 3, -kPi / 2});
  check("VERTEX_XY 9", {1, 2});
  check("VERTEX_SE3:QUAT 11", {101, 0, 0, 0, 0, half, half});
  check("VERTEX_TRACKXYZ 20", {100, 0, 1});
  check("VERTEX_TRACKXYZ 21", {101, 1, 0});
  CHECK(cost(out) < 1e-25);
}

TEST_CASE_METHOD(G2o, "Vertices without a line follow the odometry, and not a false loop closure") {
  std::string text = "EDGE_SE2 0 30 -7 5 1" + kUnit3;
  for (const char* ids : {"0 10", "10 100", "20 30", "10 20", "30 100"}) {
    text += fmt::format("EDGE_SE2 {} 1 0 0{}", ids, kUnit3);
  }
  Problem(folder.write("in.g2o", text)).write(folder.path("out.g2o"));
  out = folder.read("out.g2o");
  check("VERTEX_SE2 30", {3, 0, 0});
  check("VERTEX_SE2 100", {4, 0, 0});
}

TEST_CASE_METHOD(G2o, "A landmark without a line starts where its bearings meet, or along one") {
  std::string text = "EDGE_SE2 0 1 1 0 0" + kUnit3;
  const auto seen = [&](int pose, int landmark, double angle) {
    text += fmt::format("EDGE_BEARING_SE2_XY {} {} {} 1\n", pose, landmark, angle);
  };
  seen(0, 5, kPi / 4);
  seen(1, 5, kPi / 2);
  seen(0, 6, 2);  // once
  seen(0, 7, 0);  // straight ahead, past the second pose
  seen(1, 7, 0);
  Problem(folder.write("in.g2o", text)).write(folder.path("out.g2o"));
  out = folder.read("out.g2o");
  check("VERTEX_XY 5", {1, 1});
  CHECK(cost(out) < 1e-25);
}

TEST_CASE_METHOD(G2o, "Landmarks may have any of g2o's tags, and keep theirs") {
  solve(
      "VERTEX_SE2 0 1 1 0\nVERTEX_XY 1 0 0\nVERTEX_POINT_XY 2 0 0\n"
      "EDGE_SE2_XY 0 1 1 0 1 0 1\nEDGE_SE2_XY 0 2 0 1 1 0 1\nEDGE_PRIOR_SE2_XY 0 1 1 1 0 1\nFIX 0 "
      "3\n"
      "VERTEX_SE3:QUAT 3 0 0 0 0 0 0 1\nVERTEX_XYZ 4 0 0 0\nPARAMS_SE3OFFSET 0 0 0 0 0 0 0 1\n"
      "EDGE_SE3_TRACKXYZ 3 4 0 1 2 3" +
      kUnit3);
  check("VERTEX_XY 1", {2, 1});
  check("VERTEX_POINT_XY 2", {1, 2});
  check("VERTEX_XYZ 4", {1, 2, 3});
}

TEST_CASE_METHOD(G2o, "A g2o file may have priors on points, and on a pose's position in space") {
  const Solved solved = solve("EDGE_PRIOR_XY 1 1 2 4 0 1\nEDGE_POINTXYZ_PRIOR 2 1 2 3" + kUnit3 +
                              "PARAMS_SE3OFFSET 9 0 0 0 0 0 0 1\nVERTEX_SE3:QUAT 3 0 0 0 0 0 0 "
                              "1\nEDGE_SE3_XYZ_PRIOR 3 9 4 5 6" +
                              kUnit3);
  CHECK(solved.summary.initial_cost == Approx((8 + 14 + 77) / 2.0));
  check("VERTEX_XY 1", {1, 2});
  check("VERTEX_TRACKXYZ 2", {1, 2, 3});
  check("VERTEX_SE3:QUAT 3", {4, 5, 6, 0, 0, 0, 1});
}

const std::string kPair = "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 2.5 0 0\nEDGE_SE2 0 1 1.5 0 0" + kUnit3;

TEST_CASE_METHOD(G2o, "A g2o file reads the same however it was saved, and is written as it was") {
  for (const std::string& text : ways_to_save(kPair)) {
    CAPTURE(text.substr(0, 200));
    const Solved solved(folder.write("graph.TXT", text));
    CHECK(solved.summary.initial_cost == 0.5);
    solved.problem.write(folder.path("out"));
    const double x = solved.graph.values(0)[3];
    CHECK(x == Approx(1.5));
    std::string expected = text;
    CHECK(folder.read("out") == expected.replace(text.find("2.5"), 3, fmt::format("{}", x)));
  }
}

TEST_CASE_METHOD(G2o, "A fault in a g2o file is reported with the file, the line and the cause") {
  const auto refused = [&](const std::string& text, int line, const std::string& cause) {
    const std::string file = folder.write("bad.G2O", text);
    check_failure([&] { const Problem problem(file); }, ALIDADE_BAD_FILE,
                  {fmt::format("{}:{}:", file, line), cause});
  };
  refused(kPair + "\nEDGE_WHEEL 0 1 2\n", 5, "no plugin declares the g2o tag \"EDGE_WHEEL\"");
  refused(kPair + "VERTEX_SE2 1 0 0 0\n", 4, "vertex 1 has a line already");
  refused(kPair + "FIX 0 2\n", 4, "vertex 2 has no line, and no edge names it");
  refused(kPair + "FIX\n", 4, "the line ends where a vertex's id");
  refused(kPair + "FIX 2\nEDGE_SE2 1 2 0 0 0" + kUnit3, 4, "no line to say where");
  refused(kPair + "EDGE_SE2 1 1 0 0 0" + kUnit3, 4, "names vertex 1 twice");
  refused(kPair + "EDGE_SE2_XY 0 1 0 0 1 0 1\n", 4, "vertex 1 is of type se2, but EDGE_SE2_XY");
  refused("EDGE_SE3_TRACKXYZ 0 1 8 0 0 0" + kUnit3, 1, "no PARAMS_SE3OFFSET 8");
  refused("PARAMS_SE3OFFSET 0 1 0 0 0 0 0 1\nEDGE_SE3_PRIOR 1 0 0 0 0 0 0 0 1" + kUnit6, 2,
          "offset 0 is not the identity");
  refused("VERTEX_SE3:QUAT 0 0 0 0 0 0 0 0\n", 1, "the quaternion is zero");
  refused(replaced(kPair, "2.5 0 0", "2.5 0"), 2, "the line ends where a vertex's value");
  refused(replaced(kPair, "2.5 0 0", "2.5 0 0 9"), 2, "\"9\", but VERTEX_SE2 ends before it");
  refused(replaced(kPair, "2.5", "2,5"), 2, "write decimal points");
  refused(replaced(kPair, "1.5", "nan"), 3, "not finite");
  refused(replaced(kPair, " 1\n$", ""), 3, "cut off");
  refused("VERTEX_XY -1 0 0\n", 1, "out of range");
  refused("VERTEX_XY 18446744073709551616 0 0\n", 1, "out of range");
  refused("VERTEX_XY 6.989586621679009793e18 0 0\n", 1, "plain digits");
  refused("# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\n", 2, "can be read are g2o, BAL");
  refused("0.5 0.25 1.5\n", 1, "can be read are g2o, BAL");
  refused("EDGE_WHEEL 0 1 2\n", 1, "no plugin declares");
  refused("# nothing\n", 1, "no vertices or edges");
}

TEST_CASE_METHOD(G2o, "Indefinite information in a g2o file is projected and counted") {
  // Its eigenvalues are 3, -1 and 1, and the error (1, 0, 0) has half its square along the first.
  const std::string text = replaced(kPair, "1 0 0 1 0 1", "1 2 0 1 0 1");
  const Solved solved = solve(text + "EDGE_SE2 0 1 2.5 0 0 1 0 0 0 0 0\n");
  CHECK(solved.summary.initial_cost == Approx(0.75));
  CHECK(solved.problem.info().indefinite_count == 1);
  CHECK_THAT(out, Catch::Contains("1 2 0 1 0 1\n"));
}

TEST_CASE_METHOD(G2o, "A caller can tell a problem's sets, and add to its graph") {
  Problem problem(folder.write("in.g2o", "VERTEX_XY 70 0 0\nEDGE_SE2_XY 1 70 1 1 1 0 1\n" + kPair));
  const auto variables = problem.variable_sets();
  const auto factors = problem.factor_sets();
  REQUIRE(variables.size() == 2);
  REQUIRE(factors.size() == 2);
  CHECK(std::string(variables[1].name) == "VERTEX_XY");
  CHECK(variables[1].ids[0] == 70);
  CHECK(std::string(factors[0].type) == "se2.landmark");
  CHECK(factors[0].sets[1] == 1);
  CHECK(*static_cast<const std::int32_t*>(factors[0].variables->data) == 1);
  CHECK(factors[1].lines[0] == 5);

  Context context = make_context();
  Graph graph = problem.make_graph(context);
  const std::vector<double> place{3.5, 0, 0};
  graph.append_variables(0, matrix(place, 3));
  graph.add_factors("se2.prior", {0}, matrix(Graph::Numbers{1}, 1),
                    {{"measurement", matrix(place, 3)}});
  graph.solve(Solved::tight());
  problem.update(graph);
  problem.write(folder.path("out.g2o"));
  out = folder.read("out.g2o");
  check("VERTEX_SE2 1", {2.5, 0, 0});
  check("VERTEX_XY 70", {3.5, 1});
  check_failure([&] { problem.update(small_scene().make_graph(context)); },
                ALIDADE_INVALID_ARGUMENT, {"not made from this problem"});
}

TEST_CASE_METHOD(G2o, "The public pose graphs have their known costs, as read and as written") {
  // Ceres's costs. Two of the files have no vertices.
  const auto [name, stored] = GENERATE(table<std::string, double>({
      {"intel", 275.867865},
      {"input_INTEL_g2o", 2574860.52},
      {"MIT", 2.20709083e9},
      {"CSAIL", 0},
      {"manhattan", 0},
      {"input_M3500_g2o", 1283333.83},
      {"city10000", 327081344},
      {"tinyGrid3D", 106.532185},
      {"smallGrid3D", 57978.999},
      {"parking-garage", 8360.00909},
      {"sphere2500", 1273905.45},
      {"cubicle", 4832858.47},
  }));
  const std::filesystem::path file = scenes::data_folder() / "g2o" / (name + ".g2o");
  if (skipped(!exists(file), "there is no " + file.string())) return;
  CAPTURE(name);
  const Solved solved(file, {}, Options().set("max_iterations", 1));
  if (stored != 0) CHECK(solved.summary.initial_cost == Approx(stored).epsilon(1e-8));
  if (name == "cubicle") CHECK(solved.problem.info().indefinite_count == 5021);
  solved.problem.write(folder.path("out.g2o"));
  CHECK(cost_of(folder.path("out.g2o")) == Approx(solved.summary.final_cost).epsilon(1e-9));
}

}  // namespace
}  // namespace alidade::test
