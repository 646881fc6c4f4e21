#include <nlohmann/json.hpp>

#include "tests/support/heap_count.hpp"
#include "tests/support/points.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

using Catch::Contains;

const std::vector<TypedNumbers> kLine = along_x(
    {-3, 0.1, NAN, 2, 0.3, INFINITY},
    {{"row", ALIDADE_UINT64, {0, 1, 2, 3, 4, 5}}, {"heat", ALIDADE_FLOAT64, {5, NAN, 5, 7, 9, 5}}});

TEST_CASE_METHOD(Filtering, "Only finite points stay, with all their fields", "[clouds]") {
  apply("finite", along_x({1, NAN, 1e-300}, {{"pair", ALIDADE_INT16, {1, 2, 3, 4, 5, -6}, 2}},
                          ALIDADE_FLOAT64));
  CHECK(got("x") == Numbers{1, 1e-300});
  CHECK(got("pair") == Numbers{1, 2, 5, -6});
  CHECK(cloud.info().points_in == 3);
  CHECK(cloud.info().not_finite == 1);
  apply("finite", along_x({}));
  CHECK(cloud.view().point_count == 0);
}

TEST_CASE_METHOD(Filtering, "A box's faces are inside it", "[clouds]") {
  Options box;
  box.set("min", "0.1, 0, 0").set("max", "0.3 0 0");
  apply("crop-box", kLine, box);
  CHECK(got("row") == Numbers{1, 4});
  apply("crop-box", kLine, box.set("negative", 1));
  CHECK(got("row") == Numbers{0, 3});
  // The box's y axis is the cloud's -x, and its origin is at x = 1.
  apply("crop-box", kLine,
        Options()
            .set("min", "-1,0.8,-1")
            .set("max", "1,5,1")
            .set("pose", "[[0,-1,0,1],[1,0,0,0],[0,0,1,0]]"));
  CHECK(got("row") == Numbers{0, 1});
}

TEST_CASE_METHOD(Filtering, "Pass-through drops a field's NaN either way", "[clouds]") {
  Options limits;
  limits.set("field", "heat").set("min", 5).set("max", 7);
  apply("pass-through", kLine, limits);
  CHECK(got("row") == Numbers{0, 3});
  apply("pass-through", kLine, limits.set("negative", 1));
  CHECK(got("row") == Numbers{4});
}

TEST_CASE_METHOD(Filtering, "Range is the distance from the origin that is given", "[clouds]") {
  apply("range", kLine, Options().set("min", 0.3).set("max", 2));
  CHECK(got("row") == Numbers{3, 4});
  apply("range", kLine, Options().set("max", 0.3));
  CHECK(got("row") == Numbers{1, 4});
  apply("range", kLine, Options().set("origin", "-3,3,4").set("max", 5));
  CHECK(got("row") == Numbers{0});
}

TEST_CASE_METHOD(Filtering, "A transform moves positions and only turns normals", "[clouds]") {
  apply("transform",
        along_x({0.001, NAN},
                {{"normal_x", ALIDADE_FLOAT32, {1, 0}},
                 {"normal_y", ALIDADE_FLOAT32, {0, 0}},
                 {"normal_z", ALIDADE_FLOAT32, {0, 1}}},
                ALIDADE_FLOAT64),
        Options().set("matrix", "0 -1 0 10; 1 0 0 5400000; 0 0 1 30; 0 0 0 1"));
  CHECK(got("x").at(0) == 10);
  CHECK(std::isnan(got("x").at(1)));
  CHECK(got("y") == Numbers{5400000.001, 0});
  CHECK(got("normal_y") == Numbers{1, 0});
  CHECK(got("normal_z") == Numbers{0, 1});
}

TEST_CASE_METHOD(Filtering, "Filters chain in one cloud on the device, and then allocate nothing",
                 "[clouds]") {
  const Points points(kLine);
  Cloud near(context, context.info().device_kind);
  Options range;
  Options grid;
  range.set("max", 2.5);
  grid.set("leaf", 1);
  const Options none;
  const auto chain = [&] {
    near.filter("range", points.view, range);
    near.filter("voxel-grid", near.view(), grid);
    cloud.filter("finite", near.view(), none);
  };
  for (int round = 0; round < 3; ++round) chain();
  const std::int64_t pool = context.info().allocations;
  const std::int64_t heap = heap_allocations();
  chain();
  const std::int64_t made = heap_allocations() - heap;
  CHECK(made == 0);
  CHECK(context.info().allocations == pool);
  CHECK(got("heat") == Numbers{9, 7});
  CHECK(near.view().fields[0].values->device == context.info().device_kind);
}

TEST_CASE_METHOD(Filtering, "A refused filter names the cause and leaves the cloud as it was",
                 "[clouds]") {
  apply("finite", kLine);
  const auto refused = [&](const char* filter, const std::vector<TypedNumbers>& fields,
                           const Options& options, std::initializer_list<std::string> words) {
    check_failure([&] { apply(filter, fields, options); }, ALIDADE_INVALID_ARGUMENT, words);
    CHECK(got("row") == Numbers{0, 1, 3, 4});
  };
  refused("finite", {kLine[0], kLine[1]}, {}, {"no field 'z'", "x, y"});
  refused("finite", {kLine[0], kLine[1], kLine[1]}, {}, {"two fields", "'y'"});
  refused("finite", along_x({1}, {}, ALIDADE_INT32), {}, {"'x'", "int32"});
  refused("pass-through", kLine, Options().set("field", "ring"), {"pass-through", "'ring'"});
  refused("range", kLine, Options().set("min", 2).set("max", 1), {"min is above"});
  refused("transform", along_x({1}, {{"normal_z", ALIDADE_FLOAT32, {1}}}),
          Options().set("matrix", "1 0 0 0 0 1 0 0 0 0 1 0"), {"'normal_x'"});
  refused("transform", kLine, {}, {"matrix must be given"});
  refused("transform", kLine, Options().set("matrix", "1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1"),
          {"by rows"});
  refused("transform", kLine, Options().set("matrix", "2 0 0 0 0 1 0 0 0 0 1 0"), {"rotation"});
  refused("transform", kLine, Options().set("matrix", "-1 0 0 0 0 1 0 0 0 0 1 0"), {"rotation"});
  check_failure([&] { apply("blur", kLine); }, ALIDADE_NOT_FOUND, {"filter 'blur'", "voxel-grid"});
}

TEST_CASE_METHOD(Shell, "The command filters a file, with the filter's options as flags",
                 "[clouds]") {
  folder.write("in.xyz", "0.25 0 0\n0.75 0 0\n-2 0 0\nnan 0 0\n");
  const std::string device = " --device " + device_name();
  REQUIRE(run("alidade filter voxel-grid --leaf 1 in.xyz -o out.pcd --encoding ascii --json" +
              device) == 0);
  const auto json = nlohmann::json::parse(out);
  CHECK(json["points_in"] == 4);
  CHECK(json["points_out"] == 2);
  CHECK(json["not_finite"] == 1);
  CHECK_THAT(folder.read("out.pcd"), Contains("-2 0 0\n0.5 0 0\n"));

  REQUIRE(run("alidade filter crop-box in.xyz -o out.ply --min -3,-1,-1 --max 0 --negative" +
              device) == 0);
  CHECK(values_of(CloudFile(folder.path("out.ply")).view(), "x") == Numbers{0.25, 0.75});

  folder.write("grid.xyz", "1 0 0\n1 0 0\n2 0 0\n");
  REQUIRE(run("alidade filter finite grid.xyz -o grid.las") == 0);
  REQUIRE(run("alidade filter voxel-grid grid.las -o mean.LAS --leaf 9 --drop fields" + device) ==
          0);
  const CloudFile mean(folder.path("mean.LAS"));
  CHECK(std::abs(values_of(mean.view(), "x").at(0) - 4.0L / 3) <= mean.info().las_scale[0] / 2);

  CHECK(run("alidade filter voxel-grid in.xyz -o bad.pcd --leaf 0") == 2);
  CHECK_THAT(err, Contains("leaf is '0'"));
  CHECK(run("alidade filter blur in.xyz -o bad.pcd") == 2);
  CHECK_THAT(err, Contains("voxel-grid"));
  CHECK(run("alidade filter pass-through in.xyz -o bad.pcd --field ring") == 1);
  CHECK_THAT(err, Contains("no field 'ring'"));
  CHECK(!std::filesystem::exists(folder.path("bad.pcd")));
}

TEST_CASE_METHOD(Shell, "A cloud stays organised only while its points keep their places",
                 "[clouds]") {
  folder.write("in.pcd",
               "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nHEIGHT 2\nPOINTS 4\nDATA ascii\n"
               "3 0 0\n2 0 0\n1 0 0\n0 0 0\n");
  REQUIRE(run("alidade filter finite in.pcd -o same.pcd") == 0);
  CHECK(CloudFile(folder.path("same.pcd")).info().height == 2);
  REQUIRE(run("alidade filter voxel-grid in.pcd -o sorted.pcd --leaf 0.5") == 0);
  CHECK(CloudFile(folder.path("sorted.pcd")).info().height == 1);
}

}  // namespace
}  // namespace alidade::test
