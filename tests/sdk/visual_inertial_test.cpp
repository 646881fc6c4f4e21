#include <cstdio>
#include <map>
#include <sstream>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

struct Errors {
  double path_position, path_angle, position, velocity, accelerometer, gyroscope;
};

std::map<std::string, Errors> run_example() {
  const std::string command =
      "'" + built("bin/example_visual_inertial").string() + "' " + device_name();
  std::FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  REQUIRE(output != nullptr);
  std::map<std::string, Errors> rows;
  for (char line[256]; std::fgets(line, sizeof line, output) != nullptr;) {
    std::istringstream words(line);
    std::string title;
    Errors row{};
    words >> title >> row.path_position >> row.path_angle >> row.position >> row.velocity >>
        row.accelerometer >> row.gyroscope;
    if (words) rows[title] = row;
  }
  REQUIRE(pclose(output) == 0);
  return rows;
}

TEST_CASE("The visual-inertial window recovers the path and the biases, close to the batch") {
  const std::map<std::string, Errors> errors = run_example();
  // The path is 36 m long, at 1.8 m/s. The biases are 0.27 m/s^2 and 0.027 rad/s.
  for (const char* title : {"window-truth", "batch-truth"}) {
    CAPTURE(title);
    const Errors& error = errors.at(title);
    CHECK(error.path_position < 0.001 * 36);
    CHECK(error.path_angle < 0.005);
    CHECK(error.velocity < 0.01 * 1.8);
    CHECK(error.accelerometer < 0.05 * 0.27);
    CHECK(error.gyroscope < 0.01 * 0.027);
  }
  // At the last keyframe both have used the same measurements, so they differ by linearisation
  // alone, which must be small beside the noise.
  const Errors& noise = errors.at("batch-truth");
  const Errors& gap = errors.at("window-batch");
  CHECK(gap.position < 0.2 * noise.position);
  CHECK(gap.velocity < 0.2 * noise.velocity);
  CHECK(gap.accelerometer < 0.2 * noise.accelerometer);
  CHECK(gap.gyroscope < 0.2 * noise.gyroscope);
}

}  // namespace
}  // namespace alidade::test
