#include <nlohmann/json.hpp>

#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Shell, "The command names each fault of a plugin, and goes on after a crash") {
  CHECK(run("alidade plugins check " + test_plugin("faulty")) == 1);
  for (const char* line :
       {"FAULT steep, in linearize: row 0, column 0 of the Jacobian by slot 0",
        "FAULT shifted, in linearize: element 0 of a residual",
        "FAULT lazy, in evaluate: it does not write element 66 of the residuals",
        "FAULT crashing, in linearize: it crashes: Segmentation fault",
        "FAULT leaving, in evaluate: it ends the process with status 0",
        "FAULT drifting, in evaluate: element 0 of a residual",
        "FAULT overrunning, in linearize: it writes past the end of the Jacobians by slot 0",
        "FAULT scribbling, in evaluate: it writes past the end of its scratch",
        "FAULT no_inverse, in minus: element 0 of the step", "FAULT bent, in plus_jacobian:",
        "FAULT half_slope, in evaluate: derivative 1", "ok    sound\n"}) {
    CHECK_THAT(out, Contains(line));
  }
  CHECK_THAT(err, Contains("has 11 faults"));
}

TEST_CASE_METHOD(Shell, "The command finds a plugin that cannot be loaded at fault") {
  CHECK(run("alidade plugins check --json " + test_plugin("name_twice")) == 1);
  const auto result = nlohmann::json::parse(out)["components"].at(0);
  CHECK(result["entry"] == "loading");
  CHECK_THAT(result["fault"].get<std::string>(), Contains("plain.offset"));
}

TEST_CASE_METHOD(Shell, "The command finds no fault in the shipped plugins") {
  for (const std::string plugin :
       {"bal", "cameras", "icp", "imu", "losses", "manifolds", "neighbours", "slam"}) {
    CAPTURE(plugin);
    CHECK(run("alidade plugins check " + plugin + " --device " + device_name()) == 0);
    CHECK_THAT(out, Contains("ok    ") && !Contains("FAULT") && !Contains("no value"));
  }
}

TEST_CASE_METHOD(Shell, "The command finds no fault in the manual's components") {
  CHECK(run("alidade plugins check " + test_plugin("manual") + " --device " + device_name()) == 0);
  for (const std::string name : {"range", "positive", "welsch", "l1", "above"}) {
    CHECK_THAT(out, Contains("ok    acme." + name));
  }
}

}  // namespace
}  // namespace alidade::test
