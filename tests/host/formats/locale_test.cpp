#include <clocale>
#include <locale>

#include "tests/support/colmap_model.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

struct Commas : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

struct EveryFormat : Shell {
  EveryFormat() {
    folder.write("g2o",
                 "VERTEX_SE2 1000 0.5 0 0\nEDGE_SE2 1000 1001 1.25 0 0.5 1 0 0 1 0 1\n"
                 "EDGE_SE2 1000 1001 1.75 0 0.5 1 0 0 1 0 1\n");
    folder.write("bundler",
                 "# Bundle file v0.3\n1 1\n100.5 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 -2.5\n"
                 "1 0.5 0\n9 9 9\n1 0 4 53.5 21\n");
    ColmapModel::generate().write_text(folder.path("colmap"));
    solve_all("plain/");
  }

  void solve_all(const std::string& into) const {
    std::filesystem::create_directory(folder.path(into));
    for (const std::string name : {"scene.txt", "g2o", "bundler", "colmap"}) {
      const Solved solved(folder.path(name), Options().set("loss", "huber:1.5"), {});
      solved.problem.write(folder.path(into + name));
      solved.problem.plot(solved.graph, {1234.5, 0.25}, folder.path(into + name + ".svg"));
    }
  }
};

TEST_CASE_METHOD(EveryFormat, "Decimal commas in a caller's C++ locale do not reach the files") {
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  CHECK_NOTHROW(solve_all("german/"));
  std::locale::global(before);
  CHECK(run("diff -rq plain german") == 0);
}

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_CASE_METHOD(EveryFormat, "Decimal commas in a caller's C locale do not reach the files") {
  if (skipped(run("localedef -i de_DE -f ISO-8859-1 ./commas") != 0,
              "the package locales is not installed"))
    return;
  setenv("LOCPATH", folder.path().c_str(), 1);
  std::setlocale(LC_NUMERIC, "commas");
  unsetenv("LOCPATH");
  CHECK(std::to_string(0.5) == "0,500000");
  CHECK_NOTHROW(solve_all("german/"));
  std::setlocale(LC_NUMERIC, "C");
  CHECK(run("diff -rq plain german") == 0);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace alidade::test
