#include <cmath>

#include <Eigen/Geometry>
#include <fmt/format.h>

#include "tests/scenes/data.hpp"
#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

const std::string kUnregistered = "0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n";

/// With a camera that is not registered before the scene's own.
std::string as_bundler(const scenes::Scene& scene) {
  std::string text = fmt::format("# Bundle file v0.3\n{} {}\n{}", scene.cameras.size() / 9 + 1,
                                 scene.points.size() / 3, kUnregistered);
  const auto line = [&](const double* three) {
    text += fmt::format("{} {} {}\n", three[0], three[1], three[2]);
  };
  for (std::size_t i = 0; i < scene.cameras.size(); i += 9) {
    const Eigen::Vector3d turn(&scene.cameras[i]);
    const Eigen::Matrix3d rows = Eigen::AngleAxisd(-turn.norm(), turn.normalized()).matrix();
    line(&scene.cameras[i + 6]);
    for (int row = 0; row < 3; ++row) line(rows.col(row).data());
    line(&scene.cameras[i + 3]);
  }
  std::vector<std::vector<std::string>> views(scene.points.size() / 3);
  for (std::int64_t i = 0; i < scene.observation_count(); ++i) {
    views[scene.point_of(i)].push_back(fmt::format("{} {} {} {}", scene.camera_of(i) + 1, i,
                                                   scene.pixels[2 * i], scene.pixels[2 * i + 1]));
  }
  for (std::size_t i = 0; i < views.size(); ++i) {
    line(&scene.points[3 * i]);
    text += fmt::format("{} 7 255\n{} {}\n", i % 256, views[i].size(), fmt::join(views[i], " "));
  }
  return text;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines(1);
  for (const char c : text) c == '\n' ? void(lines.emplace_back()) : lines.back().push_back(c);
  return lines;
}

TEST_CASE("A Bundler file is solved to its BAL twin's cost, and keeps its colours and views") {
  TemporaryFolder folder;
  const std::string text = as_bundler(small_scene());
  const Solved solved(folder.write("bundle.out", text));
  CHECK(std::string(solved.problem.info().format) == "bundler");
  CHECK(solved.summary.initial_cost == Approx(small_scene().cost()).epsilon(1e-10));
  CHECK(solved.summary.final_cost ==
        Approx(Solved(folder.write("twin.out", small_scene())).summary.final_cost).epsilon(1e-6));
  solved.problem.write(folder.path("solved"));
  CHECK(cost_of(folder.path("solved")) == Approx(solved.summary.final_cost).epsilon(1e-10));

  const auto before = lines_of(text);
  const auto after = lines_of(folder.read("solved"));
  REQUIRE(after.size() == before.size());
  const std::size_t first_point = 2 + 5 * 17;
  for (std::size_t i = 0; i < before.size(); ++i) {
    // The header, the unregistered camera, the anchor's pose, colours and views.
    const bool kept = i < first_point ? i < 12 && i != 7 : (i - first_point) % 3 != 0;
    if (i + 1 < before.size() && (after[i] == before[i]) != kept) FAIL_CHECK("line " << i + 1);
  }
}

TEST_CASE("A Bundler or BAL scene in map coordinates is solved as it is near the origin") {
  const Eigen::Vector3d away(5e5, 54e5, 300);
  scenes::Scene far = small_scene();
  for (std::size_t i = 0; i < far.points.size(); i += 3)
    Eigen::Vector3d::Map(&far.points[i]) += away;
  for (std::size_t i = 0; i < far.cameras.size(); i += 9) {
    const Eigen::Vector3d turn(&far.cameras[i]);
    Eigen::Vector3d::Map(&far.cameras[i + 3]) -=
        Eigen::AngleAxisd(turn.norm(), turn.normalized()) * away;
  }
  far.points.insert(far.points.end(), {0.1, 0.2, 0.3});  // which no camera sees

  TemporaryFolder folder;
  const bool bundler = GENERATE(true, false);
  const auto save = [&](const scenes::Scene& scene) {
    return bundler ? folder.write("in", as_bundler(scene)) : folder.write("in", scene);
  };
  const Solved near(save(small_scene()), {}, {});
  CHECK(std::string(near.problem.info().notes).empty());
  const Solved solved(save(far), {}, {});
  CHECK(solved.summary.final_cost == Approx(near.summary.final_cost).epsilon(1e-5));
  CHECK(solved.summary.iterations <= near.summary.iterations + 2);
  solved.problem.write(folder.path("out"));
  CHECK(cost_of(folder.path("out")) == Approx(solved.summary.final_cost).epsilon(1e-6));
  CHECK_THAT(folder.read("out"),
             Catch::Contains(bundler ? "\n0.1 0.2 0.3\n" : "\n0.1\n0.2\n0.3\n"));
  if (!bundler) return;
  // The unregistered camera, and the anchor's pose.
  const auto before = lines_of(folder.read("in"));
  const auto after = lines_of(folder.read("out"));
  for (const int line : {2, 3, 4, 5, 6, 8, 9, 10, 11}) CHECK(after[line] == before[line]);
}

const std::string kSmall = "# Bundle file v0.3\n2 1\n" + kUnregistered +
                           "100 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 -2\n"
                           "1 0.5 0\n9 9 9\n2 1 4 53 21 0 5 7 7\n";

TEST_CASE("A Bundler file reads the same however it was saved, without unregistered cameras") {
  TemporaryFolder folder;
  std::vector<std::string> ways = ways_to_save(kSmall);
  ways.push_back(replaced(kSmall, "#.*\n", ""));
  for (const std::string& text : ways) {
    CAPTURE(text.substr(0, 200));
    const Solved solved(folder.write("BUNDLE.OUT", text));
    CHECK(solved.summary.initial_cost == 12.5);
    CHECK(solved.problem.info().unused_count == 1);
    solved.problem.write(folder.path("solved.out"));
    CHECK(cost_of(folder.path("solved.out")) < 1e-12);
  }
}

TEST_CASE("A fault in a Bundler file is reported with the file, the line and the cause") {
  TemporaryFolder folder;
  const auto refused = [&](const char* pattern, const char* by, const std::string& message) {
    const std::string file = folder.write("bad", replaced(kSmall, pattern, by));
    check_failure([&] { const Problem problem(file); }, ALIDADE_BAD_FILE, {file + message});
  };
  refused("v0.3", "v0.4", ": this Bundler file is of version \"0.4\"");
  refused("\n2 1\n", "\n2 2000000000\n", ":2: the file's");
  refused("\n0 1 0", "\n0 -1 0", ":11: the camera's matrix is not a rotation");
  refused("\n2 1 4", "\n2 2 4", ":15: a view's camera is \"2\", which is out of range");
  refused("\n2 1 4", "\n2000000000 1 4", ":15: the file ends");
  refused("\n2 1 4", "\n1 1 4", ":15: the file goes on after");
}

TEST_CASE("A public Bundler file is improved, and written at the cost that is reported") {
  const std::filesystem::path file = scenes::data_folder() / "colmap/Balbianello.out";
  if (skipped(!exists(file), "there is no " + file.string())) return;
  TemporaryFolder folder;
  const Solved solved(file, {}, {});
  // Bundler has solved it, so each view is within a pixel or so.
  CHECK(solved.summary.initial_cost <
        0.5 * static_cast<double>(solved.problem.info().factor_count));
  CHECK(solved.summary.final_cost < solved.summary.initial_cost);
  solved.problem.write(folder.path("out"));
  CHECK(cost_of(folder.path("out")) == Approx(solved.summary.final_cost).epsilon(1e-7));
}

}  // namespace
}  // namespace alidade::test
