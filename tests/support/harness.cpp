#include "tests/support/harness.hpp"

#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

namespace alidade::test {

namespace fs = std::filesystem;

std::string device_name() {
  const char* name = secure_getenv("ALIDADE_TEST_DEVICE");
  return name != nullptr ? name : "cpu";
}

bool on_cuda() { return device_name().starts_with("cuda"); }

fs::path built(const std::string& relative) {
  return fs::canonical("/proc/self/exe").parent_path().parent_path() / relative;
}

std::string test_plugin(const std::string& name) {
  return built("lib/test-plugins/" + name + ".so");
}

Context make_context(int threads) {
  Context context(Options().set("device", device_name()).set("threads", threads));
  context.load_plugin(test_plugin("outside"));
  return context;
}

bool skipped(bool condition, const std::string& reason) {
  if (condition) WARN("skipped: " + reason);
  return condition;
}

std::vector<int> seeds(int count) {
  const char* rounds = secure_getenv("ALIDADE_TEST_ROUNDS");
  std::vector<int> all(count * (rounds != nullptr ? std::stoul(rounds) : 1));
  std::iota(all.begin(), all.end(), 1);
  return all;
}

void check_failure(const std::function<void()>& call, alidade_status status,
                   std::initializer_list<std::string> words) {
  try {
    call();
    FAIL_CHECK("it did not fail with: " + *words.begin());
  } catch (const Error& error) {
    CAPTURE(error.what());
    CHECK(error.status() == status);
    for (const std::string& word : words) CHECK_THAT(error.what(), Catch::Contains(word));
  }
}

void check_near(const std::vector<double>& actual, const std::vector<double>& expected,
                double margin) {
  CHECK_THAT(actual, Catch::Approx(expected).epsilon(0).margin(margin));
}

std::vector<double> read(const Graph& graph, alidade_variable_set set, std::size_t count,
                         int size) {
  std::vector<double> values(count * size);
  graph.read_variables(set, matrix(values, size));
  return values;
}

const scenes::Scene& small_scene() {
  static const scenes::Scene scene = scenes::generate({"plaza", 16, 1200, 4000, 7});
  return scene;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "alidade-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  folder_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) {
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return path(name);
}

std::string TemporaryFolder::write(const std::string& name, const scenes::Scene& scene) {
  std::FILE* file = std::fopen((folder_ / name).c_str(), "w");
  if (file == nullptr) throw std::runtime_error("cannot write " + name);
  write_bal(scene, file);
  std::fclose(file);
  return path(name);
}

std::string TemporaryFolder::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return content.str();
}

std::ptrdiff_t TemporaryFolder::file_count() const {
  return std::distance(fs::directory_iterator(folder_), fs::directory_iterator());
}

}  // namespace alidade::test
