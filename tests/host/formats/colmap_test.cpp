// What a solve makes of a COLMAP model.
#include <cmath>

#include "tests/scenes/data.hpp"
#include "tests/support/colmap_model.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

std::filesystem::path public_model(const std::string& name) {
  return scenes::data_folder() / "colmap" / name;
}

bool lacks_model(const std::string& name) {
  return skipped(!exists(public_model(name)), "there is no " + public_model(name).string());
}

struct Colmap : Shell {
  Colmap() { model.perturb(0.02, 1); }

  /// Also fills `result`.
  Solved adjust(const Options& options = {}, const Options& solve_options = Solved::tight()) {
    model.write_text(folder.path("in"));
    Solved solved(folder.path("in"), options, solve_options);
    solved.problem.write(folder.path("out"));
    result = ColmapModel::read_text(folder.path("out"));
    return solved;
  }

  /// `colmap bundle_adjuster` must begin and end at the solve's cost.
  void check_with_colmap(const std::string& model_folder, const Solved& solved, double tolerance) {
    REQUIRE(run("mkdir -p again && colmap bundle_adjuster --log_to_stderr 1 --input_path '" +
                model_folder +
                "' --output_path again --BundleAdjustment.max_num_iterations 10 2>&1 |"
                " sed -n 's/^ *\\(Initial\\|Final\\) cost : /\\1 /p'") == 0);
    // It prints the root of the cost for each residual, to six digits.
    const auto residuals = static_cast<double>(2 * solved.problem.info().factor_count);
    for (const char* which : {"Initial", "Final"}) {
      CHECK(residuals * std::pow(numbers_after(out, which).at(0), 2) ==
            Approx(solved.summary.final_cost).epsilon(tolerance));
    }
  }
  bool lacks_colmap() { return skipped(run("command -v colmap") != 0, "colmap is not installed"); }

  ColmapModel model = ColmapModel::generate(), result;
};

TEST_CASE_METHOD(Colmap, "A COLMAP model is solved in its frame, with its principal points fixed") {
  const Solved solved = adjust();
  CHECK(solved.summary.initial_cost == Approx(model.cost()).epsilon(1e-11));
  CHECK(solved.summary.final_cost == Approx(result.cost()).epsilon(1e-10));
  CHECK(solved.summary.final_cost < ColmapModel::generate().cost());
  CHECK(result.cameras[2].parameters[1] != 510);
  CHECK(result.cameras[2].parameters[2] == 320);
  CHECK(result.cameras[5].parameters[2] == 239);
  CHECK(result.cameras[5].parameters[3] != 0.05);
  // The first image with points is the anchor, and what has no observation stays.
  CHECK(result.images[10].pose == model.images[10].pose);
  CHECK(result.images[5].pose == model.images[5].pose);
  CHECK(result.cameras[9].parameters == model.cameras[9].parameters);
  CHECK(result.points[2].position == model.points[2].position);
  CHECK(result.points[2].error == -1);
  CHECK(result.images[20].name == "day 1/image #1.jpg");
  for (const auto& [id, point] : result.points) {
    if (id == 2) continue;
    CHECK(point.error == Approx(result.mean_error(id)).margin(1e-9));
    for (int i = 0; i < 3; ++i)
      CHECK(std::abs(point.position[i] - model.points[id].position[i]) < 0.25);
  }
  CHECK(adjust(Options().set("anchor", 0)).summary.final_cost ==
        Approx(solved.summary.final_cost).epsilon(1e-8));
}

TEST_CASE_METHOD(Colmap, "Each unconnected part of a COLMAP model has a gauge of its own") {
  const double alone = adjust().summary.final_cost;
  const ColmapModel first = model;
  for (auto [id, image] : first.images) {
    for (auto& keypoint : image.keypoints) keypoint.point += keypoint.point < 0 ? 0 : 1000;
    model.images[id + 1000] = image;
  }
  for (const auto& [id, point] : first.points) model.points[id + 1000] = point;
  const Solved solved = adjust();
  CHECK(solved.problem.info().anchor_count == 2);
  CHECK(solved.summary.final_cost == Approx(2 * alone).epsilon(1e-8));
  CHECK(result.images[1010].pose == model.images[1010].pose);
}

TEST_CASE_METHOD(Colmap, "Options choose which of a COLMAP camera's parameters move") {
  const auto moved = [&](const char* option, int value) {
    adjust(Options().set(option, value));
    std::string marks;
    for (const int id : {2, 5}) {
      for (int i = 0; i < 4; ++i) {
        marks += result.cameras[id].parameters[i] != model.cameras[id].parameters[i] ? 'x' : '.';
      }
    }
    return marks;
  };
  CHECK(moved("refine_principal_point", 1) == "xxxxxxxx");
  CHECK(moved("refine_focal_length", 0) == ".......x");
  CHECK(moved("refine_distortion", 0) == "xx..x...");
}

TEST_CASE_METHOD(Colmap,
                 "A point behind a COLMAP camera is left out there, and stays in the files") {
  const double without = adjust().summary.final_cost;
  model.images[5].pose[6] = -20;
  model.images[5].keypoints.push_back({1, 2, 3});
  const Solved solved = adjust();
  CHECK(solved.problem.info().unused_count == 1);
  CHECK(solved.summary.final_cost == Approx(without).epsilon(1e-9));
  CHECK(result.images[5].keypoints.at(0).point == 3);
}

/// Adds an image for each of the first `count` camera models.
void add_camera_models(ColmapModel& model, int count) {
  const std::vector<int> one_focal_length{0, 2, 3, 8, 9, 12, 14};
  for (int number = 0; number < count; ++number) {
    const auto& [name, size] = colmap_camera_models()[number];
    std::vector<double> parameters{500, 510, 320, 240};
    if (std::ranges::count(one_focal_length, number) > 0) parameters = {500, 320, 240};
    for (auto i = static_cast<int>(parameters.size()); i < size; ++i) parameters.push_back(0.1 / i);
    parameters.resize(size);
    model.cameras[100 + number] = {name, parameters};
    (model.images[100 + number] = model.images[10]).camera = 100 + number;
  }
}

TEST_CASE_METHOD(Colmap, "Every COLMAP camera model is read alike in both encodings, and solved") {
  add_camera_models(model, 18);
  model.write_text(folder.path("text"));
  model.write_binary(folder.path("binary"));
  const Solved solved(folder.path("binary"));
  CHECK(solved.problem.info().factor_set_count == 18);
  CHECK(solved.summary.initial_cost == cost_of(folder.path("text")));
  CHECK(solved.summary.final_cost < solved.summary.initial_cost / 10);
}

TEST_CASE_METHOD(Colmap, "COLMAP finds our cost for each of its camera models, and no lower one") {
  if (lacks_colmap()) return;
  // Version 3.8 has these models, and aborts on a point with one view.
  add_camera_models(model, 11);
  model.points.erase(1);
  model.images[30].keypoints.pop_back();
  model.images.erase(5);
  model.write_binary(folder.path("binary"));
  const Solved solved(folder.path("binary"));
  solved.problem.write(folder.path("binary"));
  check_with_colmap("binary", solved, 2e-5);
}

TEST_CASE_METHOD(Colmap, "The public COLMAP models end at COLMAP's costs, also when perturbed") {
  const auto [name, stored, best] = GENERATE(table<std::string, double, double>(
      {{"crane_mast", 5841.335, 5837.895}, {"lund_door", 10929.82, 10922.34}}));
  if (lacks_model(name)) return;
  CAPTURE(name);
  const Solved direct(public_model(name), {}, {});
  CHECK(direct.summary.initial_cost == Approx(stored).epsilon(1e-5));
  CHECK(direct.summary.final_cost == Approx(best).epsilon(1e-5));

  model = ColmapModel::read_text(public_model(name));
  model.perturb(0.03, 2);
  CHECK(adjust({}, {}).summary.initial_cost > 100 * best);
  CHECK(result.cost() == Approx(best).epsilon(1e-5));
}

TEST_CASE_METHOD(Colmap, "COLMAP reads the solved public models, and finds nothing to gain") {
  const std::string name = GENERATE("crane_mast", "lund_door");
  if (lacks_model(name) || lacks_colmap()) return;
  const Solved solved(public_model(name), {}, {});
  solved.problem.write(folder.path("out"));
  check_with_colmap("out", solved, 1e-5);
}

/// The keypoints of astrovision_vesta are exact projections.
constexpr double kRounding = 1e-15;

TEST_CASE_METHOD(Colmap, "A public binary model with points of one view is solved") {
  if (lacks_model("astrovision_vesta")) return;
  const Solved solved(public_model("astrovision_vesta"), {}, {});
  CHECK(solved.summary.termination == ALIDADE_CONVERGED);
  CHECK(solved.summary.final_cost < kRounding);
}

TEST_CASE_METHOD(Colmap, "COLMAP reads a public binary model back, which survives perturbing") {
  if (lacks_model("astrovision_vesta") || lacks_colmap()) return;
  Solved(public_model("astrovision_vesta"), {}, {}).problem.write(folder.path("binary"));
  REQUIRE(run("mkdir text && colmap model_converter --log_to_stderr 1 --input_path binary "
              "--output_path text --output_type TXT") == 0);
  model = ColmapModel::read_text(folder.path("text"));
  CHECK(model.points.size() == 1465);
  CHECK(model.cost() < kRounding);
  model.perturb(0.01, 1);
  CHECK(adjust({}, {}).summary.initial_cost > 1000);
  CHECK(result.cost() < kRounding);
}

}  // namespace
}  // namespace alidade::test
