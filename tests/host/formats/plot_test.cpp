#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;
using Pixels = std::vector<std::array<double, 2>>;

/// The places of the paths of one colour in a map: 0 is before, and 1 after.
Pixels drawn(const std::string& svg, int map, const std::string& colour) {
  std::size_t start = svg.find("<svg x=");
  if (map == 1) start = svg.find("<svg x=", start + 1);
  const std::string part = svg.substr(start, svg.find("</svg>", start) - start);
  Pixels pixels;
  for (std::size_t at = 0; (at = part.find("stroke='" + colour, at)) != std::string::npos;) {
    at = part.find(" d='", at) + 4;
    std::istringstream data(part.substr(at, part.find('\'', at) - at));
    for (char command = 0; data >> command;) {
      double x = 0;
      data >> x;
      if (command != 'h') data >> pixels.emplace_back(std::array{x, 0.0})[1];
    }
  }
  return pixels;
}

double width_of(const Pixels& pixels) {
  const auto [left, right] = std::ranges::minmax(pixels);
  return right[0] - left[0];
}

struct Plot : TemporaryFolder {
  std::string plot(const Solved& solved, const std::vector<double>& costs) {
    solved.problem.plot(solved.graph, costs, path("plot.svg"));
    const std::string svg = read("plot.svg");
    CHECK(svg.ends_with("</svg>\n"));
    for (const char* word : {"nan", "inf"}) CHECK(svg.find(word) == std::string::npos);
    return svg;
  }
  static Solved unsolved(const std::string& file) {
    return Solved(file, {}, Options().set("max_iterations", 0));
  }
};

const std::string kBlue = "#1f5fa8", kOrange = "#e07b00", kGrey = "#777";

TEST_CASE_METHOD(Plot,
                 "A plot shows the trajectory before and after, and its file's name as text") {
  const Solved solved(write("<a> & \"b\"\x01\xff é.g2o",
                            "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 4 0 0\nVERTEX_SE2 2 8 0 0\n"
                            "EDGE_SE2 0 1 4 0 0 1 0 0 1 0 1\nEDGE_SE2 1 2 0 2 0 1 0 0 1 0 1\n"
                            "EDGE_SE2 0 2 4 2 0 1 0 0 1 0 1\n"));
  const std::string svg = plot(solved, {20, 0.125, 0});
  CHECK_THAT(svg, Contains(">&lt;a&gt; &amp; \"b\"\\x01\\xff é.g2o<") &&
                      Contains("Before: cost 20<") && Contains("After: cost 0<"));
  const Pixels before = drawn(svg, 0, kBlue);
  const Pixels after = drawn(svg, 1, kBlue);
  REQUIRE(before.size() == 3);
  REQUIRE(after.size() == 3);
  CHECK(before[2][1] == before[0][1]);
  CHECK(after[2][0] == after[1][0]);
  CHECK(after[1][1] - after[2][1] == Approx((after[1][0] - after[0][0]) / 2).margin(0.2));
  CHECK(drawn(svg, 1, kOrange) == Pixels{after[0], after[2]});
  check_failure([&] { plot(solved, {NAN}); }, ALIDADE_INVALID_ARGUMENT, {"costs"});
}

TEST_CASE_METHOD(Plot, "A few far points do not shrink a plot's scene") {
  scenes::Scene scene = small_scene();
  const double width = width_of(drawn(plot(unsolved(write("near", scene)), {}), 1, kBlue));
  CHECK(width > 300);
  for (int i = 0; i < 30; ++i) scene.points[i] *= 1e9;
  const std::string svg = plot(unsolved(write("far", scene)), {});
  CHECK(width_of(drawn(svg, 1, kBlue)) == Approx(width).epsilon(0.05));
  CHECK(drawn(svg, 1, kGrey).size() == 1190);
  CHECK_THAT(svg, Contains("10 outside"));
}

TEST_CASE_METHOD(Plot, "A plot of a huge problem, or of an empty one, is a small file") {
  constexpr int kPoses = 60000;
  std::string text = "FIX 0\n";
  for (int i = 0; i < kPoses; ++i) {
    text += fmt::format("VERTEX_SE2 {} {} {} 0\nVERTEX_XY {} {} 7\n", i, i % 300, i / 300,
                        i + kPoses, i % 251);
    if (i >= 9) {
      text +=
          fmt::format("EDGE_SE2 {0} {1} 1 0 0 1 0 0 1 0 1\nEDGE_SE2 {0} {2} 1 0 0 1 0 0 1 0 1\n", i,
                      i - 1, i - 9);
    }
  }
  Problem problem(write("huge.g2o", text));
  Context context = make_context();
  problem.plot(problem.make_graph(context), std::vector<double>(1000000, 1), path("huge.svg"));
  CHECK(read("huge.svg").size() < 1200000);
  CHECK(drawn(read("huge.svg"), 1, kBlue).size() > 10000);
  CHECK(plot(unsolved(write("empty.txt", "0 0 0\n")), {0}).size() < 10000);
}

}  // namespace
}  // namespace alidade::test
