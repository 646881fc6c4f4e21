#include <alidade/plugin.hpp>

#include "alignment.hpp"
#include "estimate.hpp"

namespace alidade::chordal {
namespace {

/// A state in which no edge is turned by more than this many radians is nearly linear already.
constexpr double kSmallTurn = 0.2;

template <int D>
bool is_turned_little(const PoseGraph<D>& graph) {
  const double least = least_trace<D>(kSmallTurn);
  return std::ranges::all_of(graph.edges, [&](const Edge<D>& edge) {
    const Matrix<D> expected = graph.nodes[edge.from].rotation * edge.rotation;
    return !edge.turns || expected.cwiseProduct(graph.nodes[edge.to].rotation).sum() >= least;
  });
}

template <int D>
void estimate_in(const kernel::Cpu& threads, const alidade_initialiser_call& call) {
  PoseGraph<D> graph(threads, call);
  if (graph.edges.empty()) return;
  Alignment<D> alignment(graph);
  if (call.asked_for == 0 && is_turned_little(graph) && alignment.is_within(kSmallTurn)) return;
  if (!Estimate<D>(threads, call, graph).find_poses()) return;
  if (!graph.fixes.empty()) {
    alignment.apply();
    Estimate<D> tied(threads, call, graph);
    tied.bend_to_fixes();
    graph.tie_fixes();
    if (!tied.adjust_positions()) return;
  }
  graph.write(threads);
}

struct Chordal {
  static constexpr auto name = "chordal";
  static constexpr std::array kFactorTypes{"se2.between",  "se2.prior",   "se2.landmark",
                                           "se2.position", "se3.between", "se3.prior",
                                           "se3.landmark", "se3.position"};

  static void estimate(const kernel::Cpu& threads, const alidade_initialiser_call& call) {
    estimate_in<2>(threads, call);
    estimate_in<3>(threads, call);
  }
};

}  // namespace
}  // namespace alidade::chordal

ALIDADE_PLUGIN("chordal", "1.0.0", alidade::chordal::Chordal)
