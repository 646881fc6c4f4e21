// Writes a generated scene to standard output as a BAL file.
#include <cstdio>
#include <exception>
#include <string>

#include "tests/scenes/scene.hpp"

int main(int argc, char** argv) {
  using namespace alidade::scenes;
  try {
    if (argc != 6) throw std::invalid_argument("five arguments are needed");
    write_bal(generate({argv[1], std::stoi(argv[2]), std::stoi(argv[3]), std::stoll(argv[4]),
                        std::stoull(argv[5])}),
              stdout);
    return std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nusage: make_bal plaza|street CAMERAS POINTS OBSERVATIONS SEED\n",
                 error.what());
    return 2;
  }
}
