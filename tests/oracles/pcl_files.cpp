// Files that PCL reads after Alidade wrote them, and the reverse.
#include "tests/oracles/pcl_compare.hpp"

namespace alidade::test {
namespace {

void for_each_encoding(const std::function<void(const std::string&, const char*)>& check) {
  const TemporaryFolder folder;
  for (const auto& [name, encoding] : {std::pair{"a.pcd", "ascii"},
                                       {"a.pcd", "binary"},
                                       {"a.pcd", "compressed"},
                                       {"a.ply", "ascii"},
                                       {"a.ply", "binary"}}) {
    CAPTURE(name, encoding);
    check(folder.path(name), encoding);
  }
}

void check_both_ways(const alidade_cloud_view& cloud, const CloudFile* like = nullptr) {
  for_each_encoding([&](const std::string& path, const char* encoding) {
    // In PLY, a field of several columns has other names.
    if (path.ends_with(".ply") && find_field(cloud, "brisk_descriptor512") != nullptr) return;
    write_cloud(path, cloud, Options().set("encoding", encoding), like);
    const pcl_peer::Records records = pcl_peer::load_records(path);
    check_same(records.view(), cloud);
    pcl_peer::save(path, records, encoding);
    check_same(CloudFile(path).view(), cloud);
  });
}

TEST_CASE("PCL's coloured points pass through files in both directions") {
  const pcl_peer::Points points = pcl_peer::copy_of(scenes::Scan(3000, 6, false).view());
  for_each_encoding([&](const std::string& path, const char* encoding) {
    write_cloud(path, points.view(), Options().set("encoding", encoding));
    check_same(pcl_peer::load_points(path).view(), points.view());
    pcl_peer::save(path, points, encoding);
    check_same(CloudFile(path).view(), points.view());
  });
}

TEST_CASE("Fields of every type pass through PCL's reader and writers") {
  const Points points(
      along_x({0.1, NAN, -3e38}, {{"normal_x", ALIDADE_FLOAT32, {1, 0, 0}},
                                  {"normal_y", ALIDADE_FLOAT32, {0, 1, 0}},
                                  {"normal_z", ALIDADE_FLOAT32, {0, 0, -1}},
                                  {"red", ALIDADE_UINT8, {255, 128, 0}},
                                  {"green", ALIDADE_UINT8, {255, 1, 0}},
                                  {"blue", ALIDADE_UINT8, {255, 2, 0}},
                                  {"alpha", ALIDADE_UINT8, {255, 127, 0}},
                                  {"tilt", ALIDADE_INT8, {-128, 127, 32}},
                                  {"ring", ALIDADE_UINT8, {0, 255, 10}},
                                  {"angle", ALIDADE_INT16, {-32768, 32767, 0}},
                                  {"signal", ALIDADE_UINT16, {0, 65535, 1}},
                                  {"offset", ALIDADE_INT32, {INT32_MIN, INT32_MAX, 0}},
                                  {"label", ALIDADE_UINT32, {0, UINT32_MAX, 7}},
                                  {"time", ALIDADE_FLOAT64, {1700000000.123456, 0.1, -1e300}}}));
  check_both_ways(points.view);
}

TEST_CASE("The public clouds are what PCL reads, and pass through its reader and writers") {
  const std::filesystem::path folder = scenes::data_folder() / "clouds";
  if (skipped(!exists(folder), "there is no " + folder.string())) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string path = entry.path();
    if (!path.ends_with(".pcd") && !path.ends_with(".ply")) continue;
    CAPTURE(path);
    const CloudFile file(path);
    // PCL leaves that file's X, Y and Z in capitals.
    if (!path.ends_with("autzen-utm.pcd"))
      check_same(pcl_peer::load_records(path).view(), file.view());
    check_both_ways(file.view(), &file);
  }
}

}  // namespace
}  // namespace alidade::test
