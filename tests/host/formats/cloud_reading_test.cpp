#include <cmath>

#include "tests/scenes/data.hpp"
#include "tests/support/cloud_files.hpp"
#include "tests/support/files.hpp"

namespace alidade::test {
namespace {

using namespace std::string_literals;
using Byte = std::uint8_t;
using Cases = std::vector<std::pair<std::string, std::string>>;

const std::string kPcd =
    "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\n"
    "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA ascii\n1.5 2 3\n-4 5 6.25\n";
const std::string kPly =
    "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
    "property float z\nend_header\n1.5 2 3\n-4 5 6.25\n";

template <class T>
void check_sample(const CloudFile& file) {
  CHECK(values<T>(file, "x") == Values{1.5, -4});
  CHECK(values<T>(file, "y") == Values{2, 5});
  CHECK(values<T>(file, "z") == Values{3, 6.25});
}

TEST_CASE_METHOD(CloudFolder, "A cloud in text is read however an editor saved it") {
  for (const auto& [name, text] :
       Cases{{"é a.PCD", kPcd}, {"a.ply", kPly}, {"a.xyz", "1.5 2 3\n-4 5 6.25\n"}}) {
    for (const std::string& saved : ways_to_save(text)) {
      if (name == "a.ply" && saved[0] == '#') continue;
      CAPTURE(saved.substr(0, 300));
      (name == "a.xyz" ? check_sample<double> : check_sample<float>)(read(name, saved));
    }
  }
  for (const auto& [pattern, by] :
       Cases{{"(VERSION|SIZE|TYPE|COUNT|HEIGHT|VIEWPOINT|POINTS).*\n", ""},
             {"(WIDTH|HEIGHT).*\n", ""},
             {"FIELDS x y z", "columns X Y Z"},
             {"1.5", "+15E-1"}}) {
    check_sample<float>(read("a.pcd", replaced(kPcd, pattern, by)));
  }
  check_sample<float>(read("wrong.txt", replaced(kPly, "property float x", "PROPERTY Float32 X")));
  check_sample<double>(read("a.ply", replaced(kPly, "float y", "short y")));
}

TEST_CASE_METHOD(CloudFolder, "PCD's padding and the bytes after its points are passed over") {
  const std::string header =
      "FIELDS x _ y z _\nSIZE 4 1 4 8 1\nTYPE F U F F U\nCOUNT 1 4 1 1 3\nPOINTS 2\nDATA ";
  const std::string points =
      bytes_of(1.5F, -1, 2.F, 3.) + "abc" + bytes_of(-4.F, -1, 5.F, 6.25) + "abc";
  const std::string binary = header + "binary\n" + points;
  const std::string from_windows = replaced(header + "binary\n", "\n", "\r\n") + points;
  for (const std::string& bytes :
       {binary + "more", from_windows,
        header + "ascii\n1.5 0 0 0 0 2 3 0 0 0\n-4 0 0 0 0 5 6.25 0 0 0",
        header + "ascii\n1.5 2 3\n-4 5 6.25",
        // LZF's code n below 32 is followed by n + 1 plain bytes.
        header + "binary_compressed\n" +
            bytes_of(33, 32, Byte{31}, 1.5F, -4.F, 2.F, 5.F, 3., 6.25)}) {
    const CloudFile file = read("a.pcd", bytes);
    CHECK(names_of(file) == "x y z");
    check_sample<double>(file);
  }
}

TEST_CASE_METHOD(CloudFolder, "A packed colour is the same as a float and as an integer") {
  // The float 4210800 has the bits 0x4a8080e0.
  for (const std::string rest :
       {"F\nDATA ascii\n4.2108e+06", "F\nDATA ascii\n4210800", "F\nDATA ascii\n1.18011751e-38",
        "F\nDATA ascii\n8421600", "F\nDATA ascii\n4286611680", "U\nDATA ascii\n1249935584",
        "F\nDATA binary\n\xe0\x80\x80\xff"}) {
    CAPTURE(rest);
    const CloudFile file = read("a.pcd", "FIELDS rgb\nPOINTS 1\nTYPE " + rest);
    CHECK(names_of(file) == "red green blue");
    CHECK(values<Byte>(file, "red") == Values{0x80});
    CHECK(values<Byte>(file, "green") == Values{0x80});
    CHECK(values<Byte>(file, "blue") == Values{0xe0});
  }
}

TEST_CASE_METHOD(CloudFolder, "PLY's lists and other elements are passed over wherever they are") {
  const std::string header =
      " 1.0\nelement face 2\nproperty list ushort uchar corners\nproperty uchar flag\n"
      "element vertex 2\nproperty double x\nproperty list uchar short seen\nproperty double y\n"
      "property double z\nelement edge 1\nproperty int weight\nelement empty 0\nend_header\n";
  for (const bool big : {false, true}) {
    const auto part = [&](auto number) {
      const std::string bytes = bytes_of(number);
      return big ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
    };
    std::string bytes = "ply\nformat binary_"s + (big ? "big" : "little") + "_endian" + header;
    bytes += part(std::uint16_t{3}) + "abcf" + part(std::uint16_t{0}) + "f";
    bytes += part(1.5) + "\2aabb" + part(2.) + part(3.) + part(-4.) + '\0' + part(5.) + part(6.25) +
             part(7);
    const CloudFile file = read("a.ply", bytes);
    CHECK(names_of(file) == "x y z");
    check_sample<double>(file);
    CHECK(file.info().passed_over == R"("face", "edge", "seen")"s);
    check_refused("a.ply", bytes + "more", "4 bytes follow");
    for (std::size_t size = 0; size < bytes.size(); ++size)
      check_refused("a.ply", bytes.substr(0, size), "");
  }
  check_sample<double>(read(
      "a.ply", "ply\nformat ascii" + header + "3 0 1 2 1\n0 1\n1.5 2 8 9 2 3\n-4 0 5 6.25\n7"));
}

TEST_CASE_METHOD(CloudFolder, "A list of points is read with any separator, title and header") {
  for (const std::string text :
       {"1.5,2,3\n-4,5,6.25", "X, Y, Z,\n1.5, 2, 3,\n,,,\n-4, 5, 6.25,\n",
        "x;y;z\n1,5;2;3\n-4;5;6,25\n", "1,5 2 3\n-4 5 6,25\n", "1,5\t2,0\t3,0\n-4\t5\t6,25\n",
        "\"x\",\"y\",\"z\"\n\"1,5\",\"2\",\"3\"\n\"-4\",\"5\",\"6,25\"\n",
        "My first scan\n\n1.5 2 3\n-4 5 6.25\n",
        "Survey of 2024, north\nz,x,y\nm,m,m\n3,1.5,2\n6.25,-4,5\n",
        "//X,Y,Z\n2\n1.5,2,3\n-4,5,6.25\n", "1\n1.5 2 3\n1\n-4 5 6.25\n",
        "# columns: id x y z\n1 1.5 2 3\n2 -4 5 6.25\n", ",x,y,z\n0,1.5,2,3\n1,-4,5,6.25\n",
        "Northing (m)\tEasting (m)\tElevation (m)\n2\t1.5\t3\n5\t-4\t6.25\n",
        "x,y,z,time\n1.5,2,3,\n-4,5,6.25,1\n"}) {
    CAPTURE(text);
    check_sample<double>(read("a.csv", text));
  }
}

TEST_CASE_METHOD(CloudFolder, "A list's columns keep their digits and get their meanings") {
  const CloudFile far = read("a.csv",
                             "x,y,z,R,G,B,stamp,mixed,nx\n500000.123,5400000.456,nan,1,2,300,"
                             "1700000000123456789,1,0\n0,0,0,4,5,6,18446744073709551615,0.5,1\n");
  CHECK(names_of(far) == "x y z red green blue stamp mixed normal_x");
  CHECK(values(far, "y") == Values{5400000.456, 0});
  CHECK(std::isnan(values(far, "z")[0]));
  CHECK(values<std::uint16_t>(far, "blue") == Values{300, 6});
  CHECK(field<std::uint64_t>(far, "stamp") ==
        std::vector<std::uint64_t>{1700000000123456789, UINT64_MAX});
  CHECK(values(far, "mixed") == Values{1, 0.5});
  CHECK(names_of(read("a.pts", "1\n1 2 3 -900 4 5 6\n")) == "x y z intensity red green blue");
  CHECK(names_of(read("a.xyz", "1 2 3 200 100 0\n")) == "x y z red green blue");
  CHECK(names_of(read("a.xyz", "1 2 3 0.6 0 -0.8\n")) == "x y z normal_x normal_y normal_z");
  CHECK(names_of(read("a.xyz", "1 2 3 0 0 1\n")) == "x y z column_4 column_5 column_6");
  CHECK(names_of(read("a.csv", "x,y,z,r\n1,2,3,4\n")) == "x y z r");
  CHECK(names_of(read("a.csv", "x,y,z,1,2,3,4\n1,2,3,4,5,6,7\n")) == "x y z 1 2 3 4");
  const CloudFile noted =
      read("a.csv", "name,x,y,z,note,t\nP1,1.5,2,3,,1\nP2,-4,5,6.25,\"a, b\",2\n");
  check_sample<double>(noted);
  CHECK(values<std::int64_t>(noted, "t") == Values{1, 2});
  CHECK(noted.info().passed_over == R"("name", "note")"s);
}

TEST_CASE_METHOD(CloudFolder, "A damaged or ambiguous cloud is refused with the place and cause") {
  for (const auto& [text, cause] : Cases{{"1 2.O 3\n4 5 6\n", R"(:1: "y" is "2.O")"},
                                         {"1 2 3\n4 5\n", ":2: the line ends where \"z\""},
                                         {"1 2 3\n4 5 6 7\n", ":2: the line goes on"},
                                         {"1,5;2;3\n1.234,5;2;3\n", "decimal mark"},
                                         {"x,y,z\n1,5,2,5,3,5\n", ":1: the header has 3 names"},
                                         {"3\n1 2 3\n", "1 of the 3 points"},
                                         {"1\n1 2 3\n4 5 6\n", "goes on after"},
                                         {"1 5 6 7\n2 8 9 1\n3 2 3 4\n", "counts up"},
                                         {"1 2\n", "from 3"},
                                         {"#N/A,2,3\n1,2,3\n", ":1:"},
                                         {"1,2,3\n#DIV/0!,2,3\n", ":2:"},
                                         {"", "no line of numbers"},
                                         {"x,y,z,x\n1,2,3,4\n", "two fields"},
                                         {"1 2 3\n1 2 1e999\n", "1e999"},
                                         {"1\0 \0"s, "UTF-8"}}) {
    check_refused("a.txt", text, cause);
  }
  const std::string huge = "FIELDS x\nPOINTS 1000000000\nDATA ";
  for (const auto& [text, cause] :
       Cases{{replaced(kPcd, "POINTS 2", "POINTS 3"), "WIDTH 2 times HEIGHT 1"},
             {replaced(kPcd, "SIZE 4 4 4", "SIZE 4 4"), ":3: size has 2 values"},
             {replaced(kPcd, "SIZE 4 4 4", "SIZE 4 4 3"), "PCD does not have"},
             {replaced(kPcd, "F F F", "U F F"), R"(:11: "x" is "1.5", which uint32)"},
             {replaced(kPcd, "1 1 1", "1 1 9000000000000000000"), "more than 65536"},
             {replaced(kPcd, "-4.*\n", ""), "1 of its 2 points"},
             {kPcd + "7 8 9\n", ":13: the file goes on"},
             {huge + "ascii\n1\n", "cut off"},
             {huge + "binary\nabcd", "cut off"},
             {huge + "binary_compressed\n" + bytes_of(4, 4000000000U, 0), "damaged"},
             {"FIELDS x\nPOINTS 1\nDATA binary_compressed\n" + bytes_of(4, 4, -1), "damaged"}}) {
    check_refused("a.pcd", text, cause);
  }
  check_refused("a.ply", replaced(kPly, "vertex 2", "vertex 9000000000000000000"), "cut off");
  check_refused("a.ply", replaced(kPly, "float z", "real z"), ":6: \"real\" is no type");
  check_refused("a.bin", std::string(20, 'a'), "not whole points");
  check_refused("a.e57", "ASTM-E57", "format is not known");
}

TEST_CASE_METHOD(CloudFolder, "Every point format of LAS is read as the standard lays it out") {
  constexpr int kSizes[] = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
  constexpr int kColours[] = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
  for (int format = 0; format <= 10; ++format) {
    CAPTURE(format);
    const int minor = std::min(format, 4);
    const std::uint16_t size = minor == 4 ? 375 : minor == 3 ? 235 : 227;
    std::string bytes(size + 54 + 192 + kSizes[format] + 3, '\0');
    const auto set = [&](int place, const std::string& part) {
      bytes.replace(place, part.size(), part);
    };
    const int point = size + 54 + 192;
    set(0, "LASF");
    set(24, bytes_of(Byte{1}, static_cast<Byte>(minor)));
    set(94, bytes_of(size, point, 1, static_cast<Byte>(format),
                     static_cast<std::uint16_t>(kSizes[format] + 3)));
    set(minor == 4 ? 247 : 107, "\1");
    set(131, bytes_of(0.25, 0.5, 1., 500000., 5400000., 0.));
    set(size + 2, "LASF_Spec\0\0\0\0\0\0\0\4\0\xc0"s);
    set(size + 54 + 2, "\4\x08Pulse width");
    set(size + 54 + 112, bytes_of(0.5));
    set(point, bytes_of(5, -1, 7) + (format < 6 ? "\0\1\x1a\x89"s : "\0\1\x32\x04\x09"s));
    if (kColours[format] > 0) set(point + kColours[format], "\1\0\2\0\xff\xff"s);
    set(point + kSizes[format], "\xfd\xff\x2a");

    const CloudFile file = read("a.las", bytes);
    for (const CloudFile& one : {read("a.las", bytes), again("b.las", file.view(), {}, &file)}) {
      CHECK(one.info().las_point_format == format);
      CHECK(one.info().las_scale[1] == 0.5);
      CHECK(values(one, "x") == Values{500001.25});
      CHECK(values(one, "y") == Values{5399999.5});
      CHECK(values<std::uint16_t>(one, "intensity") == Values{256});
      CHECK(values(one, "Pulse width") == Values{-1.5});
      for (const auto& [name, value] : {std::pair{"return_number", 2.},
                                        {"number_of_returns", 3},
                                        {"classification", 9},
                                        {"withheld", 1},
                                        {"synthetic", 0},
                                        {"extra_bytes", 42}}) {
        CHECK(values<Byte>(one, name) == Values{value});
      }
      if (kColours[format] > 0) CHECK(values<std::uint16_t>(one, "blue") == Values{65535});
    }
    for (std::size_t cut = 1; cut < bytes.size(); cut += 29) {
      check_refused("a.las", bytes.substr(0, bytes.size() - cut), "");
    }
    set(104, bytes_of(static_cast<Byte>(128 + format)));
    check_refused("a.laz", bytes, "LAZ");
  }
}

TEST_CASE_METHOD(CloudFolder, "The public clouds load with the points that PCL finds") {
  const auto clouds = scenes::data_folder() / "clouds";
  if (skipped(!exists(clouds), "no public clouds")) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(clouds)) {
    if (entry.is_directory() || entry.path().extension() == ".txt") continue;
    CAPTURE(entry.path());
    const CloudFile file(entry.path());
    CHECK(file.view().point_count > 0);
    const CloudFile copy = again("a" + entry.path().extension().string(), file.view(), {}, &file);
    CHECK(names_of(copy) == names_of(file));
    CHECK(copy.info().width == file.info().width);
  }
  for (const auto& [name, count] : {std::pair{"cupcl_sample.pcd", 119978},
                                    {"office1.pcd", 307200},
                                    {"milk_color.pcd", 13704},
                                    {"pcl_logo.pcd", 12909},
                                    {"nebula_vlp16.pcd", 14831},
                                    {"isprs_samp11-utm.pcd", 38010},
                                    {"vesta_5002.ply", 5002}}) {
    CHECK(CloudFile(clouds / name).view().point_count == count);
  }
  const CloudFile office(clouds / "office1.pcd");
  CHECK(office.info().height == 480);
  CHECK(std::ranges::count_if(field<float>(office, "z"),
                              [](float z) { return std::isfinite(z); }) == 254456);

  const Values shelf = values(CloudFile(clouds / "platonic_shelf_big_endian.ply"), "x");
  CHECK(std::ranges::max(shelf) > std::ranges::min(shelf));
  check_near(values(CloudFile(clouds / "platonic_shelf_ascii.ply"), "x"), shelf, 1e-5);
  const Values north = values(CloudFile(clouds / "autzen-utm.pcd"), "y");
  CHECK(std::ranges::min(north) > 4.8e6);
  CHECK(std::ranges::any_of(north, [](double y) { return static_cast<float>(y) != y; }));

  const CloudFile survey(clouds / "test1_4.las");
  const CloudFile copy = again("a.las", survey.view(), {}, &survey);
  CHECK(values(copy, "x") == values(survey, "x"));
  const alidade_las_record system = copy.las_records().at(0);
  CHECK(system.number == 2112);
  CHECK(std::string_view(static_cast<const char*>(system.data), system.size)
            .starts_with("PROJCS[\"NAD83"));
}

}  // namespace
}  // namespace alidade::test
