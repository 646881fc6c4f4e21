#include <cstdlib>
#include <numeric>

#include <alidade/plugin/factor.h>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

namespace fs = std::filesystem;

/// A factor type's tables, for a test to spoil.
struct Tables {
  Tables() = default;
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables() = default;

  static alidade_status give_up(const alidade_host* host, const alidade_factor_call* /*call*/) {
    return host->fail(host, "the licence has expired");
  }

  alidade_slot slot{sizeof slot, 1, ALIDADE_VECTOR, 0};
  alidade_field field{sizeof field, ALIDADE_FLOAT64, "weight", 0, 1};
  alidade_record record{sizeof record, 8, &field, 1, nullptr};
  alidade_factor_shape shape{sizeof shape, 1, &slot, 1, &record, nullptr, nullptr};
  alidade_factor_type type{
      {sizeof type, ALIDADE_FACTOR_TYPE, "own.type"}, &shape, 3, give_up, give_up};
  const alidade_component* component = &type.component;
  alidade_plugin plugin{sizeof plugin, ALIDADE_ABI_VERSION, "own", "1", &component, 1};
};

void check_usable(Context& context) {
  CHECK(small_scene().make_graph(context).solve().termination == ALIDADE_CONVERGED);
}

TEST_CASE("A faulty plugin file gives an error with its name and the cause, and nothing else") {
  TemporaryFolder folder;
  Context context = make_context();
  const auto refused = [&](const std::string& file, alidade_status status,
                           const std::string& cause) {
    check_failure([&] { context.load_plugin(file); }, status, {file, cause});
  };
  refused(folder.path("missing.so"), ALIDADE_NOT_FOUND, "no such file");
  refused("missing", ALIDADE_NOT_FOUND, "plugins-1");
  refused(folder.write("text.so", std::string(100, 'x')), ALIDADE_PLUGIN_ERROR, "ELF");
  fs::copy_file(test_plugin("outside"), folder.path("half.so"));
  fs::resize_file(folder.path("half.so"), 9000);
  refused(folder.path("half.so"), ALIDADE_PLUGIN_ERROR, "cut off");
  refused(test_plugin("other_abi"), ALIDADE_PLUGIN_ERROR, "ABI version 99");
  refused(test_plugin("name_twice"), ALIDADE_PLUGIN_ERROR,
          "declares the name 'plain.offset' twice");
  refused(test_plugin("no_entry"), ALIDADE_PLUGIN_ERROR, "does not export alidade_plugin_entry");
  refused(test_plugin("unresolved"), ALIDADE_PLUGIN_ERROR, "symbol_that_no_library_has");
  CHECK(context.plugins().size() == 1);

  context.load_plugin(test_plugin("plain"));
  context.load_plugin(test_plugin("plain"));
  refused(test_plugin("rival"), ALIDADE_PLUGIN_ERROR,
          "'plain.offset', and so does " + test_plugin("plain"));
  fs::copy_file(test_plugin("plain"), folder.path("copy.so"));
  refused(folder.path("copy.so"), ALIDADE_PLUGIN_ERROR, "named 'plain' is loaded already");
  CHECK(context.plugins().size() == 2);
  check_usable(context);
}

TEST_CASE("A faulty table is refused with the entry that is wrong") {
  Context context = make_context();
  const auto refused = [&](const std::function<void(Tables&)>& spoil, const std::string& cause) {
    Tables tables;
    spoil(tables);
    check_failure([&] { context.register_plugin(&tables.plugin); }, ALIDADE_PLUGIN_ERROR, {cause});
  };
  refused([](Tables& t) { t.plugin.name = nullptr; }, "its name is NULL");
  refused([](Tables& t) { t.plugin.struct_size = 8; }, "struct_size is 8");
  refused([](Tables& t) { t.component = nullptr; }, "a component is NULL");
  refused([](Tables& t) { t.type.component.kind = 50; }, "kind 50");
  refused([](Tables& t) { t.type.linearize = nullptr; }, "'own.type': linearize is NULL");
  refused([](Tables& t) { t.shape.residual_size = 0; }, "residual_size is 0");
  refused([](Tables& t) { t.shape.slot_count = 17; }, "slot_count is 17");
  refused([](Tables& t) { t.slot.size = 129; }, "size is 129");
  refused([](Tables& t) { t.field.count = 2; }, "'weight' does not lie within");
  refused([](Tables& t) { t.record.size = 12; }, "'weight' is not aligned");
  CHECK(context.plugins().size() == 1);
}

TEST_CASE("A plugin's failure comes back with its name, and the context stays usable") {
  Tables tables;
  std::string cause = "the licence has expired";
  if (GENERATE(false, true)) {
    tables.type.linearize = [](const alidade_host*, const alidade_factor_call*) { return 5; };
    cause = "status 5";
  }
  Context context = make_context();
  context.register_plugin(&tables.plugin);
  Graph graph(context);
  const std::vector<double> one{1};
  graph.add_variables(matrix(one, 1));
  graph.add_factors("own.type", {0}, matrix(std::vector<int>(1), 1), {{"weight", matrix(one, 1)}});
  check_failure([&] { graph.solve(); }, ALIDADE_PLUGIN_ERROR, {"plugin own", "own.type", cause});
  check_usable(context);
}

TEST_CASE("A plugin in plain C solves with the host's scratch, threads and log") {
  Context context(Options().set("device", "cpu"));
  context.load_plugin(test_plugin("plain"));
  int lines = 0;
  const alidade_log_fn count = [](void* user, alidade_log_level, const char* message) {
    if (std::string_view(message) == "plain.offset is running") ++*static_cast<int*>(user);
  };
  call(alidade_context_set_log, context.get(), ALIDADE_LOG_INFO, count, &lines);
  std::vector<double> values(1050);
  std::vector<double> targets(values.size());
  std::vector<std::int32_t> indices(values.size());
  std::iota(targets.begin(), targets.end(), 1);
  std::iota(indices.begin(), indices.end(), 0);
  Graph graph(context);
  graph.add_variables(matrix(values, 1));
  graph.add_factors("plain.offset", {0}, matrix(indices, 1), {{"target", matrix(targets, 1)}});
  graph.solve();
  graph.read_variables(0, matrix(values, 1));
  CHECK_THAT(values, Catch::Approx(targets).epsilon(1e-12));
  CHECK(lines > 1);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment here.
TEST_CASE("The option's folders come before the variable's, and the working directory never") {
  const TemporaryFolder first;
  const TemporaryFolder second;
  fs::copy_file(test_plugin("plain"), first.path("plain.so"));
  fs::copy_file(test_plugin("plain"), second.path("plain.so"));
  const auto found = [](const std::string& plugin_path) {
    Context context(Options().set("device", "cpu").set("plugin_path", plugin_path));
    context.load_plugin("plain");
    context.discover_plugins();
    return std::string(context.plugins().front().file);
  };
  const fs::path before = fs::current_path();
  fs::current_path(first.path());
  setenv("ALIDADE_PLUGIN_PATH", ("::.:" + second.path()).c_str(), 1);
  CHECK(found(first.path()) == first.path("plain.so"));
  CHECK(found("") == second.path("plain.so"));
  unsetenv("ALIDADE_PLUGIN_PATH");
  check_failure([&] { found(""); }, ALIDADE_NOT_FOUND, {"plain"});
  check_failure([&] { found("."); }, ALIDADE_INVALID_ARGUMENT, {"absolute"});
  fs::current_path(before);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_CASE("A broken file on the search path is reported, and hides no other plugin") {
  const TemporaryFolder folder;
  fs::copy_file(test_plugin("other_abi"), folder.path("a.so"));
  Context context(Options().set("device", device_name()).set("plugin_path", folder.path()));
  check_usable(context);
  check_failure([&] { context.discover_plugins(); }, ALIDADE_PLUGIN_ERROR,
                {"a.so", "ABI version 99"});
  check_failure([&] { (void)small_scene().make_graph(context, "plain.offset"); }, ALIDADE_NOT_FOUND,
                {"'plain.offset'", "a.so", "ABI version 99"});
}

}  // namespace
}  // namespace alidade::test
