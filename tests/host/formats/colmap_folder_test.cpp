// How a COLMAP model's files are found, checked and written.
#include "tests/support/colmap_model.hpp"
#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

namespace fs = std::filesystem;

const std::string kTables[] = {"/cameras", "/images", "/points3D"};

struct Folders : TemporaryFolder {
  Folders() { model.write_text(path("in")); }

  [[nodiscard]] std::map<std::string, std::string> contents(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(path(name))) {
      files[entry.path().filename()] = entry.is_directory() ? "a folder" : read(entry.path());
    }
    return files;
  }
  void refused(const std::string& name, alidade_status status,
               std::initializer_list<std::string> words) const {
    check_failure([&] { const Problem problem(path(name)); }, status, words);
  }

  ColmapModel model = ColmapModel::generate();
};

TEST_CASE_METHOD(Folders, "A COLMAP model reads the same however it was saved, and is kept so") {
  const double expected = Solved(path("in")).summary.final_cost;
  std::vector<std::vector<std::string>> ways;
  for (const std::string& table : kTables) {
    const std::string text = read("in" + table + ".txt");
    ways.push_back(ways_to_save(text));
    ways.back().push_back(table == "/images" ? replaced(text, "\n\n", "\n") : text);
  }
  fs::create_directory(path("saved"));
  for (std::size_t way = 0; way < ways[0].size(); ++way) {
    CAPTURE(way);
    for (int i = 0; i < 3; ++i) write("saved" + kTables[i] + ".TXT", ways[i][way]);
    Solved(path("saved"), {}, Options().set("max_iterations", 0)).problem.write(path("out/"));
    CHECK((contents("out") == contents("saved")));
    Solved(path("saved")).problem.write(path("out"));
    CHECK(cost_of(path("out")) == Approx(expected).epsilon(1e-10));
  }
}

TEST_CASE_METHOD(Folders, "A COLMAP model's frames and its other encoding follow the solve") {
  model.write_text(path("in"), true);
  model.write_binary(path("in"), true);
  write("in/project.ini", "kept");
  const Solved solved(path("in"));
  CHECK_THAT(solved.problem.info().notes,
             Catch::Contains("project.ini") && !Catch::Contains("rigs"));
  solved.problem.write(path("out"));

  const ColmapModel result = ColmapModel::read_text(path("out"));
  CHECK(result.cost() == Approx(solved.summary.final_cost).epsilon(1e-10));
  result.write_binary(path("expected"), true);
  for (const auto& [name, bytes] : contents("expected")) CHECK((read("out/" + name) == bytes));
  const auto& pose = result.images.at(30).pose;
  CHECK(numbers_after(read("out/frames.txt"), "130 2") ==
        std::vector{pose[0], pose[1], pose[2], pose[3], pose[4], pose[5], pose[6], 1.0});
  CHECK(read("out/rigs.txt") == read("in/rigs.txt"));
  CHECK(read("out/project.ini") == "kept");
}

TEST_CASE_METHOD(Folders, "Text files of another state beside a binary model are left alone") {
  model.perturb(0.02, 1);
  model.write_binary(path("in"));
  const std::string before = read("in/images.txt");
  const Solved solved(path("in"));
  CHECK(solved.summary.initial_cost == Approx(model.cost()));
  CHECK_THAT(solved.problem.info().notes, Catch::Contains("text files are not the model"));
  solved.problem.write(path("in"));
  CHECK((read("in/images.txt") == before));
}

TEST_CASE_METHOD(Folders, "A COLMAP rig that a solve would bend is refused") {
  model.write_text(path("in"), true);
  const std::string frames = read("in/frames.txt");
  write("in/frames.txt", replaced(frames, "1 CAMERA 2 10", "2 CAMERA 2 10 CAMERA 5 20"));
  refused("in", ALIDADE_BAD_FILE, {"frames.txt:3: frame 110 has several images"});
  write("in/frames.txt", replaced(frames, "7 1 CAMERA 2 10", "8 1 CAMERA 2 10"));
  refused("in", ALIDADE_BAD_FILE, {"frame 110 is not where its image is"});
}

TEST_CASE_METHOD(Folders, "A fault in a COLMAP text file is reported with its place and cause") {
  const auto spoilt = [&](const std::string& name, const char* pattern, const char* by,
                          const std::string& message) {
    write("in/" + name, replaced(read("in/" + name), pattern, by));
    refused("in", ALIDADE_BAD_FILE, {message});
    model.write_text(path("in"));
  };
  spoilt("cameras.txt", "PINHOLE", "PIN", "cameras.txt:2: the camera model \"PIN\" is none of");
  spoilt("cameras.txt", " 240\n", "\n", "cameras.txt:2: the line ends where a camera's parameter");
  spoilt("cameras.txt", " 240\n", " 240 1\n", "cameras.txt:2: the next word is \"1\"");
  spoilt("cameras.txt", "\n5 ", "\n2 ", "cameras.txt:3: a camera's id is 2, which is taken");
  spoilt("cameras.txt", "\n9 ", "\n8 ", "images.txt:2: there is no camera 9 in cameras.txt");
  spoilt("images.txt", "\n5 1 ", "\n5 0 ", "images.txt:2: the quaternion is zero");
  spoilt("images.txt", "\n10.5 ", "\nnan ", "images.txt:5: a keypoint's x is \"nan\"");
  spoilt("images.txt", " 20.25 ", " 20,25 ", "images.txt:5: a keypoint's y is \"20,25\"");
  spoilt("images.txt", "\n60 .*\n.*\n", "\n", "the track of point 3 is not the keypoints");
  spoilt("points3D.txt", "\n6 .*", "", "images.txt:5: there is no point 6 in points3D.txt");
  spoilt("points3D.txt", " 60 40\n", " 60 4", "the track of point 1099511627776");
}

TEST_CASE_METHOD(Folders, "A COLMAP binary file that is cut or claims too much is refused") {
  model.write_binary(path("binary"), true);
  for (const std::string table : {"cameras", "images", "points3D", "frames"}) {
    const std::string name = "binary/" + table + ".bin";
    const std::string whole = read(name);
    for (std::size_t size = 0; size < whole.size(); size += 1 + size / 7) {
      write(name, whole.substr(0, size));
      refused("binary", ALIDADE_BAD_FILE, {name + ": at byte", "cut off"});
    }
    write(name, std::string(8, '\xff') + whole.substr(8));
    refused("binary", ALIDADE_BAD_FILE, {name + ": at byte 8", "18446744073709551615"});
    write(name, whole + "x");
    refused("binary", ALIDADE_BAD_FILE, {name, "goes on after"});
    write(name, whole);
  }
}

TEST_CASE_METHOD(Folders, "A path near a COLMAP model is answered with the right one") {
  refused("", ALIDADE_NOT_FOUND, {"holds no COLMAP model", "give one of: " + path("in")});
  refused("in/images.txt", ALIDADE_INVALID_ARGUMENT, {"give its folder, " + path("in")});
  fs::remove(path("in/points3D.txt"));
  refused("in", ALIDADE_NOT_FOUND, {"lacks points3D.txt"});
}

TEST_CASE_METHOD(Folders,
                 "Writing a COLMAP model destroys no other file, and mixes no two models") {
  write("in/project.ini", "new");
  fs::create_directories(path("in/dense"));
  const Solved solved(path("in"));
  solved.problem.write(path("in"));
  CHECK(contents("in").size() == 5);
  CHECK(cost_of(path("in")) == Approx(solved.summary.final_cost));

  fs::create_directory(path("out"));
  write("out/project.ini", "old");
  write("out/notes", "mine");
  solved.problem.write(path("out"));
  CHECK(contents("out").size() == 5);
  CHECK(read("out/project.ini") + read("out/notes") == "oldmine");

  model.write_binary(path("out"));
  const auto before = contents("out");
  for (const auto call : {&Problem::check_output, &Problem::write}) {
    const auto fails = [&](const char* name, alidade_status status, const char* cause) {
      check_failure([&] { (solved.problem.*call)(path(name)); }, status, {cause});
    };
    fails("out", ALIDADE_IO_ERROR, "cameras.bin is of another model");
    fails("out/notes", ALIDADE_IO_ERROR, "not a folder");
    fails("no/such", ALIDADE_NOT_FOUND, "cannot write");
  }
  CHECK((contents("out") == before));
}

TEST_CASE_METHOD(Folders, "A COLMAP folder appears whole or not at all") {
  const Solved solved(path("in"));
  const auto before = contents("in");
  for (const std::string& output : {path("new"), path("in")}) {
    // The cameras fit, and the images do not.
    CHECK(write_with_room_for(1000, solved.problem, output) == ALIDADE_IO_ERROR);
    CHECK(file_count() == 1);
    CHECK((contents("in") == before));
  }
}

}  // namespace
}  // namespace alidade::test
