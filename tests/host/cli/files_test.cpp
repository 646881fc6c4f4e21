// The command on each kind of file.
#include "tests/support/files.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/colmap_model.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;
using nlohmann::json;

TEST_CASE_METHOD(Shell, "alidade solve reads a third party's vertices and edges with its plugin") {
  const std::string plugin = " --plugin '" + test_plugin("tagged") + "'";
  // The gain has no line. The edge's vectors are given as poses once, and as points once.
  folder.write("wheel.g2o",
               "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 6 0 0\nVERTEX_TRACKXYZ 3 1 1 1\nFIX 0 1\n"
               "EDGE_WHEEL 0 1 2 8 0.25 1\nEDGE_WHEEL 1 3 2 -4 0.25 1\n");
  CHECK(solve("wheel.g2o") == 1);
  CHECK_THAT(err, Contains("wheel.g2o:5: no plugin declares the g2o tag \"EDGE_WHEEL\""));
  REQUIRE(solve("wheel.g2o -o wheel.g2o --json" + plugin) == 0);
  CHECK(json::parse(out)["initial_cost"] == (2 * 2 + 3 * 3) / 2.0);
  check_near(numbers_after(folder.read("wheel.g2o"), "VERTEX_GAIN 2"), {1.5}, 1e-6);
  check_near(numbers_after(folder.read("wheel.g2o"), "VERTEX_TRACKXYZ 3"), {3, 1, 1}, 1e-6);

  // Nothing holds this part, and its gain is no pose to anchor.
  folder.write("free.g2o", "VERTEX_XYZ 0 0 0 0\nVERTEX_XYZ 1 6 0 0\nEDGE_WHEEL 0 1 2 8 0.25 1\n");
  REQUIRE(solve("free.g2o --json" + plugin) == 0);
  CHECK(json::parse(out)["anchors"] == 0);
  // Nor is a pose anchored that shares its part with an edge in the world's axes.
  folder.write("world.g2o",
               "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 1 0 0\nEDGE_SE2 0 1 1 0 0 1 0 0 1 0 1\n"
               "EDGE_WHEEL 0 1 2 0 0.25 1\n");
  REQUIRE(solve("world.g2o --json" + plugin) == 0);
  CHECK(json::parse(out)["anchors"] == 0);

  folder.write("bad.g2o", "EDGE_WHEEL 0 1 2 40000 0.25 1\n");
  CHECK(solve("bad.g2o" + plugin) == 1);
  CHECK_THAT(err, Contains("\"40000\", which is out of range"));
}

TEST_CASE_METHOD(Shell, "alidade solve reports what it made of a g2o file, and takes a loss") {
  folder.write("in.g2o", "EDGE_SE2 0 1 0 0 0 1 0 0 -1 0 1\nEDGE_SE2 0 1 10 0 0 1 0 0 1 0 1\n");
  REQUIRE(run("cat in.g2o | alidade solve /dev/stdin --json") == 0);
  const json result = json::parse(out);
  CHECK(result["format"] == "g2o");
  CHECK(result["indefinite_information"] == 1);
  CHECK(result["guessed_vertices"] == 2);
  CHECK(result["anchors"] == 1);
  CHECK(result["initialiser"].is_string());
  REQUIRE(solve("in.g2o") == 0);
  CHECK_THAT(out, Contains("projected to semidefinite: 1") && Contains("cost     50 -> 25"));

  // Beyond its scale s, Huber's cost of a residual r is s r - s s / 2.
  for (const auto& [loss, cost] : {std::pair("huber:2", 18.0), std::pair("huber", 9.5)}) {
    REQUIRE(solve(std::string("in.g2o --json --loss ") + loss) == 0);
    CHECK(json::parse(out)["initial_cost"] == Approx(cost));
  }
  CHECK(solve("in.g2o --loss hubert") == 1);
  CHECK_THAT(err, Contains("'hubert'") && Contains("cauchy"));
}

TEST_CASE_METHOD(Shell, "alidade solve names the line of a g2o edge that has no cost") {
  folder.write("in.g2o",
               "VERTEX_SE2 40 1 1 0\nVERTEX_XY 50 1 1\n\nEDGE_BEARING_SE2_XY 40 50 0 1\n");
  CHECK(solve("in.g2o") == 1);
  CHECK_THAT(err, Contains("in.g2o:4: the EDGE_BEARING_SE2_XY of VERTEX_SE2 40, VERTEX_XY 50"));
}

TEST_CASE_METHOD(Shell, "alidade solve adjusts a COLMAP folder from inside it, and plots it") {
  ColmapModel::generate().write_text(folder.path("model"));
  REQUIRE(
      run("cd model && alidade solve . -o . --plot plot.svg --refine-principal-point 1 --json") ==
      0);
  const ColmapModel result = ColmapModel::read_text(folder.path("model"));
  CHECK(json::parse(out)["final_cost"] == Approx(result.cost()).epsilon(1e-10));
  CHECK(result.cameras.at(2).parameters[2] != 320);
  CHECK_THAT(folder.read("model/plot.svg"), Contains("<title>model</title>"));
  CHECK(solve("model -o new/ --plot new/plot.svg") == 0);
  CHECK(solve("model --plot model/images.txt") == 2);
}

TEST_CASE_METHOD(Shell, "alidade plugins lists every kind of component with its shape") {
  REQUIRE(run("alidade plugins --plugin '" + test_plugin("tagged") + "' --plugin '" +
              test_plugin("dynamic") + "'") == 0);
  CHECK_THAT(out, Contains("variable tagged.gain on cpu") && Contains("g2o tag    VERTEX_GAIN\n") &&
                      Contains("shared     circumference float64[1]\n    g2o tag    EDGE_WHEEL") &&
                      Contains("residuals  dynamic\n") &&
                      Contains("any number of vector[dynamic]") && Contains("loss huber on cpu") &&
                      Contains("parameters 1\n"));
}

}  // namespace
}  // namespace alidade::test
