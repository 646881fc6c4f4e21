// `alidade dot`, run as a user runs it.
#include "tests/support/npy_files.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;

struct DotShell : Shell {
  DotShell() {
    folder.write("rows.npy", npy("<f4", "2, 3", std::vector<float>{1, 2, 3, 4, 5, 6}));
    folder.write("columns.npy", npy("<f4", "2, 3", std::vector<float>{1, 4, 2, 5, 3, 6}, true));
    folder.write("tall.npy", npy("<f4", "3, 2", std::vector(6, 0.1F)));
    folder.write("large.npy", npy("<i4", "5,", std::vector(5, 2000000000)));
    folder.write("negative.npy", npy("<i4", "5,", std::vector(5, -2000000000)));
    folder.write("mask.npy", npy("|b1", "2,", std::vector<std::uint8_t>{0, 1}));
  }

  int dot(const std::string& arguments) {
    return run("alidade dot --device " + device_name() + " " + arguments);
  }
  std::string printed(const std::string& arguments) {
    const int status = dot(arguments);
    CAPTURE(arguments, err);
    REQUIRE(status == 0);
    return out;
  }
};

TEST_CASE_METHOD(DotShell, "alidade dot prints the number, exact or with 17 digits") {
  CHECK(printed("rows.npy columns.npy") == "91\n");
  CHECK(err.empty());
  CHECK(printed("large.npy negative.npy") == "-20000000000000000000\n");
  CHECK(printed("tall.npy --reduction sum") == "0.60000000894069672\n");
  CHECK(printed("tall.npy tall.npy --reduction ncc") == "nan\n");
  CHECK(printed("rows.npy columns.npy --mask mask.npy") == "77\n");
  CHECK_THAT(printed("large.npy large.npy --json --repeat 3"),
             Contains(R"({"value":2e+19,"exact":"20000000000000000000","count":5,)"));
}

TEST_CASE_METHOD(DotShell, "alidade dot names both files when they do not go together") {
  CHECK(dot("rows.npy tall.npy") == 1);
  CHECK_THAT(err, Contains("rows.npy") && Contains("tall.npy") && Contains("(2, 3)") &&
                      Contains("(3, 2)"));
  CHECK(dot("rows.npy large.npy") == 1);
  CHECK_THAT(err, Contains("float32") && Contains("int32"));
  CHECK(dot("rows.npy") == 2);
  CHECK_THAT(err, Contains("dot takes two files"));
  CHECK(dot("rows.npy rows.npy --reduction norm") == 2);
  CHECK(out.empty());
}

}  // namespace
}  // namespace alidade::test
