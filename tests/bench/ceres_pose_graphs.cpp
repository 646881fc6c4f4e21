// Times the public pose graphs on the CPU beside Ceres with CHOLMOD, on the same threads. Both have
// their default options, and start from the state that our initialiser leaves. The cost of our
// result is as Ceres evaluates it.
//
//   bench_ceres_pose_graphs [GRAPH]...
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <ceres/ceres.h>

#include "tests/bench/pose_graph_timing.hpp"

namespace alidade::bench {
namespace {

template <int Rows, int Size>
struct Edge {
  static constexpr int kRows = Rows, kSize = Size;

  Eigen::Vector<double, Size> measured;
  Eigen::Matrix<double, Rows, Rows> root;
};

struct PlaneEdge : Edge<3, 3> {
  template <class T>
  bool operator()(const T* a, const T* b, T* residual) const {
    constexpr double kTurn = 2 * std::numbers::pi;
    const T heading = a[2] + measured[2];
    const T turn = b[2] - heading;
    Eigen::Vector3<T> error;
    error << Eigen::Rotation2D<T>(-heading) * Eigen::Vector2<T>(b[0] - a[0], b[1] - a[1]) -
                 Eigen::Rotation2Dd(-measured[2]) * measured.head<2>(),
        turn - kTurn * floor(turn / kTurn + 0.5);
    Eigen::Vector3<T>::Map(residual) = root.lazyProduct(error);
    return true;
  }
};

struct SpaceEdge : Edge<6, 7> {
  template <class T>
  bool operator()(const T* a, const T* b, T* residual) const {
    const Eigen::Quaternion<T> from_measured(Eigen::Quaterniond(measured.tail<4>()).conjugate());
    const Eigen::Quaternion<T> from_a = Eigen::Quaternion<T>(a + 3).conjugate();
    const Eigen::Quaternion<T> turn = from_measured * from_a * Eigen::Quaternion<T>(b + 3);
    const Eigen::Vector3<T> seen = from_a * (Eigen::Vector3<T>(b) - Eigen::Vector3<T>(a));
    Eigen::Vector<T, 6> error;
    error << from_measured * (seen - measured.head<3>()), turn.vec() * (turn.w() < 0 ? -1.0 : 1.0);
    Eigen::Vector<T, 6>::Map(residual) = root.lazyProduct(error);
    return true;
  }
};

/// A file's edges, read apart from the library, with their poses' rows.
template <class Functor>
class Peer {
 public:
  Peer(const std::string& path, const alidade_problem_variables& poses) {
    std::map<std::uint64_t, std::size_t> rows;
    for (std::int32_t k = 0; k < poses.count; ++k) rows[poses.ids[k]] = k;
    anchor_ = rows.begin()->second;
    std::ifstream file(path);
    for (std::string line, tag; std::getline(file, line);) {
      std::istringstream words(line);
      std::uint64_t a = 0;
      std::uint64_t b = 0;
      if (!(words >> tag >> a >> b) || !tag.starts_with("EDGE")) continue;
      ends_.emplace_back(rows.at(a), rows.at(b));
      edges_.push_back(read_edge(words));
    }
  }

  /// Ends in the cost at `poses` if there are to be no iterations.
  [[nodiscard]] Timing solve(std::vector<double> poses, int threads, int iterations) const {
    const host::Stopwatch clock;
    ceres::Problem problem;
    for (std::size_t k = 0; k < edges_.size(); ++k) {
      problem.AddResidualBlock(
          new ceres::AutoDiffCostFunction<Functor, kRows, kSize, kSize>(new Functor(edges_[k])),
          nullptr, &poses[kSize * ends_[k].first], &poses[kSize * ends_[k].second]);
    }
    if constexpr (kSize == 7) {
      auto* manifold =
          new ceres::ProductManifold<ceres::EuclideanManifold<3>, ceres::EigenQuaternionManifold>;
      for (std::size_t k = 0; k < poses.size(); k += kSize)
        problem.SetManifold(&poses[k], manifold);
    }
    problem.SetParameterBlockConstant(&poses[kSize * anchor_]);
    ceres::Solver::Options options;
    options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
    options.num_threads = threads;
    options.max_num_iterations = iterations;
    options.logging_type = ceres::SILENT;
    const double built = clock.seconds();
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    Timing timing{{}, clock.seconds()};
    for (const ceres::IterationSummary& step : summary.iterations) {
      if (step.iteration > 0 && !step.step_is_successful) continue;
      timing.trace.push_back({built + step.cumulative_time_in_seconds, step.cost});
    }
    return timing;
  }

 private:
  static constexpr int kRows = Functor::kRows, kSize = Functor::kSize;

  static Functor read_edge(std::istream& words) {
    Functor edge;
    for (double& value : edge.measured) words >> value;
    if constexpr (kSize == 7) edge.measured.template tail<4>().normalize();
    Eigen::MatrixXd information(kRows, kRows);
    for (int c = 0; c < kRows; ++c) {
      for (int r = c; r < kRows; ++r) words >> information(r, c);
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(information);
    edge.root =
        eigen.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal() * eigen.eigenvectors().transpose();
    return edge;
  }

  std::vector<Functor> edges_;
  std::vector<std::pair<std::size_t, std::size_t>> ends_;
  std::size_t anchor_ = 0;
};

template <class Functor>
void compare(Context& context, const scenes::PublicPoseGraph& graph, Problem& problem) {
  constexpr int kMostIterations = 200;
  Graph start = problem.make_graph(context);
  if (scenes::only_initialise(start).iterations > 0) start = problem.make_graph(context);
  problem.update(start);
  const PoseGraphRun ours = time_pose_graph(context, problem, {}, 3);

  const Peer<Functor> peer(graph.file(), problem.variable_sets()[0]);
  const int threads = context.info().threads;
  const Timing theirs = std::ranges::min({peer.solve(start.values(0), threads, kMostIterations),
                                          peer.solve(start.values(0), threads, kMostIterations)},
                                         {}, &Timing::seconds);
  const double near = ours.timing.seconds_to(graph.best);
  const double their_near = theirs.seconds_to(graph.best);
  fmt::print("{:<16} {:>8.2f} {:>8.2f} {:>6.1f} {:>8.2f} {:>8.2f} {:>6.1f} {:>+8.4f} {:>+8.4f}\n",
             graph.name, 1e3 * near, 1e3 * their_near, their_near / near, 1e3 * ours.timing.seconds,
             1e3 * theirs.seconds, theirs.seconds / ours.timing.seconds,
             100 * (peer.solve(ours.poses, 1, 0).trace.back().cost / graph.best - 1),
             100 * (theirs.trace.back().cost / graph.best - 1));
}

void run(std::span<char*> names) {
  Context context(Options().set("device", "cpu"));
  fmt::print("CPU, {} threads, beside Ceres {}; milliseconds from host arrays\n",
             context.info().threads, CERES_VERSION_STRING);
  fmt::print("{:<16} {:>8} {:>8} {:>6} {:>8} {:>8} {:>6} {:>8} {:>8}\n", "graph", "to 0.1%",
             "Ceres", "ratio", "whole", "Ceres", "ratio", "off %", "Ceres");
  for_each_pose_graph({names.begin(), names.end()}, [&](const scenes::PublicPoseGraph& graph) {
    Problem problem(graph.file(), context);
    if (std::string_view(problem.variable_sets()[0].type) == "se2") {
      compare<PlaneEdge>(context, graph, problem);
    } else {
      compare<SpaceEdge>(context, graph, problem);
    }
  });
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
