#include <array>
#include <map>
#include <numeric>

#include "tests/scenes/data.hpp"
#include "tests/support/points.hpp"

namespace alidade::test {
namespace {

using scenes::Random;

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
  voxelise(along_x(Numbers(100000, 5400000.1), {}, ALIDADE_FLOAT64));
  CHECK(got("x") == Numbers{5400000.1});
  voxelise(along_x({1e-30F, 70}));
  CHECK(got("x") == Numbers{1e-30F, 70});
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

/// The input rows of each voxel, in order of z, y and x.
template <class T>
std::vector<std::vector<int>> plain_voxels(const alidade_cloud_view& cloud,
                                           const std::array<double, 3>& leaves) {
  const std::array axes{values_of(cloud, "x"), values_of(cloud, "y"), values_of(cloud, "z")};
  std::map<std::array<T, 3>, std::vector<int>> cells;
  for (int i = 0; i < cloud.point_count; ++i) {
    const auto cell = [&](int k) {
      return std::floor(static_cast<T>(axes[k][i]) * (1 / static_cast<T>(leaves[k])));
    };
    if (std::isfinite(axes[0][i] + axes[1][i] + axes[2][i]))
      cells[{cell(2), cell(1), cell(0)}].push_back(i);
  }
  std::vector<std::vector<int>> voxels;
  voxels.reserve(cells.size());
  for (const auto& [cell, rows] : cells) voxels.push_back(rows);
  return voxels;
}

long double plain_merge(const std::string& name, const Numbers& values) {
  long double sum = 0;
  std::map<long double, int> votes;
  for (const long double value : values) {
    sum += name == "red" ? value * value : value;
    ++votes[value];
  }
  const long double mean = sum / static_cast<long double>(values.size());
  if (name == "label")
    return std::ranges::max_element(votes, {}, [](auto v) { return v.second; })->first;
  return name == "red" ? std::round(std::sqrt(mean)) : mean;
}

/// Clusters of a few leaves' size, which may be very far apart.
std::vector<TypedNumbers> clusters(Random& random, alidade_element_type type, int count) {
  std::vector<TypedNumbers> fields{{"x", type, {}},
                                   {"y", type, {}},
                                   {"z", type, {}},
                                   {"red", ALIDADE_UINT8, {}},
                                   {"label", ALIDADE_INT32, {}},
                                   {"histogram", ALIDADE_FLOAT32, {}, 5}};
  const double extent = std::pow(10, random.below(3) == 0 ? random.below(25) : random.below(4));
  const int labels = 1 << random.below(29);
  for (int i = 0; i < count; ++i) {
    Random cluster(random.below(1 + count / 50));
    for (int k = 0; k < 3; ++k) {
      fields[k].values.push_back(
          random.below(200) == 0 ? NAN : extent * cluster.normal() + random.normal());
    }
    fields[3].values.push_back(random.below(256));
    fields[4].values.push_back((random.below(4) - 2) * labels);
    for (int k = 0; k < 5; ++k) fields[5].values.push_back(std::exp(9 * k * random.uniform()));
  }
  return fields;
}

TEST_CASE_METHOD(Voxels, "Voxels equal those of a plain map, at any extent", "[clouds]") {
  for (const int seed : seeds(24)) {
    CAPTURE(seed);
    Random random(seed);
    const bool single = seed % 2 == 0;
    const auto fields = clusters(random, single ? ALIDADE_FLOAT32 : ALIDADE_FLOAT64,
                                 seed % 12 < 2 ? 60000 : 1 + random.below(3000));
    const Points points(fields);
    const std::array leaves{0.3, 1.0, 2.5};
    auto voxels = single ? plain_voxels<float>(points.view, leaves)
                         : plain_voxels<double>(points.view, leaves);
    const int least = random.below(4);
    std::erase_if(voxels, [&](const auto& rows) { return std::ssize(rows) < least; });
    cloud.filter("voxel-grid", points.view,
                 Options().set("leaf", "0.3, 1, 2.5").set("min_points", least));
    REQUIRE(cloud.view().point_count == std::ssize(voxels));

    for (const TypedNumbers& field : fields) {
      const Numbers given = values_of(points.view, field.name);
      const Numbers found = got(field.name);
      // Half a unit in the last place, and a little for the reference's own rounding.
      const long double share = field.type == ALIDADE_FLOAT32 ? 0x1.01p-24L : 0x1.4p-53L;
      int wrong = 0;
      for (std::size_t i = 0; i < found.size(); ++i) {
        Numbers values;
        for (const int row : voxels[i / field.columns]) {
          values.push_back(given[std::size_t{1} * row * field.columns + i % field.columns]);
        }
        const long double expected = plain_merge(field.name, values);
        wrong += std::abs(found[i] - expected) <= share * std::abs(expected) ? 0 : 1;
      }
      CAPTURE(field.name);
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE_METHOD(Voxels, "Public clouds have PCL's numbers of voxels", "[clouds]") {
  const std::filesystem::path folder = scenes::data_folder() / "clouds";
  if (skipped(!exists(folder), "there is no " + folder.string())) return;
  for (const auto& [file, size, count] : {std::tuple{"cupcl_sample.pcd", 1.0, 3440},
                                          {"cupcl_sample.pcd", 0.2, 28975},
                                          {"cupcl_sample.pcd", 0.09, 62844},
                                          {"office1.pcd", 0.02, 67102},
                                          {"milk_color.pcd", 0.02, 206},
                                          {"pcl_logo.pcd", 0.02, 633},
                                          {"nebula_vlp16.pcd", 0.25, 1143},
                                          {"isprs_samp11-utm.pcd", 2.0, 16687},
                                          {"vesta_5002.ply", 20.0, 2419}}) {
    CAPTURE(file, size);
    cloud.filter("voxel-grid", CloudFile(folder / file).view(), leaf(size));
    CHECK(cloud.view().point_count == count);
  }
}

}  // namespace
}  // namespace alidade::test
