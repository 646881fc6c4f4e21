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

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_CASE_METHOD(Shell, "A caller's decimal commas do not reach the files") {
  folder.write("g2o",
               "VERTEX_SE2 1000 0.5 0 0\nEDGE_SE2 1000 1001 1.25 0 0.5 1 0 0 1 0 1\n"
               "EDGE_SE2 1000 1001 1.75 0 0.5 1 0 0 1 0 1\n");
  folder.write("bundler",
               "# Bundle file v0.3\n1 1\n100.5 0 0\n1 0 0\n0 1 0\n0 0 1\n0 0 -2.5\n"
               "1 0.5 0\n9 9 9\n1 0 4 53.5 21\n");
  ColmapModel::generate().write_text(folder.path("colmap"));
  const auto solve_all = [&](const std::string& into) {
    std::filesystem::create_directory(folder.path(into));
    for (const std::string name : {"scene.txt", "g2o", "bundler", "colmap"}) {
      const Solved solved(folder.path(name), Options().set("loss", "huber:1.5"), {});
      solved.problem.write(folder.path(into + name));
      solved.problem.plot(solved.graph, {1234.5, 0.25}, folder.path(into + name + ".svg"));
    }
  };
  solve_all("plain/");

  // C and C++ have a locale each. C's must be compiled, where the system has its sources.
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  run("localedef -i de_DE -f ISO-8859-1 ./commas");
  setenv("LOCPATH", folder.path().c_str(), 1);
  const bool in_c = std::setlocale(LC_NUMERIC, "commas") != nullptr;
  CHECK((!in_c || std::to_string(0.5) == "0,500000"));
  CHECK_NOTHROW(solve_all("german/"));
  unsetenv("LOCPATH");
  std::locale::global(before);

  CHECK(run("diff -rq plain german") == 0);
  skipped(!in_c, "the package locales is not installed, so only C++'s locale was tried");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace alidade::test
