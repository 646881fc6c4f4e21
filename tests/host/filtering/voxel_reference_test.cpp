#include <array>
#include <map>

#include "tests/scenes/data.hpp"
#include "tests/support/points.hpp"

namespace alidade::test {
namespace {

using scenes::Random;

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

TEST_CASE_METHOD(Filtering, "Voxels equal those of a plain map, at any extent", "[clouds]") {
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

TEST_CASE_METHOD(Filtering, "Public clouds have PCL's numbers of voxels", "[clouds]") {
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
    cloud.filter("voxel-grid", CloudFile(folder / file).view(), Options().set("leaf", size));
    CHECK(cloud.view().point_count == count);
  }
}

}  // namespace
}  // namespace alidade::test
