#include <nlohmann/json.hpp>

#include "tests/support/rooms.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Shell, "The command registers two files, and takes its own result as a guess",
                 "[clouds][registration]") {
  scenes::Random random(4);
  const Eigen::Isometry3d truth = random_motion(random, 0.5, 5);
  const Positions in_place = draw_on(kRoom, random);
  write_cloud(folder.path("source.ply"), Points(fields_of(moved(truth.inverse(), in_place))).view);
  write_cloud(folder.path("target.pcd"), Points(fields_of(draw_on(kRoom, random))).view);
  const std::string command = "alidade register source.ply target.pcd --device " + device_name();

  REQUIRE(run(command + " -o moved.pcd > motion.txt") == 0);
  const CloudFile result(folder.path("moved.pcd"));
  CHECK(std::abs(values_of(result.view(), "x").at(7) - in_place[7].x()) < 0.02);
  CHECK(values_of(result.view(), "row").at(7) == 7);

  REQUIRE(run(command + " --json --guess motion.txt --repeat 2") == 0);
  const auto json = nlohmann::json::parse(out);
  for (int i = 0; i < 16; ++i) {
    CHECK(json["transform"][i / 4][i % 4].get<double>() ==
          Approx(truth(i / 4, i % 4)).margin(0.01));
  }
  CHECK(json["ending"] == "aligned");
  CHECK(json["inliers"] == json["points"]);
  CHECK(json["rmse"] < json["leaf"]);
  CHECK(json["iterations"] > 0);

  folder.write("motion.json", out);
  folder.write("typed.txt", "\xEF\xBB\xBF#" + std::string(100000, '-') +
                                "\r\n1 -0.05 0 0\r\n0.05 1 0 0\r\n0 0 1 0");
  CHECK(run(command + " --guess motion.json") == 0);
  CHECK(run(command + " --guess typed.txt") == 0);

  CHECK(run(command + " -o lost.pcd --json --guess '[[1,0,0,500],[0,1,0,0],[0,0,1,0]]'") == 1);
  CHECK(nlohmann::json::parse(out)["ending"] == "no_overlap");
  CHECK_THAT(err, Contains("not aligned: too little of the source"));
  CHECK(!std::filesystem::exists(folder.path("lost.pcd")));
  CHECK(run(command + " --guess absent.txt") == 2);
  CHECK_THAT(err, Contains("absent.txt"));
  CHECK(run(command + " --leaf -1") == 2);
}

}  // namespace
}  // namespace alidade::test
