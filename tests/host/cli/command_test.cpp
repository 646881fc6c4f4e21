// The command, run as a user runs it.
#include <nlohmann/json.hpp>

#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;
using nlohmann::json;

TEST_CASE_METHOD(Shell, "alidade solve prints JSON and writes the state whose cost it reports") {
  REQUIRE(solve("scene.txt -o out.txt --json --repeat 3 --threads 1") == 0);
  CHECK(err.empty());
  const json result = json::parse(out);
  CHECK(result["initial_cost"] == Approx(small_scene().cost()).epsilon(1e-12));
  CHECK(result["final_cost"] ==
        Approx(scenes::read_bal(folder.path("out.txt")).cost()).epsilon(1e-11));
  CHECK(result["termination"] == "converged");
  CHECK(result["iterations"] > 1);
  CHECK(result["device"] == (on_cuda() ? "cuda:0" : "cpu"));
  CHECK_THAT(result["linear_solver"], Catch::EndsWith("_schur"));
  const json& seconds = result["seconds"];
  CHECK(seconds["read"] > 0);
  CHECK(result["trace"].front()[0] >= seconds["setup"]);
  CHECK(result["trace"].front()[1] == result["initial_cost"]);
  CHECK(result["trace"].back()[1] == result["final_cost"]);
  CHECK(seconds["solve"] > 0);
}

TEST_CASE_METHOD(Shell, "alidade solve takes the solver's options as flags, and pipes as files") {
  REQUIRE(run("cat scene.txt | alidade solve /dev/stdin --max-iterations 1 -o /dev/stdout | cat") ==
          0);
  CHECK_THAT(out, Catch::StartsWith("16 1200 4000\n") && Contains("iteration_limit after 1 steps"));
}

TEST_CASE_METHOD(Shell, "Output to a redirected standard output adds to that file") {
  folder.write("log", "kept\n");
  REQUIRE(solve("scene.txt -o /dev/stdout >>log") == 0);
  CHECK_THAT(folder.read("log"),
             Catch::StartsWith("kept\n16 1200 4000\n") && Contains("converged"));
}

TEST_CASE_METHOD(Shell, "Ctrl-C writes the best state so far and says so") {
  // Left alone, this solve would creep on for a million steps.
  folder.write("street.txt", scenes::generate({"street", 640, 3000, 12000, 1}));
  folder.write(
      "solve.sh",
      "echo $$ >pid\n"
      "exec env --default-signal=INT alidade solve street.txt -o out.txt -v --json --device cpu "
      "--max-iterations 1000000 --max-linear-iterations 1 --cost-tolerance 0 >result\n");
  run("sh solve.sh 2>&1 | while read -r line; do echo \"$line\"; "
      "case $line in *'iteration 2:'*) kill -INT $(cat pid);; esac; done");
  CHECK_THAT(out, Contains("interrupted; the best state so far is in out.txt"));
  const json result = json::parse(folder.read("result"));
  CHECK(result["termination"] == "cancelled");
  CHECK(result["final_cost"] < result["initial_cost"]);
  CHECK(result["final_cost"] ==
        Approx(scenes::read_bal(folder.path("out.txt")).cost()).epsilon(1e-11));
}

TEST_CASE_METHOD(Shell, "Progress is shown on a terminal only") {
  REQUIRE(run("script -qec 'alidade solve scene.txt >result' /dev/null </dev/null") == 0);
  CHECK_THAT(out, Contains("damping"));
  CHECK_THAT(folder.read("result"), Contains("converged") && !Contains("damping"));
  REQUIRE(solve("scene.txt") == 0);
  CHECK(err.empty());
}

TEST_CASE_METHOD(Shell, "Bad input exits with 1, names the line, and leaves the output as it was") {
  const auto [spoil, message] = GENERATE(table<std::string, std::string>({
      {"sed '3s/^[0-9]*/16/'", "bad.txt:3: an observation's camera"},
      {"head -n 2000", "bad.txt:2000: the file ends"},
      {"sed '4005s/.*/nan/'", "bad.txt:4005: a camera's value"},
      {"sed '4008s/.*/1e300/'", "bad.txt: the observation of camera 0, point"},
  }));
  folder.write("out.txt", "precious");
  REQUIRE(run(spoil + " scene.txt >bad.txt") == 0);
  CHECK(solve("bad.txt -o out.txt") == 1);
  CHECK_THAT(err, Contains(message));
  CHECK(out.empty());
  CHECK(folder.read("out.txt") == "precious");
}

TEST_CASE_METHOD(Shell, "An output that cannot be written is refused before the solve") {
  CHECK(solve("scene.txt -v -o no/such/out.txt") == 1);
  CHECK_THAT(err, Contains("cannot write no/such/out.txt") && !Contains("iteration"));
}

TEST_CASE_METHOD(Shell, "Bad usage exits with 2") {
  for (const std::string arguments :
       {"", "fly", "solve", "solve scene.txt --fast", "solve scene.txt --max-iterations -1",
        "solve scene.txt --device tpu", "solve scene.txt --repeat 0", "solve scene.txt -o ''",
        "solve scene.txt --loss huber:wide", "solve scene.txt --plot scene.txt",
        "solve scene.txt -o a.svg --plot ./a.svg", "solve scene.txt --plot a.png",
        "plugins --threads many"}) {
    CAPTURE(arguments);
    CHECK(run("alidade " + arguments) == 2);
    CHECK_FALSE(err.empty());
  }
  CHECK(run("alidade solve --help") == 0);
  CHECK_THAT(out, Contains("--max-iterations"));
}

TEST_CASE_METHOD(Shell, "alidade plugins lists what is shipped and what it is given") {
  std::filesystem::copy_file(built("lib/examples/acme.so"), folder.path("acme.so"));
  REQUIRE(run("alidade plugins --plugin acme.so --json") == 0);
  const json plugins = json::parse(out)["plugins"];
  REQUIRE(plugins.size() >= 2);
  CHECK(plugins[0]["components"][0]["name"] == "acme.range");
  CHECK(plugins[0]["components"][0]["constants"][0]["name"] == "metres");
  CHECK(plugins[1]["name"] == "bal");

  REQUIRE(run("alidade plugins") == 0);
  CHECK_THAT(out,
             Contains("bal.reprojection") && Contains("vector[9], vector[3]") && !Contains("acme"));
  CHECK(run("alidade plugins --plugin '" + test_plugin("other_abi") + "'") == 1);
  CHECK_THAT(err, Contains("other_abi.so") && Contains("ABI version"));
}

TEST_CASE_METHOD(Shell, "The example in C solves its problem") {
  REQUIRE(run("example_solve") == 0);
  CHECK(out == "cost 370.2 -> 0.000000\n");
}

TEST_CASE_METHOD(Shell, "The matching example in C drops the query that is as near to both") {
  REQUIRE(run("example_match") == 0);
  CHECK(out == "query 0, train 1, distance 1\nquery 1, train 0, distance 1\n");
}

TEST_CASE_METHOD(Shell, "The library links nothing of CUDA's, and a plugin exports one symbol") {
  REQUIRE(run("ldd '" + built("lib/libalidade.so").string() + "'") == 0);
  CHECK_THAT(out, Contains("libtbb") && !Contains("libcu"));
  REQUIRE(run("nm -D --defined-only -j '" + built("lib/alidade/plugins-1/bal.so").string() + "'") ==
          0);
  CHECK(out == "alidade_plugin_entry\n");
}

}  // namespace
}  // namespace alidade::test
