#include <bit>
#include <cmath>

#include "tests/scenes/random.hpp"
#include "tests/support/cloud_files.hpp"

namespace alidade::test {
namespace {

using Byte = std::uint8_t;
using Word = std::uint16_t;

Options with(const char* name, const char* value) {
  Options options;
  options.set(name, value);
  return options;
}

/// Any bits but those of NaN.
template <class T>
std::vector<T> any_values(scenes::Random& random, int count) {
  std::vector<T> all(count);
  for (T& value : all) {
    const std::uint64_t bits = random.bits();
    std::memcpy(&value, &bits, sizeof value);
    if (std::isnan(value)) value = -T{0};
  }
  return all;
}

template <class T>
bool same_bits(const std::vector<T>& one, const std::vector<T>& other) {
  return std::ranges::equal(one, other, [](T a, T b) { return bytes_of(a) == bytes_of(b); });
}

TEST_CASE_METHOD(CloudFolder, "A cloud reads back to the same bits in every format and encoding") {
  for (const int seed : seeds(4)) {
    scenes::Random random(seed);
    const int count = seed == 1 ? 6000 : 1 + random.below(50);
    auto x = any_values<double>(random, count);
    x[0] = seed == 2 ? -0.0 : -std::numeric_limits<double>::infinity();
    const auto curvature = any_values<float>(random, count);
    const auto feature = any_values<std::int16_t>(random, 3 * count);
    const auto label = any_values<std::uint32_t>(random, count);
    const auto red = any_values<Byte>(random, count);
    const auto blue = any_values<Byte>(random, count);
    MadeCloud cloud;
    cloud.add("blue", blue).at(x).add("red", red).add("green", blue).add("feature", feature, 3);
    cloud.add("curvature", curvature).add("label", label).add("normal_x", x);
    if (seed % 2 == 0) cloud.add("alpha", red);
    for (const auto& [name, encoding] : {std::pair{"a.pcd", "ascii"},
                                         {"a.pcd", "binary"},
                                         {"a.pcd", "compressed"},
                                         {"a.ply", "ascii"},
                                         {"a.ply", "binary"},
                                         {"a.csv", "ascii"},
                                         {"a.tsv", "ascii"},
                                         {"a.xyz", "ascii"},
                                         {"a.pts", "ascii"}}) {
      CAPTURE(seed, name, encoding);
      const CloudFile file = again(name, cloud.view(), with("encoding", encoding));
      CHECK(file.info().encoding == std::string(encoding));
      CHECK(file.view().field_count == cloud.view().field_count);
      CHECK(same_bits(field<double>(file, "z"), x));
      CHECK(same_bits(field<double>(file, "normal_x"), x));
      CHECK(field<Byte>(file, "red") == red);
      CHECK(field<Byte>(file, "blue") == blue);
      if (name == std::string("a.pcd") || name == std::string("a.ply")) {
        CHECK(same_bits(field<float>(file, "curvature"), curvature));
        CHECK(field<std::int16_t>(file, "feature") == feature);
        CHECK(field<std::uint32_t>(file, "label") == label);
      } else {
        CHECK(same_bits(values(file, "curvature"), Values(curvature.begin(), curvature.end())));
        CHECK(values<std::int64_t>(file, "feature") == Values(feature.begin(), feature.end()));
      }
    }
  }
}

TEST_CASE_METHOD(CloudFolder, "A cloud without points is written and read in every format") {
  MadeCloud cloud;
  cloud.at<float>({});
  for (const char* name : {"a.pcd", "a.ply", "a.las", "a.bin", "a.csv", "a.xyz", "a.pts"}) {
    const CloudFile file = again(name, cloud.view());
    CHECK(file.view().point_count == 0);
    CHECK(names_of(file).starts_with("x y z"));
  }
  CHECK(again("a.pcd", cloud.view(), with("encoding", "compressed")).view().point_count == 0);
}

TEST_CASE_METHOD(CloudFolder, "A cloud's files are spelt as other programs expect") {
  MadeCloud cloud;
  cloud.at<float>({0.5}).add<std::uint32_t>("rgb", {0x010203});
  const auto bytes = [&](const char* name, const Options& options) {
    write_cloud(folder.path(name), cloud.view(), options);
    return folder.read(name);
  };
  CHECK(bytes("a.pcd", {})
            .ends_with(
                "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 1\nHEIGHT 1\n"
                "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA binary\n" +
                bytes_of(.5F, .5F, .5F, 0xff010203)));
  CHECK(bytes("a.bin", with("drop", "fields")) == bytes_of(.5F, .5F, .5F, 0.F));
  cloud.add<Word>("=a,\"b\"", {0xc100}, 1, ALIDADE_FLOAT16)
      .add<Word>("@c", {0x4040}, 1, ALIDADE_BFLOAT16);
  CHECK(bytes("a", with("format", "csv")) ==
        "x,y,z,red,green,blue,\"'=a,\"\"b\"\"\",\"'@c\"\n0.5,0.5,0.5,1,2,3,-2.5,3.0\n");
  CHECK(names_of(CloudFile(folder.path("a"), with("format", "csv"))) ==
        "x y z red green blue =a,\"b\" @c");
}

TEST_CASE_METHOD(CloudFolder, "An organised cloud keeps its shape while it keeps its points") {
  const CloudFile like =
      read("a.pcd", "FIELDS x\nWIDTH 1\nHEIGHT 2\nVIEWPOINT 1 2 3 0 1 0 0\nDATA ascii\n1\n2\n");
  CHECK(again("a.pcd", like.view(), {}, &like).info().height == 2);
  const CloudFile other = again("b.pcd", MadeCloud().at({1., 2., 3.}).view(), {}, &like);
  const alidade_cloud_file_info info = other.info();
  CHECK((info.width == 3 && info.height == 1));
  CHECK(Values(info.viewpoint, info.viewpoint + 7) == Values{1, 2, 3, 0, 1, 0, 0});
}

TEST_CASE_METHOD(CloudFolder, "LAS gets a grid, a point format and extra bytes that hold a cloud") {
  const Values far = {5400000.1234, 5400100.0001};
  MadeCloud cloud;
  cloud.at(far).add<Byte>("red", {255, 1}).add<int>("Classification", {2, 200});
  cloud.add<float>("intensity", {0.25, 1}).add<float>("feature", {1, 2, 3, 4}, 2);
  const CloudFile file = again("a.las", cloud.view());
  CHECK(file.info().las_scale[0] == 1e-4);
  CHECK(file.info().las_point_format == 7);
  check_near(values(file, "x"), far, 2e-9);
  CHECK(values<Word>(file, "red") == Values{65535, 257});
  CHECK(values<Byte>(file, "classification") == Values{2, 200});
  CHECK(values<float>(file, "intensity") == Values{0.25, 1});
  CHECK(values<float>(file, "feature") == Values{1, 2, 3, 4});
  CHECK(values<Word>(again("a.pcd", file.view()), "red") == Values{65535, 257});

  const CloudFile rounded =
      again("b.las", MadeCloud().at({5400000 + 1. / 3}).view(), with("drop", "precision"), &file);
  check_near(values(rounded, "x"), {5400000.3333}, 2e-9);
}

TEST_CASE_METHOD(CloudFolder, "What a format cannot hold is named, and the old file stays") {
  const auto check = [&](const char* name, const MadeCloud& cloud, const char* cause,
                         const char* cure) {
    const std::string path = folder.write(name, "old");
    const auto files = folder.file_count();
    check_failure([&] { write_cloud(path, cloud.view()); }, ALIDADE_INVALID_ARGUMENT,
                  {name, cause});
    CHECK(folder.read(name) == "old");
    CHECK(folder.file_count() == files);
    const bool curable = cure != nullptr;
    const Options options = with("drop", curable ? cure : "both");
    const alidade_cloud_view view = cloud.view();
    CHECK((alidade_cloud_file_write(path.c_str(), &view, nullptr, options.get(), nullptr) ==
           ALIDADE_OK) == curable);
  };
  check("a.bin", MadeCloud().at({1., 0.1}), "\"x\" of point 1 is 0.1", "precision");
  check("a.bin", MadeCloud().at({1e300}), "float32", nullptr);
  check("a.bin", MadeCloud().at({1.}).add<int>("label", {1}), "\"label\" would be lost", "fields");
  check("a.ply", MadeCloud().at({1.}).add<std::int64_t>("stamp", {INT64_MAX}), "\"stamp\"",
        "precision");
  check("a.las", MadeCloud().at({0., 100. / 3}), "in steps of 1e-08", "precision");
  check("a.las", MadeCloud().at({0., std::nan("")}), "x of point 1 is nan", nullptr);
  check("a.las", MadeCloud().at({1.}).add<int>("a_name_of_more_than_thirty_two_bytes", {1}),
        "32 bytes", "fields");
  check("a.xyz", MadeCloud().add<int>("x", {1}), "needs the field y", nullptr);
  check("a.csv", MadeCloud().add<int>("x", {1}), "three values", nullptr);
  check("a.laz", MadeCloud().at({1.}), "LAZ", nullptr);
}

TEST_CASE_METHOD(CloudFolder, "A faulty view or option is refused before a cloud is written") {
  MadeCloud cloud;
  const auto check = [&](const char* cause, const Options& options = {}) {
    check_failure([&] { write_cloud(folder.path("a.ply"), cloud.view(), options); },
                  ALIDADE_INVALID_ARGUMENT, {cause});
  };
  check("field_count is 0");
  cloud.at({1.});
  check("only: ascii, binary", with("encoding", "compressed"));
  alidade_array& y = cloud.arrays[1];
  const alidade_array good = y;
  const auto check_with = [&](auto& member, auto value, const char* cause) {
    member = value;
    check(cause);
    y = good;
  };
  check_with(y.device, ALIDADE_CUDA, "\"y\" is on a device");
  check_with(y.rank, 3, "rank");
  check_with(y.shape[0], 2, "2 rows");
  check_with(y.type, 99, "element type");
  check_with(y.data, nullptr, "NULL");
  check_with(y.struct_size, 4, "struct_size");
  cloud.add<int>("y", {1});
  check("two fields");
  cloud.add<int>("a\nb", {1});
  check("control character");
  CHECK(folder.file_count() == 0);
}

}  // namespace
}  // namespace alidade::test
