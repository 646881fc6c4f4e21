// `alidade plugins new`: a project that builds, tests and packages one factor type.
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

// In each text, {0} is the name and {1} the ABI's version.
constexpr std::pair<const char*, const char*> kFiles[]{
    {"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project({0} VERSION 1.0.0 LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
endif()

find_package(alidade REQUIRED)
alidade_add_plugin(plugin plugin.cpp)
set_target_properties(plugin PROPERTIES OUTPUT_NAME {0})
install(TARGETS plugin DESTINATION ${{alidade_PLUGIN_DIR}})

enable_testing()
add_executable(solve_test solve_test.cpp)
target_link_libraries(solve_test PRIVATE alidade::alidade alidade::sdk)
add_test(NAME solve COMMAND solve_test $<TARGET_FILE:plugin>)
find_program(ALIDADE_COMMAND alidade REQUIRED)
add_test(NAME check COMMAND ${{ALIDADE_COMMAND}} plugins check $<TARGET_FILE:plugin>)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME alidade-plugin-{0})
set(CPACK_PACKAGE_CONTACT "Your name <you@example.org>")
set(CPACK_PACKAGE_DESCRIPTION "The plugin {0} for Alidade")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${{CPACK_PACKAGE_DESCRIPTION}})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libalidade{1})
set(CPACK_STRIP_FILES ON)
include(CPack)
)"},
    {"plugin.cpp", R"(#include <alidade/sdk.hpp>

/// The distance from a point to a known place.
struct Range {{
  static constexpr auto name = "{0}.range";
  using Shape = alidade::Shape<1, alidade::Point3>;  // the residuals, then the variables

  double place[3];
  double metres;

  static constexpr auto fields() {{
    return std::array{{ALIDADE_FIELD(Range, place), ALIDADE_FIELD(Range, metres)}};
  }}

  template <class T>
  ALIDADE_FN bool operator()(const T* point, T* residual) const {{
    residual[0] = (alidade::vec3(point) - alidade::vec3(place)).norm() - metres;
    return true;
  }}
}};

ALIDADE_PLUGIN("{0}", "1.0.0", Range)
)"},
    {"solve_test.cpp", R"(// Finds (1, 2, 2) from its distances to four places.
#include <cmath>
#include <cstdio>

#include <alidade/client.hpp>

int main(int /*argc*/, char** argv) {{
  alidade::Context context(alidade::Options().set("device", "cpu"));
  context.load_plugin(argv[1]);
  if (context.components(0)[0].devices >> ALIDADE_CUDA & 1) {{
    context = alidade::Context();  // CUDA, if there is a GPU
    context.load_plugin(argv[1]);
  }}

  const std::vector<double> places{{0, 0, 0, 5, 2, 2, 1, -3, 2, 1, 2, 8}}, metres{{3, 4, 5, 6}};
  const std::vector<std::int32_t> variables{{0, 0, 0, 0}};
  const std::vector<double> start{{2, 1, 3}};
  alidade::Graph graph(context);
  const alidade_variable_set points = graph.add_variables(alidade::matrix(start, 3));
  graph.add_factors("{0}.range", {{points}}, alidade::matrix(variables, 1),
                    {{{{"place", alidade::matrix(places, 3)}}, {{"metres", alidade::matrix(metres, 1)}}}});
  graph.solve();

  const std::vector<double> found = graph.values(points);
  std::printf("(%g, %g, %g) on %s\n", found[0], found[1], found[2], context.info().device);
  return std::hypot(found[0] - 1, found[1] - 2, found[2] - 2) < 1e-6 ? 0 : 1;
}}
)"},
    {"README.md", R"(# {0}

A plugin for Alidade. It serves the CPU, and CUDA too where CMake finds `nvcc`.

```sh
cmake -B build && cmake --build build   # makes build/{0}.so
ctest --test-dir build                  # solves with it, and looks for faults in it
cmake --build build --target package    # makes a Debian package in build
```

The package puts the plugin beside the Alidade that it was built with, where every program finds it.
Put your own address in `CMakeLists.txt` before you ship it.
)"}};

void check_name(const SharedFlags& shared, const std::string& name) {
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos ||
      name[0] < 'a') {
    throw UsageError("NAME is '" + name +
                     "'; it names a Debian package too, so it takes small letters, and after the "
                     "first also digits and '-'");
  }
  Context context = open_context(Options().set("device", "cpu"), shared);
  alidade_context_discover_plugins(context.get(), nullptr);  // files at fault are logged
  for (const alidade_plugin_info& known : context.plugins()) {
    if (known.name == name)
      throw std::runtime_error(fmt::format("the name {} is taken by {}", name, known.file));
  }
}

}  // namespace

void new_plugin(const SharedFlags& shared, const std::string& name) {
  check_name(shared, name);
  const std::filesystem::path folder = name;
  if (!std::filesystem::create_directory(folder))
    throw std::runtime_error("the folder " + name + " exists already");
  for (const auto& [file, text] : kFiles) {
    std::ofstream stream(folder / file);
    stream << fmt::format(fmt::runtime(text), name, ALIDADE_ABI_VERSION) << std::flush;
    if (stream) continue;
    std::filesystem::remove_all(folder);
    throw std::runtime_error("cannot write " + (folder / file).string());
  }
  if (shared.json) return print_json({{"folder", name}});
  fmt::print("Wrote the folder {0}. Its README.md says how to build, test and package it.\n", name);
}

}  // namespace alidade::cli
