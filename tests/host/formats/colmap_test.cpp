// What a solve makes of a COLMAP model.
#include <cmath>

#include "tests/scenes/data.hpp"
#include "tests/support/colmap_model.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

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

  /// The costs that `colmap bundle_adjuster` begins and ends with.
  std::pair<double, double> ask_colmap(const std::string& model_folder, std::int64_t observations) {
    REQUIRE(run("mkdir -p again && colmap bundle_adjuster --log_to_stderr 1 --input_path '" +
                model_folder +
                "' --output_path again --BundleAdjustment.max_num_iterations 10 2>&1 |"
                " sed -n 's/^ *\\(Initial\\|Final\\) cost : /\\1 /p'") == 0);
    // It prints the root of the cost for each residual, to six digits.
    const auto cost = [&](const char* which) {
      return 2 * static_cast<double>(observations) * std::pow(numbers_after(out, which).at(0), 2);
    };
    return {cost("Initial"), cost("Final")};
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

TEST_CASE_METHOD(Colmap, "Every camera model is read in both encodings, as COLMAP reads it") {
  constexpr std::size_t kModelsOfDebiansColmap = 11;
  const std::vector<int> one_focal_length{0, 2, 3, 8, 9, 12, 14};
  model.points.erase(1);
  model.images[30].keypoints.pop_back();
  model.images.erase(5);
  const ColmapModel::Image image = model.images[10];
  for (int number = 0; const auto& [name, size] : colmap_camera_models()) {
    std::vector<double> parameters{500, 510, 320, 240};
    if (std::ranges::count(one_focal_length, number) > 0) parameters = {500, 320, 240};
    while (std::ssize(parameters) < size)
      parameters.push_back(0.1 / static_cast<double>(parameters.size()));
    parameters.resize(size);
    model.cameras[100 + number] = {name, parameters};
    (model.images[100 + number] = image).camera = 100 + number;
    if (++number == kModelsOfDebiansColmap) model.write_binary(folder.path("older"));
  }
  model.write_text(folder.path("text"));
  model.write_binary(folder.path("binary"));
  const Solved solved(folder.path("binary"));
  CHECK(solved.problem.info().factor_set_count == 18);
  CHECK(solved.summary.initial_cost == cost_of(folder.path("text")));
  CHECK(solved.summary.final_cost < solved.summary.initial_cost / 10);
  if (lacks_colmap()) return;
  const Solved older(folder.path("older"));
  older.problem.write(folder.path("older"));
  const auto [begins, ends] = ask_colmap("older", older.problem.info().factor_count);
  CHECK(begins == Approx(older.summary.final_cost).epsilon(2e-5));
  CHECK(ends == Approx(begins).epsilon(2e-5));
}

TEST_CASE_METHOD(Colmap, "The public COLMAP models end at COLMAP's costs, and it reads them back") {
  const auto [name, stored, best] = GENERATE(table<std::string, double, double>(
      {{"crane_mast", 5841.335, 5837.895}, {"lund_door", 10929.82, 10922.34}}));
  const std::filesystem::path source = scenes::data_folder() / "colmap" / name;
  if (skipped(!exists(source), "there is no " + source.string())) return;
  CAPTURE(name);
  const Solved direct(source, {}, {});
  CHECK(direct.summary.initial_cost == Approx(stored).epsilon(1e-5));
  CHECK(direct.summary.final_cost == Approx(best).epsilon(1e-5));

  model = ColmapModel::read_text(source);
  model.perturb(0.03, 2);
  const Solved solved = adjust({}, {});
  CHECK(solved.summary.initial_cost > 100 * best);
  CHECK(result.cost() == Approx(best).epsilon(1e-5));
  if (lacks_colmap()) return;
  const auto [begins, ends] = ask_colmap("out", solved.problem.info().factor_count);
  CHECK(begins == Approx(best).epsilon(1e-5));
  CHECK(ends == Approx(begins).epsilon(1e-5));
}

TEST_CASE_METHOD(Colmap, "A public binary model with points of one view is solved and read back") {
  const std::filesystem::path source = scenes::data_folder() / "colmap/astrovision_vesta";
  if (skipped(!exists(source), "there is no " + source.string())) return;
  const Solved solved(source, {}, {});
  CHECK(solved.summary.termination == ALIDADE_CONVERGED);
  CHECK(solved.summary.final_cost < solved.summary.initial_cost);
  solved.problem.write(folder.path("out"));
  if (lacks_colmap()) return;
  REQUIRE(run("mkdir text && colmap model_converter --log_to_stderr 1 --input_path out "
              "--output_path text "
              "--output_type TXT") == 0);
  CHECK(ColmapModel::read_text(folder.path("text")).cost() ==
        Approx(solved.summary.final_cost).epsilon(1e-6));
}

}  // namespace
}  // namespace alidade::test
