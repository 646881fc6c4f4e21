// Visual-inertial odometry on a simulated flight: a sliding window that marginalises what leaves
// it, beside the solution of the whole flight at once.
//
//   example_visual_inertial [DEVICE]
#include <cstdio>
#include <exception>

#include <alidade/poses.hpp>

#include "estimator.hpp"

namespace {

using alidade::Pose3;
using alidade::vec3;

constexpr int kKeyframes = 80;
constexpr int kWindow = 10;
static_assert(kWindow >= kTrackLength, "a landmark must not be seen after it is marginalised");

/// Each keyframe's state as it left the window.
std::vector<State> slide_window(alidade::Context& context, const std::vector<Keyframe>& flight,
                                const State& start) {
  Estimator estimator(context, start);
  std::vector<State> path;
  for (const Keyframe& keyframe : flight) {
    estimator.add(keyframe);
    estimator.solve();
    if (const std::vector<State> window = estimator.states(); window.size() == kWindow) {
      path.push_back(window.front());
      estimator.marginalise_oldest();
    }
  }
  for (const State& state : estimator.states()) path.push_back(state);
  return path;
}

std::vector<State> solve_batch(alidade::Context& context, const std::vector<Keyframe>& flight,
                               const State& start) {
  Estimator estimator(context, start);
  for (std::size_t count = 1; count <= flight.size(); ++count) {
    estimator.add(flight[count - 1]);
    // Solving each time the path has doubled keeps the IMU's predictions near the truth.
    if ((count & (count - 1)) == 0 || count == flight.size()) estimator.solve();
  }
  return estimator.states();
}

void print_errors(const char* title, const std::vector<State>& a, const std::vector<State>& b) {
  double position2 = 0;
  double angle2 = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    double step[6];
    Pose3::minus(a[i].pose.data(), b[i].pose.data(), step);
    position2 += vec3(step).squared_norm() / kKeyframes;
    angle2 += vec3(step + 3).squared_norm() / kKeyframes;
  }
  const auto apart = [](const double* x, const double* y) { return (vec3(x) - vec3(y)).norm(); };
  const State& x = a.back();
  const State& y = b.back();
  std::printf("%-14s %10.6f %10.6f %10.6f %10.6f %13.6f %10.6f\n", title, sqrt(position2),
              sqrt(angle2), apart(x.pose.data(), y.pose.data()),
              apart(x.velocity.data(), y.velocity.data()), apart(x.bias.data(), y.bias.data()),
              apart(&x.bias[3], &y.bias[3]));
}

}  // namespace

int main(int argc, char** argv) try {
  alidade::Context context(alidade::Options().set("device", argc > 1 ? argv[1] : "cpu"));
  const std::vector<Keyframe> flight = simulate_flight(kKeyframes);
  std::vector<State> truth;
  truth.reserve(flight.size());
  for (const Keyframe& keyframe : flight) truth.push_back(keyframe.truth);

  const State start{truth.front().pose, {}, {}};  // the velocity and the biases are unknown
  const std::vector<State> window = slide_window(context, flight, start);
  const std::vector<State> batch = solve_batch(context, flight, start);

  std::puts("                RMS over the path     at the last keyframe");
  std::puts("                 position      angle   position   velocity accelerometer  gyroscope");
  print_errors("window-truth", window, truth);
  print_errors("batch-truth", batch, truth);
  print_errors("window-batch", window, batch);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
