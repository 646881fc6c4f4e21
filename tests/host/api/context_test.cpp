// Contexts, options, errors and the log.
#include <cmath>
#include <cstddef>

#include <alidade/plugin/factor.h>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

std::int32_t cuda_devices() {
  std::int32_t count = -1;
  const alidade_status status = alidade_count_cuda_devices(&count, nullptr);
  CHECK(status == (count > 0 ? ALIDADE_OK : ALIDADE_DEVICE_ERROR));
  return count;
}

std::string device_of(const Options& options) { return Context(options).info().device; }

TEST_CASE("A request for a CUDA device that is not there fails, and never falls back") {
  const std::string absent = "cuda:" + std::to_string(cuda_devices());
  check_failure([&] { Context(Options().set("device", absent)); }, ALIDADE_DEVICE_ERROR, {absent});
}

TEST_CASE("The automatic device is CUDA where there is one, but the CPU for a small job") {
  const std::string best = cuda_devices() > 0 ? "cuda:0" : "cpu";
  CHECK(device_of({}) == best);
  CHECK(device_of(Options().set("expected_factors", 100000)) == best);
  CHECK(device_of(Options().set("expected_factors", 99999)) == "cpu");
  // Where CUDA is absent, its failure shows that it was tried.
  const auto tries_cuda = [](double bytes) {
    const Context context(Options().set("expected_compared_bytes", bytes).set("threads", 1));
    return context.info().device_kind == ALIDADE_CUDA || *context.info().cuda_failure != 0;
  };
  CHECK(tries_cuda(4e10));
  CHECK_FALSE(tries_cuda(3.9e10));
  CHECK(std::string(Context().info().cuda_failure).empty() == (best != "cpu"));
}

TEST_CASE("Options are checked by name, type and range") {
  const auto check = [](const char* owner, const Options& options) {
    return [owner, &options] { call(alidade_options_check, options.get(), nullptr, owner); };
  };
  check_failure(check("solve", Options().set("max_iteration", 3)), ALIDADE_NOT_FOUND,
                {"'max_iteration'", "max_iterations"});
  for (const char* text : {"-1", "3.5", "3x", "", "99999999999999999999"}) {
    check_failure(check("solve", Options().set("max_iterations", text)), ALIDADE_INVALID_ARGUMENT,
                  {"max_iterations", text, "whole number"});
  }
  check_failure(check("solve", Options().set("max_iterations", 2.5)), ALIDADE_INVALID_ARGUMENT,
                {"2.5"});
  check_failure(check("solve", Options().set("cost_tolerance", NAN)), ALIDADE_INVALID_ARGUMENT,
                {"nan"});
  check_failure(check("solve", Options().set("linear_solver", "qr")), ALIDADE_INVALID_ARGUMENT,
                {"'qr'", "dense_schur"});
  check_failure(check("context", Options().set("device", 1)), ALIDADE_INVALID_ARGUMENT, {"a text"});
  for (const char* device : {"gpu", "cuda:", "cuda:-1", "cuda:one"}) {
    check_failure(check("context", Options().set("device", device)), ALIDADE_INVALID_ARGUMENT,
                  {device, "cuda:N"});
  }
  check_failure(check("solver", {}), ALIDADE_INVALID_ARGUMENT, {"'solver'"});
  CHECK_NOTHROW(check("solve", Options()
                                   .set("initial_damping", 1)
                                   .set("max_iterations", 10.0)
                                   .set("cost_tolerance", "+1E-3"))());
}

TEST_CASE("Every option is listed with help and a default that it accepts") {
  for (const char* owner : {"context", "solve"}) {
    const std::vector<alidade_option_info> listed = Options::describe(owner);
    CHECK(listed.size() >= 4);
    Options options;
    for (const alidade_option_info& option : listed) {
      CHECK(std::string(option.help).size() > 10);
      options.set(option.name, option.default_value);
    }
    CHECK(alidade_options_check(options.get(), nullptr, owner, nullptr) == ALIDADE_OK);
  }
}

TEST_CASE("A null argument is an error that names it, and releasing null does nothing") {
  Context context = make_context();
  const Graph graph(context);
  const auto refused = [](const std::string& name, auto function, auto... arguments) {
    check_failure([&] { call(function, arguments...); }, ALIDADE_INVALID_ARGUMENT,
                  {name + " is NULL"});
  };
  refused("context", alidade_context_create, nullptr, nullptr);
  refused("info", alidade_context_describe, context.get(), nullptr);
  refused("file", alidade_context_load_plugin, context.get(), nullptr);
  refused("graph", alidade_graph_create, context.get(), nullptr);
  refused("values", alidade_graph_add_variables, graph.get(), ALIDADE_VECTOR, nullptr, nullptr);
  refused("batch", alidade_graph_add_factors, graph.get(), nullptr, nullptr);
  refused("graph", alidade_solve, nullptr, nullptr, nullptr, nullptr, nullptr);
  refused("options", alidade_options_set_text, nullptr, "a", "b");
  refused("problem", alidade_problem_write, nullptr, "file");
  alidade_context_release(nullptr);
  alidade_graph_release(nullptr);
  alidade_options_release(nullptr);
  alidade_problem_release(nullptr);
  alidade_error_release(nullptr);
  CHECK(alidade_error_status(nullptr) == ALIDADE_OK);
}

TEST_CASE("A caller built with longer structs keeps what the library does not know") {
  struct {
    alidade_context_info known;
    std::int64_t added_later;
  } longer{{}, 42};
  longer.known.struct_size = sizeof longer;
  call(alidade_context_describe, make_context(1).get(), &longer.known);
  CHECK(longer.known.threads == 1);
  CHECK(longer.known.struct_size == sizeof longer);
  CHECK(longer.added_later == 42);
}

// Or a member added there would leave struct_size as it was.
#define ENDS_WITH(Struct, member) \
  (offsetof(Struct, member) + sizeof(Struct::member) == sizeof(Struct))
// NOLINTBEGIN(bugprone-sizeof-expression)
static_assert(
    ENDS_WITH(alidade_array, strides) && ENDS_WITH(alidade_named_array, values) &&
    ENDS_WITH(alidade_cloud_view, fields) && ENDS_WITH(alidade_cloud_file_info, las_offset) &&
    ENDS_WITH(alidade_las_record, size) && ENDS_WITH(alidade_context_info, allocations) &&
    ENDS_WITH(alidade_option_info, maximum) && ENDS_WITH(alidade_slot, tangent_size) &&
    ENDS_WITH(alidade_field, count) && ENDS_WITH(alidade_factor_shape, g2o_tag) &&
    ENDS_WITH(alidade_record, defaults) && ENDS_WITH(alidade_variable_shape, g2o_tag) &&
    ENDS_WITH(alidade_loss_shape, limits) && ENDS_WITH(alidade_variable_set_info, removed_count) &&
    ENDS_WITH(alidade_variable_list, which) && ENDS_WITH(alidade_factor_set_info, removed_count) &&
    ENDS_WITH(alidade_derivative_report, error) && ENDS_WITH(alidade_block_request, blocks) &&
    ENDS_WITH(alidade_covariance_info, unknowns) && ENDS_WITH(alidade_model_info, cost) &&
    ENDS_WITH(alidade_batch_set, problems) && ENDS_WITH(alidade_batch, terminations) &&
    ENDS_WITH(alidade_factor_batch, constant_count) && ENDS_WITH(alidade_progress, seconds) &&
    ENDS_WITH(alidade_summary, solve_seconds) && ENDS_WITH(alidade_problem_info, factor_count) &&
    ENDS_WITH(alidade_plugin_info, file) && ENDS_WITH(alidade_component_info, array_count) &&
    ENDS_WITH(alidade_reduce_job, result_count) && ENDS_WITH(alidade_pair_list_info, pairs) &&
    ENDS_WITH(alidade_plugin, component_count) && ENDS_WITH(alidade_host, fail) &&
    ENDS_WITH(alidade_factor_call, derivative_type) && ENDS_WITH(alidade_factor_type, linearize));
// NOLINTEND(bugprone-sizeof-expression)

TEST_CASE("The log gets the messages at and above its level") {
  Context context = make_context();
  std::vector<std::string> lines;
  const alidade_log_fn collect = [](void* user, alidade_log_level, const char* message) {
    static_cast<std::vector<std::string>*>(user)->emplace_back(message);
  };
  Graph graph = small_scene().make_graph(context);
  call(alidade_context_set_log, context.get(), ALIDADE_LOG_INFO, collect, &lines);
  graph.solve(Options().set("max_iterations", 1));
  CHECK(lines.empty());
  call(alidade_context_set_log, context.get(), ALIDADE_LOG_DEBUG, collect, &lines);
  graph.solve(Options().set("max_iterations", 1));
  REQUIRE(lines.size() == 2);
  CHECK_THAT(lines[1], Catch::StartsWith("iteration 1"));
}

TEST_CASE("Jobs of ever larger sizes do not pile up unused memory") {
  Context context = make_context();
  const std::vector<double> values(4 << 20);
  std::int64_t count = 1 << 20;
  for (; count <= std::ssize(values); count += 1 << 16) {
    Graph(context).add_variables(matrix(values.data(), count, 1));
  }
  CHECK(context.info().peak_bytes_reserved < 5 * count * std::int64_t{sizeof(double)});
}

}  // namespace
}  // namespace alidade::test
