#include <numeric>

#include "tests/support/points.hpp"

namespace alidade::test {
namespace {

Options leaf(double size) { return std::move(Options().set("leaf", size)); }

struct Voxels : Filtering {
  void voxelise(const std::vector<TypedNumbers>& fields, const Options& options = leaf(1)) {
    apply("voxel-grid", fields, options);
  }
  /// What one voxel makes of a field.
  long double merged(const TypedNumbers& field, const Options& options = leaf(1)) {
    voxelise(along_x(Numbers(field.values.size()), {field}), options);
    return got(field.name).at(0);
  }
};

TEST_CASE_METHOD(Voxels, "A large extent never returns the input unfiltered", "[clouds]") {
  const Numbers each{0, 0, 1300};
  voxelise(
      {{"x", ALIDADE_FLOAT32, each}, {"y", ALIDADE_FLOAT32, each}, {"z", ALIDADE_FLOAT32, each}},
      leaf(0.001));
  CHECK(got("z") == Numbers{0, 1300});
  voxelise(along_x({1e300, -1e300, 0.25, 1e300, 0.75, 1e17}, {}, ALIDADE_FLOAT64));
  CHECK(got("x") == Numbers{-1e300, 0.5, 1e17, 1e300});
}

TEST_CASE_METHOD(Voxels, "The grid is anchored at the origin, and floors", "[clouds]") {
  voxelise(along_x({0.05, -0.05}), leaf(0.1));
  CHECK(got("x") == Numbers{-0.05F, 0.05F});
}

TEST_CASE_METHOD(Voxels, "Colour is the root mean square, or PCL's mean", "[clouds]") {
  CHECK(merged({"red", ALIDADE_UINT8, {0, 255}}) == 180);
  CHECK(merged({"red", ALIDADE_UINT8, {0, 255}}, leaf(1).set("colour", "linear")) == 127);
  CHECK(merged({"blue", ALIDADE_UINT16, {0, 65535}}) == 46340);
  CHECK(merged({"green", ALIDADE_FLOAT32, {0.125, 0.875}}) == 0.625);
  CHECK(merged({"alpha", ALIDADE_UINT8, {0, 255}}) == 128);
  CHECK(merged({"red", ALIDADE_UINT8, {0, 0, 0, 255}}) == 128);  // 127.5
  CHECK(merged({"red", ALIDADE_UINT8, {0, 0, 0, 254, 255, 0, 0, 0}}) == 127);
}

TEST_CASE_METHOD(Voxels, "Identifiers vote, and measures are averaged", "[clouds]") {
  CHECK(merged({"label", ALIDADE_UINT32, {3, 3, 9}}) == 3);
  CHECK(merged({"label", ALIDADE_FLOAT32, {9, -3, 9}}) == 9);
  CHECK(merged({"id", ALIDADE_INT64, {5, -0x1p63L, 0x1p62L, 5, -0x1p63L}}) == -0x1p63L);
  CHECK(merged({"scalar_Classification", ALIDADE_FLOAT32, {3, 3, 9}}) == 3);
  CHECK(merged({"instance_id", ALIDADE_FLOAT64, {NAN, NAN, 9}}) == 9);
  CHECK(std::isnan(merged({"label", ALIDADE_FLOAT32, {NAN}})));
  CHECK(merged({"column_4", ALIDADE_INT32, {3, 3, 9}}) == 5);
  CHECK(merged({"intensity", ALIDADE_UINT16, {3, 3, 9}}) == 5);
  CHECK(merged({"intensity", ALIDADE_UINT16, {3, 3, 9}}, leaf(1).set("vote", "intensity")) == 3);
  CHECK(merged({"heat", ALIDADE_INT8, {-3, -3, -128}}, leaf(1).set("average", "heat")) == -45);
  CHECK(merged({"time", ALIDADE_UINT64, {0x1p64L - 1, 0x1p64L - 5}}) == 0x1p64L - 3);
  CHECK(merged({"time", ALIDADE_UINT64, {0x1p62L, 0, 0}}) == 1537228672809129301);
  CHECK(merged({"weight", ALIDADE_FLOAT16, {0x3C00, 0xC400}}) == -1.5);  // 1 and -4
  CHECK(merged({"weight", ALIDADE_FLOAT16, {1, 5}}) == 0x3p-24);         // subnormal
  CHECK(merged({"weight", ALIDADE_BFLOAT16, {0x3F80, 0x4080}}) == 2.5);  // 1 and 4
}

TEST_CASE_METHOD(Voxels, "Means are exact whatever the range of their numbers", "[clouds]") {
  CHECK(merged({"w", ALIDADE_FLOAT32, {3e38F, 0x3p-100F, -3e38F}}) == 0x1p-100F);
  CHECK(merged({"w", ALIDADE_FLOAT64, {1e300, 0x3p-1000, -1e300}}) == 0x1p-1000);
  CHECK(merged({"w", ALIDADE_FLOAT64, {1.5e308, 1.5e308, 1.5e308}}) == 1.5e308);
  CHECK(merged({"w", ALIDADE_FLOAT32, {2, 2 + 0x1p-22, 1e-30, 0}}) == 1 + 0x1p-23);
  CHECK(merged({"w", ALIDADE_FLOAT32, {NAN, 1, INFINITY, 2}}) == 1.5);
  CHECK(std::isnan(merged({"w", ALIDADE_FLOAT32, {NAN, NAN}})));
  CHECK(!std::signbit(got("w")[0]));
  voxelise(along_x(Numbers(100000, 5400000.1), {}, ALIDADE_FLOAT64));
  CHECK(got("x") == Numbers{5400000.1});
  voxelise(along_x({1e-30F, 70}));
  CHECK(got("x") == Numbers{1e-30F, 70});
  voxelise(along_x({0x1p-149, 0x5p-149}));
  CHECK(got("x") == Numbers{0x3p-149});
  CHECK(merged({"w", ALIDADE_FLOAT64, {0x1p-1074, 0x5p-1074}}) == 0x3p-1074);
  CHECK(merged({"w", ALIDADE_FLOAT32, {0x1p127, 0x1p127}}) == 0x1p127);
}

TEST_CASE("A tiny outlier keeps its value and takes little memory", "[clouds]") {
  constexpr int kCount = 200000;
  const auto peak_bytes = [](double first) {
    Numbers x(kCount);
    std::iota(x.begin(), x.end(), 0);
    x[0] = first;
    Voxels voxels;
    voxels.voxelise(along_x(x, {{"w", ALIDADE_FLOAT64, x}}, ALIDADE_FLOAT64));
    CHECK((voxels.got("x") == x && voxels.got("w") == x));
    return voxels.context.info().peak_bytes_reserved;
  };
  // Every digit down to 1e-300 would take 180 bytes for each voxel and field.
  CHECK(peak_bytes(1e-300) - peak_bytes(0.5) < std::int64_t{64} * kCount);
}

TEST_CASE_METHOD(Voxels, "Colours are right however crowded one voxel is", "[clouds]") {
  constexpr int kOthers = 40;
  constexpr float kGreatest = 64 - 0x1p-18F;
  for (const int crowd : {255, 256, 511, 512, 513, 520, 1024, 70000}) {
    for (const float sign : {1.0F, -1.0F}) {
      CAPTURE(crowd, sign);
      Numbers x(kOthers);
      std::iota(x.begin(), x.end(), -20);
      x.resize(kOthers + crowd, sign * kGreatest);
      std::vector<TypedNumbers> bytes;
      for (const char* name : {"red", "green", "blue", "alpha", "intensity"})
        bytes.push_back({name, ALIDADE_UINT8, Numbers(x.size(), 255)});
      voxelise(along_x(x, bytes), leaf(1).set("count_field", "n").set("min_points", crowd));
      CHECK(got("x") == Numbers{sign * kGreatest});
      CHECK(got("n") == Numbers(1, crowd));
      for (const TypedNumbers& field : bytes) CHECK(got(field.name) == Numbers{255});
    }
  }
}

TEST_CASE_METHOD(Voxels, "Millions of points merge as a few do", "[clouds]") {
  constexpr int kVoxels = 900000;
  Numbers x, red, middles(kVoxels);
  for (int i = 0; i < 3 * kVoxels; ++i) {
    const int turn = i / kVoxels;
    x.push_back(i % kVoxels + 0.25 * turn);
    red.push_back(turn == 1 ? 255 : 0);
  }
  std::iota(middles.begin(), middles.end(), 0.25L);
  voxelise(along_x(x, {{"red", ALIDADE_UINT8, red}}));
  CHECK((got("x") == middles));
  CHECK((got("red") == Numbers(kVoxels, 147)));
}

TEST_CASE_METHOD(Voxels, "Normals come out with length 1, or 0 where they cancel", "[clouds]") {
  voxelise(along_x({0, 0, 0, 5, 5}, {{"normal_x", ALIDADE_FLOAT32, {1, 0, NAN, 1, -1}},
                                     {"normal_y", ALIDADE_FLOAT32, {0, 1, NAN, 0, 0}},
                                     {"normal_z", ALIDADE_FLOAT32, {0, 0, NAN, 0, 0}}}));
  CHECK(got("normal_x") == Numbers{std::sqrt(0.5F), 0});
  CHECK(got("normal_y") == got("normal_x"));
}

TEST_CASE_METHOD(Voxels, "A voxel with too few points is dropped", "[clouds]") {
  voxelise(along_x({1.25, 1.25, 0.5, 1.25, 1.25, 1.25}),
           leaf(1).set("min_points", 2).set("count_field", "n").set("destinations", 1));
  CHECK(got("x") == Numbers{1.25});
  CHECK(got("n") == Numbers{5});
  const std::int32_t* rows = cloud.info().destinations;
  CHECK(std::vector(rows, rows + 6) == std::vector{0, 0, -1, 0, 0, 0});
}

TEST_CASE_METHOD(Voxels, "Points that are not finite are dropped and counted", "[clouds]") {
  for (const char* point : {"mean", "nearest"}) {
    Options options = leaf(1);
    options.set("point", point).set("count_field", "n");
    voxelise(along_x({NAN, 2, HUGE_VALL, -HUGE_VALL}), options);
    CHECK(got("x") == Numbers{2});
    CHECK(cloud.info().not_finite == 3);
    for (const Numbers& x : {Numbers{NAN}, Numbers{}}) {
      voxelise(along_x(x, {{"label", ALIDADE_UINT8, Numbers(x.size())}}), options);
      CHECK(cloud.view().point_count == 0);
      CHECK(cloud.view().field_count == 5);
      CHECK(cloud.info().not_finite == std::ssize(x));
    }
  }
}

TEST_CASE_METHOD(Voxels, "The nearest point comes with its own fields", "[clouds]") {
  voxelise(along_x({0.875, 3.75, 0.5, 0, 3.25}, {{"w", ALIDADE_FLOAT32, {1, 2, 3, 4, 5}}}),
           leaf(1).set("point", "nearest"));
  CHECK(got("x") == Numbers{0.5, 3.75});
  CHECK(got("w") == Numbers{3, 2});
  voxelise(along_x({0.01, 0.05, 0.09}),
           Options().set("leaf", "0.1,0.1,1e30").set("point", "nearest"));
  CHECK(got("x") == Numbers{0.05F});
}

TEST_CASE_METHOD(Voxels, "A bad leaf or a missing field is named", "[clouds]") {
  const auto refused = [&](const Options& options, std::initializer_list<std::string> words) {
    check_failure([&] { voxelise(along_x({1e20}), options); }, ALIDADE_INVALID_ARGUMENT, words);
  };
  for (const char* size : {"0", "-1", "inf", "nan", "1,0,1", "1,2", "", "wide", "1e-25"}) {
    CAPTURE(size);
    refused(Options().set("leaf", size), {"leaf"});
  }
  refused(leaf(1).set("vote", "ring"), {"no field 'ring'", "x, y, z"});
  refused(leaf(1).set("vote", "x"), {"positions"});
  refused(leaf(1).set("count_field", "y"), {"count_field", "'y'"});
}

}  // namespace
}  // namespace alidade::test
