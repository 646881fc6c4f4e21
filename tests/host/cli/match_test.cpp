// `alidade match`, run as a user runs it.
#include <nlohmann/json.hpp>

#include "tests/support/npy_files.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using namespace std::string_literals;
using Catch::Contains;
using nlohmann::json;

/// The distances of q's rows to t's are {1, 2} and {0, 3}.
class MatchShell : public Shell {
 public:
  MatchShell() {
    folder.write("q.npy", npy("|u1", "2, 1", "\6\7"));
    folder.write("t.npy", npy("|u1", "2, 1", "\7\0"s));
    run("mkdir sets points");
  }

  int match(const std::string& arguments) {
    return run("alidade match --device " + device_name() + " " + arguments);
  }
  /// Without the header, and with a space after each.
  std::string rows(const std::string& arguments) {
    const int status = match(arguments);
    CAPTURE(arguments, err);
    REQUIRE(status == 0);
    CHECK(err.empty());
    std::string text = out.substr(out.find('\n') + 1);
    std::ranges::replace(text, '\n', ' ');
    return text;
  }
  void check_refused(const std::string& arguments, std::initializer_list<std::string> words) {
    CAPTURE(arguments);
    CHECK(match(arguments) == 1);
    CHECK(out.empty());
    for (const std::string& word : words) CHECK_THAT(err, Contains(word));
  }
};

TEST_CASE_METHOD(MatchShell, "alidade match prints CSV, and takes the options as flags") {
  REQUIRE(match("q.npy t.npy") == 0);
  CHECK(out == "query,train,distance\n0,0,1\n1,0,0\n");
  CHECK(rows("q.npy t.npy -k 2") == "0,0,1 0,1,2 1,0,0 1,1,3 ");
  CHECK(rows("--cross-check q.npy t.npy") == "1,0,0 ");
  CHECK(rows("q.npy t.npy --ratio 0.5") == "1,0,0 ");
  CHECK(rows("q.npy t.npy --radius 2") == "0,0,1 0,1,2 1,0,0 ");
  CHECK(rows("q.npy t.npy --radius 2 -k 1") == "0,0,1 1,0,0 ");
  CHECK(rows("q.npy t.npy --max-distance 0") == "1,0,0 ");
  CHECK(rows("q.npy t.npy --metric l2 -k 2") == "0,0,1 0,1,6 1,0,0 1,1,7 ");
  CHECK(run("cat t.npy | alidade match q.npy /dev/stdin | tail -n 1") == 0);
  CHECK(out == "1,0,0\n");
}

TEST_CASE_METHOD(MatchShell, "alidade match writes a file once, and reports as JSON") {
  REQUIRE(match("q.npy t.npy -o out.csv --json --repeat 3 --threads 1") == 0);
  CHECK(folder.read("out.csv") == "query,train,distance\n0,0,1\n1,0,0\n");
  const json result = json::parse(out);
  CHECK(result["matches"] == 2);
  CHECK(result["pairs"] == 1);
  CHECK(result["device"] == (on_cuda() ? "cuda:0" : "cpu"));
  CHECK(result["seconds"]["match"] > 0);

  REQUIRE(run("alidade match q.npy t.npy --json") == 0);
  CHECK(json::parse(out)["device"] == "cpu");
  CHECK(json::parse(out)["cuda_failure"].get<std::string>().empty());
}

TEST_CASE_METHOD(MatchShell, "alidade match gives descriptors a type that the metric takes") {
  // The rows (0, 0) and (1, 1).
  folder.write("f2.npy", npy("<f2", "2, 2", std::vector<std::uint16_t>{0, 0, 0x3C00, 0x3C00}));
  folder.write("f8.npy", npy("<f8", "2, 2", std::vector<double>{0, 1, 0, 1}, true));
  folder.write("i8.npy", npy("<i8", "2, 2", std::vector<std::int64_t>{0, 0, 1, 1}));
  const std::string euclidean = "0,0,0 0,1,1.4142135 1,1,0 1,0,1.4142135 ";
  CHECK(rows("f2.npy f2.npy -k 2") == euclidean);
  CHECK(rows("f8.npy f8.npy -k 2") == euclidean);
  CHECK(rows("i8.npy i8.npy -k 2 --metric l2") == euclidean);
  CHECK(rows("i8.npy i8.npy -k 2 --metric hamming") == "0,0,0 0,1,2 1,1,0 1,0,2 ");
  check_refused("i8.npy i8.npy", {"i8.npy", "int64", "--metric"});
  check_refused("f8.npy f8.npy --metric hamming", {"f8.npy", "float64", "takes uint8"});
  check_refused("q.npy t.npy --metric taxi", {"taxi", "hamming"});
}

TEST_CASE_METHOD(MatchShell, "Descriptors that disagree are refused with both files' names") {
  folder.write("out.csv", "precious");
  folder.write("wide.npy", npy("|u1", "1, 3", "abc"));
  folder.write("real.npy", npy("<f4", "1, 1", "abcd"));
  folder.write("flat.npy", npy("|u1", "3,", "abc"));
  check_refused("q.npy wide.npy -o out.csv",
                {"q.npy has rows of 1 uint8", "wide.npy has rows of 3 uint8"});
  check_refused("real.npy t.npy", {"real.npy has rows of 1 float32", "t.npy has rows of 1 uint8"});
  check_refused("flat.npy t.npy", {"flat.npy has the shape (3,)"});
  check_refused("q.npy gone.npy", {"gone.npy"});
  check_refused("q.npy t.npy -o no/out.csv", {"cannot write no/out.csv"});
  check_refused("q.npy t.npy >/dev/full", {"cannot write standard output"});
  CHECK(folder.read("out.csv") == "precious");
}

TEST_CASE_METHOD(MatchShell, "An image without features has no matches, however it was saved") {
  run("cp q.npy sets/1.npy; cp t.npy sets/3.npy");
  for (const std::string& file :
       {npy("<f8", "0,", ""), npy("|u1", "0, 32", ""), pickled_npy("N")}) {
    folder.write("sets/2.npy", file);
    CHECK(rows("sets") == "1,3,0,0,1 1,3,1,0,0 ");
    CHECK(rows("sets/2.npy sets/2.npy").empty());
  }
}

TEST_CASE_METHOD(MatchShell, "A folder is matched in all pairs, in sequence, or as listed") {
  folder.write("sets/9.npy", npy("|u1", "1, 1", "\1"));
  folder.write("sets/10.npy", npy("|u1", "1, 1", "\3"));
  folder.write("sets/11.jpg.npy", npy("|u1", "1, 1", "\17"));
  const std::string all = "9,10,0,0,1 9,11.jpg,0,0,3 10,11.jpg,0,0,2 ";
  CHECK(rows("sets") == all);
  CHECK_THAT(out, Catch::StartsWith("query_set,train_set,query,train,distance\n"));
  CHECK(rows("sets/ --overlap 9") == all);
  CHECK(rows("sets --overlap 1") == "9,10,0,0,1 10,11.jpg,0,0,2 ");

  folder.write("sets/junk.npy", "junk");
  check_refused("sets", {"sets/junk.npy"});
  folder.write("pairs.txt", "11.jpg 9.jpg\n9.jpg 9.jpg\n");
  CHECK(rows("sets --pairs pairs.txt") == "11.jpg,9.jpg,0,0,3 9.jpg,9.jpg,0,0,0 ");
  run("cp q.npy points");
  CHECK(rows("points").empty());
}

TEST_CASE_METHOD(MatchShell, "A mask or a guide leaves only the matches that it allows") {
  folder.write("mask.npy", npy("|b1", "2, 2", "\0\1\0\0"s));
  folder.write("row.npy", npy("<f8", "1, 2", std::vector<double>{0, 1}));
  CHECK(rows("q.npy t.npy --mask mask.npy") == "0,1,2 ");
  CHECK(rows("q.npy t.npy --mask row.npy") == "0,1,2 1,1,3 ");
  folder.write("mask.npy", npy("|u1", "3, 1", "abc"));
  check_refused("q.npy t.npy --mask mask.npy", {"mask.npy has the shape (3, 1)", "(2, 2)"});

  folder.write("qk.npy", npy("<f4", "2, 1, 2", std::vector<float>{0, 0, 50, 0}));
  folder.write("tk.npy", npy("<i4", "2, 2", std::vector{100, 0, 51, 0}));
  folder.write("h.npy", npy("<i4", "3, 3", std::vector{1, 0, 0, 0, 1, 0, 50, 0, 1}, true));
  const std::string guided = "q.npy t.npy --guide-distance 2 --query-keypoints qk.npy ";
  CHECK(rows(guided + "--train-keypoints tk.npy --guide window") == "1,1,3 ");
  CHECK(rows(guided + "--train-keypoints tk.npy --guide homography --geometry h.npy") ==
        "0,1,2 1,0,0 ");
  check_refused(guided + "--train-keypoints row.npy --guide window",
                {"row.npy", "t.npy", "(2, 2)"});
  check_refused(guided + "--train-keypoints tk.npy --guide epipolar --geometry tk.npy",
                {"tk.npy", "(3, 3)"});
}

TEST_CASE_METHOD(MatchShell, "Each pair keeps its own geometry through many batches") {
  constexpr int kRows = 100, kPairs = 1000;
  std::vector<float> points, shifts;
  for (int row = 0; row < kRows; ++row) points.insert(points.end(), {static_cast<float>(row), 0});
  std::string list, expected;
  for (int pair = 0; pair < kPairs; ++pair) {
    const int shift = kRows - 1 - pair % 7;
    shifts.insert(shifts.end(), {1, 0, static_cast<float>(shift), 0, 1, 0, 0, 0, 1});
    list += "a a\n";
    for (int row = 0; row + shift < kRows; ++row) {
      expected += "a,a," + std::to_string(row) + "," + std::to_string(row + shift) + ",0 ";
    }
  }
  folder.write("sets/a.npy", npy("|u1", "100, 1", std::string(kRows, 'a')));
  folder.write("points/a.npy", npy("<f4", "100, 2", points));
  folder.write("h.npy", npy("<f4", "1000, 3, 3", shifts));
  folder.write("pairs.txt", list);
  CHECK((rows("sets --pairs pairs.txt --keypoints points --geometry h.npy --guide homography "
              "--guide-distance 0.25") == expected));
}

TEST_CASE_METHOD(MatchShell, "Ctrl-C leaves no part of a CSV, and a terminal shows progress") {
  // Left alone, this would take minutes.
  folder.write("sets/a.npy", npy("|u1", "20000, 1", std::string(20000, 'a')));
  folder.write("match.sh",
               "echo $$ >pid\n"
               "exec env --default-signal=INT alidade match sets --pairs pairs.txt --device cpu "
               "--ratio 0.5 -o points/out.csv\n");
  run("yes a a | head -n 10000 >pairs.txt; "
      "(timeout 60 sh -c 'until [ -n \"$(ls -A points)\" ]; do sleep 0.01; done'; "
      "kill -INT $(cat pid)) & sh match.sh; wait");
  CHECK_THAT(err, Contains("interrupted; nothing was written"));
  CHECK(std::filesystem::is_empty(folder.path("points")));

  run("cp q.npy t.npy points; script -qec 'alidade match points >out.csv' /dev/null </dev/null");
  CHECK_THAT(out, Contains("1 of 1 pairs") && Contains("2 matches on cpu"));
  CHECK(folder.read("out.csv") ==
        "query_set,train_set,query,train,distance\nq,t,0,0,1\nq,t,1,0,0\n");
}

TEST_CASE_METHOD(MatchShell, "Flags of alidade match that do not go together exit with 2") {
  folder.write("pairs.txt", "precious");
  for (const std::string arguments :
       {"", "q.npy", "q.npy t.npy q.npy", "sets pairs.txt", "q.npy t.npy -k -1",
        "q.npy t.npy --ratio 2", "q.npy t.npy --overlap 1", "sets --overlap -1",
        "sets --pairs pairs.txt --overlap 1", "sets --mask q.npy", "sets --keypoints points",
        "sets --guide window", "sets --guide epipolar --keypoints points", "sets --geometry q.npy",
        "q.npy t.npy --guide window --query-keypoints q.npy", "q.npy t.npy -o t.npy",
        "sets --pairs pairs.txt -o ./pairs.txt"}) {
    CAPTURE(arguments);
    CHECK(match(arguments) == 2);
    CHECK_FALSE(err.empty());
  }
}

TEST_CASE_METHOD(Shell, "alidade plugins lists matchers with the types that they take") {
  REQUIRE(run("alidade plugins") == 0);
  CHECK_THAT(out, Contains("matcher l2 on cpu") && Contains("takes      uint8, float32\n"));
}

}  // namespace
}  // namespace alidade::test
