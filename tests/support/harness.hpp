// What the tests share. They run on the device that ALIDADE_TEST_DEVICE names, by default the CPU.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <alidade/client.hpp>
#include <catch2/catch.hpp>

#include "tests/scenes/scene.hpp"

namespace alidade::test {

std::string device_name();
bool on_cuda();

/// The build's `bin` and `lib` are found from the test's own file, so a build can be moved.
std::filesystem::path built(const std::string& relative);
std::string test_plugin(const std::string& name);

/// On the device under test, with the test plugin "outside" loaded.
Context make_context(int threads = 0);

/// Reports the test as skipped if `condition` holds, and returns it.
bool skipped(bool condition, const std::string& reason);

/// From 1 to `count`, times the number in ALIDADE_TEST_ROUNDS for a longer search.
std::vector<int> seeds(int count);

/// Checks that `call` fails with `status` and a message that holds each of `words`.
void check_failure(const std::function<void()>& call, alidade_status status,
                   std::initializer_list<std::string> words);

void check_near(const std::vector<double>& actual, const std::vector<double>& expected,
                double margin);

std::vector<double> read(const Graph& graph, alidade_variable_set set, std::size_t count,
                         int size = 1);

/// A plaza of 16 cameras and 4,000 observations, large enough for float Jacobians.
const scenes::Scene& small_scene();

/// An empty folder, removed with what is in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path(const std::string& name = "") const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content);
  std::string write(const std::string& name, const scenes::Scene& scene);
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::ptrdiff_t file_count() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace alidade::test
