// Chooses the changes to a mirrored graph.
#include <array>

#include "tests/support/mirrored_graph.hpp"

namespace alidade::test {

Graph::Numbers MirroredGraph::some(std::size_t count, double share) {
  Graph::Numbers numbers;
  for (int i = 0; std::cmp_less(i, count); ++i) {
    if (random.uniform() < share) numbers.push_back(i);
  }
  return numbers;
}

void MirroredGraph::weigh_at_random(alidade_factor_set set, int kind) {
  const std::size_t count = factor_sets[set].factors.size();
  if (factor_sets[set].sets.empty() || factor_sets[set].left() == 0) return;
  if (kind == 0) {
    const auto form = static_cast<Form>(random.below(4));
    const auto definiteness = static_cast<Definiteness>(random.below(3));
    set_information(set, form, definiteness, random.below(3) == 0);
  } else if (kind == 1) {
    const char* loss = std::array{"", "huber", "soft_l1"}.at(random.below(3));
    set_loss(set, loss, 2 + 2 * random.uniform());
  } else if (kind == 2) {
    Graph::Numbers levels(random.below(6) == 0 ? 1 : count);
    for (int& level : levels) level = std::array{-1, 0, 0, 0, 0, 1, 2}.at(random.below(7));
    set_levels(set, levels);
  } else if (kind == 3) {
    remove_factors(set, some(count, 0.2));
  } else {
    write_constants(set);
  }
}

void MirroredGraph::change_at_random() {
  const int kind = random.below(12);
  const int factors = random.below(static_cast<int>(factor_sets.size()));
  const int set = random.below(static_cast<int>(variable_sets.size()));
  const Graph::Numbers in_use = variable_sets[set].in_use();
  const int one = in_use[random.below(static_cast<int>(in_use.size()))];
  if (kind < 5) {
    weigh_at_random(factors, kind);
  } else if (kind == 5) {
    const double share = std::array{0.0, 0.2, 1.0}.at(random.below(3));
    fix(set, share, random.below(2) == 0);
  } else if (kind < 8 && !factor_sets[factors].sets.empty()) {
    draw({1 + random.below(20), factor_sets[factors].rows, factor_sets[factors].sets});
    add_drawn();
  } else if (kind == 8 && factor_sets[factors].left() > 0) {
    remove_factors(factors, some(factor_sets[factors].factors.size(), 1));
  } else if (kind == 9 && in_use.size() > 1) {
    remove_variables(set, {one});
  } else if (kind == 10 && in_use.size() > 1) {
    marginalise({{set, one}});
  } else {
    append(set, 1 + random.below(3));
  }
}

void MirroredGraph::complicate(alidade_factor_set spared) {
  for (int set = 0; set < spared; ++set) {
    for (const int kind : some(4, 0.6)) weigh_at_random(set, kind);
  }
  for (int set = 0; set < std::ssize(variable_sets); ++set) {
    if (random.below(2) == 0) fix(set, 0.15, random.below(2) == 0);
    const int last = variable_sets[set].count() - 1;
    if (last > 1 && random.below(3) == 0) remove_variables(set, {last - 1});
    if (last > 1 && random.below(4) == 0) marginalise({{set, last}});
    if (set > 0 && random.below(8) == 0) fix(set, 1, true);
  }
}

MirroredGraph valleys_in_boxes(Context& context, int count, std::uint64_t seed) {
  AffineGraph problem({{count, 20}}, {}, seed);
  problem.draw(21, {0}, problem.variable_sets[0].in_use());
  for (AffineGraph::Factor& factor : problem.factor_sets[0].factors) factor.a.array() += 5;
  MirroredGraph both(context, problem);
  both.bound(0, 2);
  return both;
}

}  // namespace alidade::test
