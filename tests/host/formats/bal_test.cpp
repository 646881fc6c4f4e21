#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

namespace fs = std::filesystem;

/// As the writer spells it. The camera is on lines 4 to 12, and the points on lines 13 to 18.
constexpr const char* kClean =
    "1 2 2\n0 0 -1.5 2\n0 1 3 0.25\n0.1\n0\n0\n0\n0\n-5\n500\n1e-07\n0\n1\n2\n3\n4\n5\n6.125\n";

std::string replaced(const std::string& pattern, const std::string& by) {
  return test::replaced(kClean, pattern, by);
}

TEST_CASE("A BAL file reads the same however it was saved") {
  TemporaryFolder folder;
  for (const std::string& text :
       {std::string(kClean), replaced("\n", "\r\n"), replaced("\n", "\r"), replaced(" ", "\t"),
        replaced(" ", "    "), replaced("\n", " \n\n"), replaced("\n$", ""), replaced("\n", " "),
        "\xEF\xBB\xBF" + std::string(kClean), "# a title\n" + replaced("\n", "# a note\n"),
        replaced("1e-07", "+1.0E-007"), replaced("0\\.25", ".25"),
        replaced("\n0 1 ", "\n0.000000000000000000e+00 1.000000000000000000e+00 "),
        replaced("\n", "\n#" + std::string(70001, '-') + "\n")}) {
    CAPTURE(text.substr(0, 200));
    Problem(folder.write("scène 1.txt", text)).write(folder.path("out"));
    CHECK(folder.read("out") == kClean);
  }
}

TEST_CASE("A fault in a BAL file is reported with the file, the line and the cause") {
  TemporaryFolder folder;
  const auto refused = [&](const std::string& text, int line, const std::string& cause) {
    for (const std::string& saved : {text, test::replaced(text + "\n", "\n", "\r\n")}) {
      const std::string file = folder.write("bad.txt", saved);
      check_failure([&] { const Problem problem(file); }, ALIDADE_BAD_FILE,
                    {file + ":" + std::to_string(line) + ":", cause});
    }
  };
  refused(replaced("\n0 1 3", "\n1 1 3"), 3, "camera is \"1\", which is out of range");
  refused(replaced("\n0 1 3", "\n0 2 3"), 3, "point is \"2\", which is out of range");
  refused(replaced("\n0 0 -", "\n0 -1 -"), 2, "out of range");
  refused(replaced("\n0 1 3", "\n0 4294967297 3"), 3, "out of range");
  refused(replaced("\n0 1 3", "\n0 0.5 3"), 3, "not a whole number");
  for (const char* word : {"nan", "-NaN", "inf", "1e999"}) {
    refused(replaced("500", word), 10, "not finite");
  }
  refused(replaced("0\\.25", "0,25"), 3, "\"0,25\", which is not a number");
  refused(replaced("500", "5\x1b[2J"), 10, "\\x1b");
  refused(replaced("500", std::string(5000, '0')), 10, "not a number");
  refused(replaced("6.125\n", ""), 17, "cut off");
  refused("1 2 2\n0 0 -1.5 2\n0 1", 1, "cut off");
  refused("", 1, "cut off");
  refused(std::string(kClean) + "7\n", 19, "goes on after");
  refused(std::string("\x1f\x8b\x08\0\0", 5), 1, "not plain text");
  refused("2000000000 2000000000 2000000000\n0 0 1 1\n", 1, "cannot hold the 2000000000 cameras");
  refused("1 1 2000000001\n", 1, "out of range");
  check_failure([&] { const Problem problem(folder.path("none")); }, ALIDADE_NOT_FOUND, {"none"});
}

TEST_CASE("A cut inside the last number is told from a missing last newline") {
  TemporaryFolder folder;
  folder.write("whole.txt", small_scene());
  const std::string whole = folder.read("whole.txt");
  CHECK_NOTHROW(Problem(folder.write("cut.txt", whole.substr(0, whole.size() - 1))));
  for (std::size_t cut = 2; cut < 50; ++cut) {
    const std::string file = folder.write("cut.txt", whole.substr(0, whole.size() - cut));
    check_failure([&] { const Problem problem(file); }, ALIDADE_BAD_FILE, {file + ":77"});
  }
}

TEST_CASE("A solved problem is written to the last bit, with its observations as they were") {
  TemporaryFolder folder;
  const std::string file =
      folder.write("scene.txt", scenes::generate({"plaza", 20, 4000, 12000, 1}));
  scenes::Scene expected = scenes::read_bal(file);
  Problem problem(file);
  CHECK(problem.info().factor_count == 12000);
  CHECK(problem.info().variable_count == 4020);
  Context context = make_context();
  Graph graph = problem.make_graph(context);
  CHECK(graph.solve().initial_cost == Approx(expected.cost()).epsilon(1e-12));
  expected.take_state(graph);
  problem.update(graph);
  problem.write(file);

  const scenes::Scene written = scenes::read_bal(file);
  CHECK((written.indices == expected.indices));
  CHECK((written.pixels == expected.pixels));
  CHECK((written.cameras == expected.cameras));
  CHECK((written.points == expected.points));
  CHECK(folder.file_count() == 1);
}

TEST_CASE("A write that fails half way leaves the old file and nothing else") {
  TemporaryFolder folder;
  const Problem problem(folder.write("scene.txt", small_scene()));
  const std::string output = folder.write("out.txt", "precious");
  CHECK(write_with_room_for(1000, problem, output) == ALIDADE_IO_ERROR);
  CHECK(folder.read("out.txt") == "precious");
  CHECK(folder.file_count() == 2);
}

TEST_CASE("Writing follows a link, and keeps a private file private") {
  TemporaryFolder folder;
  const Problem problem(folder.write("in.txt", kClean));
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("target.txt", "old"), private_file);
  fs::create_symlink("target.txt", folder.path("link.txt"));
  problem.write(folder.path("link.txt"));
  CHECK(fs::is_symlink(folder.path("link.txt")));
  CHECK(folder.read("target.txt") == kClean);
  CHECK(fs::status(folder.path("target.txt")).permissions() == private_file);
}

}  // namespace
}  // namespace alidade::test
