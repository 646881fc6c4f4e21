// Pair lists, and matches as CSV.
#include <sstream>

#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

struct SetFolder {
  void add(const Texts& files) {
    for (const std::string& file : files) {
      std::filesystem::create_directories(std::filesystem::path(folder.path(file)).parent_path());
      folder.write(file, "");
    }
  }
  PairList read(const std::string& text) {
    return PairList(folder.path(), folder.write("pairs.txt", text));
  }
  /// Two for each pair.
  Texts files_in(const std::string& text) {
    const PairList list = read(text);
    const alidade_pair_list_info info = list.info();
    Texts files;
    for (const std::int32_t set : std::span(info.pairs, 2 * info.pair_count)) {
      files.emplace_back(info.files[set]);
    }
    return files;
  }

  TemporaryFolder folder;
};

Texts names_of(const PairList& list) {
  const alidade_pair_list_info info = list.info();
  return {info.names, info.names + info.set_count};
}

TEST_CASE_METHOD(SetFolder, "A folder's sets are its own .npy files, in natural order") {
  check_failure([&] { PairList(folder.path()); }, ALIDADE_NOT_FOUND, {"no .npy files"});
  check_failure([&] { PairList(folder.path("gone")); }, ALIDADE_NOT_FOUND, {"gone"});
  add({"img10.npy", "img2.npy", "img02.npy", "img.npy", "img2b.jpg.npy", "img0.npy", "z.NPY",
       "img100000000000000000000.npy", "._img2.npy", "notes.txt", "sub.npy/a.npy"});
  CHECK(names_of(PairList(folder.path())) == Texts{"img", "img0", "img02", "img2", "img2b.jpg",
                                                   "img10", "img100000000000000000000", "z.NPY"});
}

TEST_CASE_METHOD(SetFolder, "A pair list reads the same however it is saved") {
  add({"1.npy", "2.npy", "3.npy"});
  Texts texts = ways_to_save("1 2\n3 1\n");
  texts.insert(texts.end(), {"1,2\n3, 1\n", "1;2\n;\n3;1\n", "\"1\",\"2\",,\n,,,\n\"3\" \"1\"",
                             "1,2 # near\n3\t1\t\n"});
  for (const std::string& text : texts) {
    CAPTURE(text.substr(0, 60));
    CHECK(files_in(text) == Texts{"1.npy", "2.npy", "3.npy", "1.npy"});
  }
}

TEST_CASE_METHOD(SetFolder, "A pair list may name images, and names may hold any character") {
  add({"a.npy", "b.jpg.npy", "b.npy", "db/c.npy", "my d.npy", "e,f.npy", "g #1.npy", "h\"i.npy"});
  CHECK(files_in("a.JPG b.jpg\nb.npy db/c.png\ndb\\c.png a") ==
        Texts{"a.npy", "b.jpg.npy", "b.npy", "db/c.npy", "db/c.npy", "a.npy"});
  for (const char* text : {R"("my d.jpg" a)", "my d\ta", "my d.jpg,a", "my d ; a"}) {
    CHECK(files_in(text) == Texts{"my d.npy", "a.npy"});
  }
  CHECK(files_in("e,f a\n\"e,f\",g #1\n\"h\"\"i\" h\"i") ==
        Texts{"e,f.npy", "a.npy", "e,f.npy", "g #1.npy", "h\"i.npy", "h\"i.npy"});
  CHECK(names_of(read("a.jpg b\n./a.npy b.npy\n")) == Texts{"a.jpg", "b"});
}

TEST_CASE_METHOD(SetFolder, "A faulty pair list is refused with its line and the cause") {
  add({"a.npy", "b.npy", "17.npy"});
  for (const auto& row : std::vector<std::array<std::string, 3>>{
           {"a b\n\na c.jpg\n", ":3: ", R"("c.jpg.npy", "c.npy")"},
           {"# none\n", ":1: ", "no pairs"},
           {"a b\na\n", ":2: ", "two names"},
           {"a b 0.93\n", ":1: ", "two names"},
           {"\"a b\n", ":1: ", "two names"},
           {"query,train\na,b\n", ":1: ", "heading"},
           {"a 17.25\n", ":1: ", "\"17.25\""},
           {"a.jpg b\na.png b\n", ":2: ", "cannot both"},
           {"a caf\xE9\n", ":1: ", "beyond ASCII"},
           {"\xFF\xFE\x61\0 \0b\0"s, ":1: ", "UTF-8"}}) {
    check_failure([&] { read(row[0]); }, ALIDADE_BAD_FILE, {"pairs.txt" + row[1], row[2]});
  }
}

struct Result {
  [[nodiscard]] alidade_matches_info info() const {
    return {sizeof(alidade_matches_info), ALIDADE_CPU,    std::ssize(matches), matches.data(),
            std::ssize(offsets) - 1,      offsets.data(), pairs.data()};
  }

  std::vector<alidade_match> matches;
  std::vector<std::int64_t> offsets;
  std::vector<std::int32_t> pairs;
};

std::string csv_of(const Result& result, const std::vector<const char*>& names = {},
                   int threads = 0) {
  const TemporaryFolder folder;
  MatchWriter writer(folder.path("out.csv"), names.empty() ? nullptr : names.data(),
                     static_cast<std::int32_t>(names.size()), threads);
  writer.add(result.info());
  writer.finish();
  return folder.read("out.csv");
}

TEST_CASE("Whole distances are written as integers, and others with the fewest digits") {
  CHECK(csv_of({{{0, 1, 0},
                 {0, INT32_MAX, 100000},
                 {1, 0, 0.1F},
                 {2, 0, 1.0F / 3},
                 {3, 0, -1.17549435e-38F},
                 {4, 0, 3e38F},
                 {5, 0, INFINITY}},
                {0, 7},
                {0, 1}}) ==
        "query,train,distance\n0,1,0\n0,2147483647,100000\n1,0,0.1\n2,0,0.33333334\n"
        "3,0,-1.1754944e-38\n4,0,3e+38\n5,0,inf\n");
  CHECK(csv_of({}) == "query,train,distance\n");
}

TEST_CASE("Names in a CSV are quoted as it needs, and stay text in a spreadsheet") {
  for (const auto& [name, cell] :
       std::vector<std::pair<const char*, std::string>>{{"db/a-b c.jpg", "db/a-b c.jpg"},
                                                        {"a,b", "\"a,b\""},
                                                        {"a\"b\n", "\"a\"\"b\n\""},
                                                        {"=1+1", "\"'=1+1\""},
                                                        {" +1", "\"' +1\""},
                                                        {"-1", "\"'-1\""},
                                                        {"@a", "\"'@a\""},
                                                        {"'a", "\"''a\""}}) {
    CHECK(csv_of({{{1, 2, 3}}, {0, 1}, {1, 0}}, {"x", name}) ==
          "query_set,train_set,query,train,distance\n" + cell + ",x,1,2,3\n");
  }
}

TEST_CASE("A long CSV has each row under its own pair, on any number of threads") {
  Result result{{}, {0}, {}};
  std::ostringstream expected;
  expected << "query_set,train_set,query,train,distance\n";
  const std::vector names{"a", "bb", "ccc"};
  int pair = 0;
  for (const int count : {0, 16384, 0, 0, 1, 16383, 300000, 5, 0}) {
    const int query_set = pair % 3, train_set = pair / 3;
    for (int row = 0; row < count; ++row) {
      result.matches.push_back({row, pair, 7});
      expected << names[query_set] << ',' << names[train_set] << ',' << row << ',' << pair
               << ",7\n";
    }
    result.offsets.push_back(std::ssize(result.matches));
    result.pairs.insert(result.pairs.end(), {query_set, train_set});
    ++pair;
  }
  for (const int threads : {1, 0}) CHECK((csv_of(result, names, threads) == expected.str()));
}

TEST_CASE("A CSV that failed or was not finished leaves the old file") {
  TemporaryFolder folder;
  const std::string path = folder.write("out.csv", "precious");
  const Result result{{{1, 2, 3}}, {0, 1}, {0, 1}};
  MatchWriter(path).add(result.info());
  const char* name = "a";
  MatchWriter writer(path, &name, 1);
  check_failure([&] { writer.add(result.info()); }, ALIDADE_INVALID_ARGUMENT, {"the set 1"});
  check_failure([&] { writer.finish(); }, ALIDADE_INVALID_ARGUMENT, {"failed"});
  check_failure([&] { MatchWriter(path).add(Result{{{1, 2, 3}}, {0, 2}, {}}.info()); },
                ALIDADE_INVALID_ARGUMENT, {"offsets"});
  CHECK(folder.read("out.csv") == "precious");
  CHECK(folder.file_count() == 1);
}

}  // namespace
}  // namespace alidade::test
