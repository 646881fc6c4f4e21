// A fixture for running programs as a user does.
#pragma once

#include <cstdlib>
#include <sys/wait.h>

#include "tests/support/harness.hpp"

namespace alidade::test {

class Shell {
 public:
  Shell() { folder.write("scene.txt", small_scene()); }

  /// Runs a line in the folder, with the build's programs on the path. Returns its exit status.
  int run(const std::string& line) {
    const std::string script = "cd '" + folder.path() + "' && PATH='" + built("bin").string() +
                               "':$PATH && { " + line + "; } >stdout 2>stderr";
    const int status =
        std::system(script.c_str());  // NOLINT(concurrency-mt-unsafe,bugprone-command-processor)
    out = folder.read("stdout");
    err = folder.read("stderr");
    return WEXITSTATUS(status);
  }
  int solve(const std::string& arguments) {
    return run("alidade solve --device " + device_name() + " " + arguments);
  }

  TemporaryFolder folder;
  std::string out, err;
};

}  // namespace alidade::test
