#include "host/formats/plot/plot.hpp"

#include "host/formats/plot/charts.hpp"
#include "host/formats/plot/map.hpp"

namespace alidade::host::formats {
namespace {

using namespace plot;

constexpr int kWidth = 1060;
constexpr int kHeight = 900;
constexpr int kHeadingSize = 15;
constexpr Box kBefore{20, 90, 500, 500};
constexpr Box kAfter{540, 90, 500, 500};
constexpr Box kCosts{95, 655, 410, 195};
constexpr Box kResiduals{610, 655, 410, 195};

std::vector<double> residual_norms(const Problem& problem, alidade_graph* graph) {
  std::vector<double> norms;
  for (alidade_factor_set set = 0; set < std::ssize(problem.factors); ++set) {
    const std::vector<double> chi2 = read_residuals(graph, set, true);
    const ProblemFactors& own = problem.factors[set];
    for (std::int64_t i = 0; i < std::min<std::int64_t>(std::ssize(chi2), own.count()); ++i) {
      if (own.in_use(i) && std::isfinite(chi2[i]))
        norms.push_back(std::sqrt(std::max(chi2[i], 0.0)));
    }
  }
  return norms;
}

void draw_legend(Canvas& canvas, const Sketch& sketch, const View& view) {
  constexpr double kEntryWidth = 120;
  const double y = kBefore.bottom() + 20;
  double x = kBefore.left;
  const auto entry = [&](bool shown, const char* name, const char* colour, bool line) {
    if (!shown) return;
    Path sample;
    sample.line(x + (line ? 0 : 14), y - 4, x + 14, y - 4);
    canvas.stroke(sample, colour, line ? 2 : 6);
    canvas.text(x + 22, y, name);
    x += kEntryWidth;
  };
  entry(!sketch.trajectories.empty(), "trajectory", kBlue, true);
  entry(!sketch.closures.empty(), "other edges", kOrange, true);
  entry(!sketch.poses.empty(), "poses", kBlue, false);
  entry(!sketch.points.empty(), "points", kGrey, false);
  canvas.text(kAfter.right(), y, view.name + (sketch.thinned ? "; an even sample" : ""), "end", 12,
              kGrey);
}

}  // namespace

void plot_problem(const Problem& problem, alidade_graph* graph, std::span<const double> costs,
                  const std::filesystem::path& path) {
  const std::vector<std::vector<double>> state = problem.state_of(graph);
  std::vector<const std::vector<double>*> stored, solved;
  for (std::size_t set = 0; set < state.size(); ++set) {
    stored.push_back(&problem.variables[set].stored);
    solved.push_back(&state[set]);
  }
  const Sketch sketch(problem);
  const Scene after(sketch, problem, solved);
  const View view(after);

  const alidade_problem_info info = problem.info();
  const std::filesystem::path source =
      std::filesystem::absolute(problem.source()).lexically_normal();
  const std::string title = (source.has_filename() ? source : source.parent_path()).filename();
  Canvas canvas(path, kWidth, kHeight, title);
  canvas.text(kBefore.left, 30, title, "start", 20);
  canvas.text(kBefore.left, 50,
              fmt::format("{}: {} variables, {} factors", info.format, info.variable_count,
                          info.factor_count),
              "start", 12, kGrey);
  const auto heading = [&](const Box& box, std::string text, const double* cost = nullptr) {
    if (cost != nullptr) text += fmt::format(": cost {:.7g}", *cost);
    canvas.text(box.left, box.top - 8, text, "start", kHeadingSize);
  };
  heading(kBefore, "Before", costs.empty() ? nullptr : &costs.front());
  draw_map(canvas, kBefore, Scene(sketch, problem, stored), view);
  heading(kAfter, "After", costs.empty() ? nullptr : &costs.back());
  draw_map(canvas, kAfter, after, view);
  draw_legend(canvas, sketch, view);
  heading(kCosts, "Cost");
  draw_costs(canvas, kCosts, costs);
  heading(kResiduals, "Factors by their residual, after");
  draw_histogram(canvas, kResiduals, residual_norms(problem, graph));
  canvas.commit();
}

}  // namespace alidade::host::formats
