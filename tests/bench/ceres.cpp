// Times the CPU back end beside Ceres, on the same threads. Ceres is given the elimination order,
// and its time is that of its best linear solver for the problem.
//
//   bench_ceres PROBLEM...
#include <cmath>
#include <cstdio>
#include <span>

#include <ceres/ceres.h>
#include <ceres/rotation.h>
#include <fmt/core.h>

#include "host/stopwatch.hpp"
#include "tests/bench/problems.hpp"

namespace alidade::bench {
namespace {

struct CeresReprojection {
  double u, v;

  template <class T>
  bool operator()(const T* camera, const T* point, T* residual) const {
    T rotated[3];
    ceres::AngleAxisRotatePoint(camera, point, rotated);
    const T depth = -(rotated[2] + camera[5]);
    const T x = (rotated[0] + camera[3]) / depth;
    const T y = (rotated[1] + camera[4]) / depth;
    const T radius2 = x * x + y * y;
    const T scale = camera[6] * (1.0 + radius2 * (camera[7] + radius2 * camera[8]));
    residual[0] = scale * x - u;
    residual[1] = scale * y - v;
    return true;
  }
};

/// Records the trace, and stops Ceres once it is near enough or can no longer be the best.
class Watch : public ceres::IterationCallback {
 public:
  Watch(double reference, double deadline) : reference_(reference), deadline_(deadline) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& step) override {
    if (step.step_is_successful) timing_.trace.push_back({clock_.seconds(), step.cost});
    const bool done = std::isfinite(seconds()) || clock_.seconds() > deadline_;
    return done ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }
  [[nodiscard]] double seconds() const { return timing_.seconds_to(reference_); }

 private:
  double reference_, deadline_;
  host::Stopwatch clock_;
  Timing timing_;
};

double ceres_seconds(scenes::Scene scene, ceres::LinearSolverType solver, int threads,
                     double reference, double deadline) {
  Watch watch(reference, deadline);
  ceres::Problem problem;
  for (std::int64_t i = 0; i < scene.observation_count(); ++i) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<CeresReprojection, 2, 9, 3>(
            new CeresReprojection{scene.pixels[2 * i], scene.pixels[2 * i + 1]}),
        nullptr, &scene.cameras[std::size_t{9} * scene.camera_of(i)],
        &scene.points[std::size_t{3} * scene.point_of(i)]);
  }
  std::vector<double*> blocks;
  problem.GetParameterBlocks(&blocks);
  ceres::Solver::Options options;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  for (double* block : blocks) {
    options.linear_solver_ordering->AddElementToGroup(
        block, problem.ParameterBlockSize(block) == 3 ? 0 : 1);
  }
  options.linear_solver_type = solver;
  options.dense_linear_algebra_library_type = ceres::LAPACK;
  options.preconditioner_type = ceres::SCHUR_JACOBI;
  options.num_threads = threads;
  options.logging_type = ceres::SILENT;
  options.callbacks.push_back(&watch);
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return watch.seconds();
}

void compare(Context& context, const Case& problem, const scenes::Scene& scene) {
  const bool small = scene.observation_count() < 100000;
  const Measurement ours = measure(context, scene, problem.reference, {}, small ? 5 : 1);
  double best = INFINITY;
  const char* best_solver = "none";
  for (const auto solver : {ceres::ITERATIVE_SCHUR, ceres::SPARSE_SCHUR, ceres::DENSE_SCHUR}) {
    // One factorisation of a larger matrix takes longer than the other solvers' whole runs.
    if (solver == ceres::DENSE_SCHUR && scene.cameras.size() > 10000) continue;
    for (int run = 0; run < (small ? 3 : 1); ++run) {
      const double seconds =
          ceres_seconds(scene, solver, context.info().threads, ours.reference, best);
      if (seconds < best) best_solver = ceres::LinearSolverTypeToString(solver);
      best = std::min(best, seconds);
    }
  }
  const double seconds = ours.timing.seconds_to(ours.reference);
  fmt::print("{:<14} {:>9.1f} {:>9.1f} {:>7.1f} {:>9.1f} {:>+8.4f} {:>7.0f}  {}\n", problem.name,
             1e3 * seconds, 1e3 * best, best / seconds, 1e3 * ours.timing.seconds,
             100 * (ours.rescored_cost / ours.reference - 1),
             static_cast<double>(ours.peak_bytes) / 1e6, best_solver);
}

void run(std::span<char*> names) {
  Context context(Options().set("device", "cpu"));
  fmt::print("CPU, {} threads, beside Ceres {}; milliseconds from host arrays to 0.1%\n",
             context.info().threads, CERES_VERSION_STRING);
  fmt::print("{:<14} {:>9} {:>9} {:>7} {:>9} {:>8} {:>7}  {}\n", "problem", "Alidade", "Ceres",
             "ratio", "whole", "off %", "peak MB", "Ceres' best");
  for (const char* name : names) {
    const Case problem = find_case(name);
    if (const auto scene = load(problem)) {
      compare(context, problem, *scene);
    }
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
