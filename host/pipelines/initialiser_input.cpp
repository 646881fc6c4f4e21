#include "host/pipelines/initialiser_input.hpp"

#include <algorithm>

namespace alidade::host {

bool reads(const Initialiser& initialiser, const FactorTable& table) {
  return std::ranges::count(initialiser.factor_types, table.shape().type->name) > 0;
}

InitialiserInput::InitialiserInput(Graph& graph, const Initialiser& initialiser, std::int32_t level)
    : graph_(&graph) {
  for (FactorTable& table : graph.tables()) {
    if (reads(initialiser, table)) add_factors(table, level);
  }
  for (Set& set : sets) {
    const VariableSet& own = graph.variables()[set.id];
    const std::vector<std::uint8_t>& fixed = own.fixed().host();
    variables.push_back({sizeof(alidade_initialiser_variables), own.count(), own.size(),
                         own.tangent_size(), set.values.data(),
                         fixed.empty() ? nullptr : fixed.data()});
  }
}

std::int64_t InitialiserInput::spare_rows() const {
  std::int64_t spare = 0;
  for (const auto& each : factors) spare += std::int64_t{each.count} * each.shape->residual_size;
  for (const Set& set : sets) {
    spare -= std::count(set.touched.begin(), set.touched.end(), true) *
             graph_->variables()[set.id].tangent_size();
  }
  return spare;
}

template <class T>
T* InitialiserInput::make(std::int64_t count) {
  return reinterpret_cast<T*>(
      copies_.emplace_back(std::make_unique_for_overwrite<char[]>(count * sizeof(T))).get());
}

template <class T>
const T* InitialiserInput::readable(const T* on_device, std::int64_t count) {
  Device& device = graph_->device();
  if (on_device == nullptr || device.facts().kind == ALIDADE_CPU) return on_device;
  T* copy = make<T>(count);
  device.download(on_device, StridedMatrix::packed(copy, ALIDADE_UINT8, sizeof(T), count, 1));
  return copy;
}

template <class T>
const T* InitialiserInput::picked(const T* rows, std::int64_t each,
                                  const std::vector<std::int32_t>& which) {
  if (rows == nullptr || each == 0) return rows;
  const auto breaks = [](std::int32_t a, std::int32_t b) { return b != a + 1; };
  if (std::ranges::adjacent_find(which, breaks) == which.end()) return rows + which.front() * each;
  T* copy = make<T>(std::ssize(which) * each);
  for (std::int64_t k = 0; k < std::ssize(which); ++k) {
    std::copy_n(rows + which[k] * each, each, copy + k * each);
  }
  return copy;
}

/// Returns the set's place among the call's.
std::int32_t InitialiserInput::add_variables(alidade_variable_set id) {
  const auto place =
      static_cast<std::int32_t>(std::ranges::find(sets, id, &Set::id) - sets.begin());
  if (place == std::ssize(sets)) {
    const VariableSet& set = graph_->variables()[id];
    const auto values =
        graph_->device().download(set.values(), std::int64_t{set.count()} * set.size());
    sets.push_back({id, values, values, std::vector<bool>(set.count())});
  }
  return place;
}

void InitialiserInput::add_factors(FactorTable& table, std::int32_t level) {
  const TableShape& shape = table.shape();
  const FactorRange all = table.all();
  const char* constants = readable(all.constants, std::int64_t{all.count} * shape.constants.size);
  Slots whole{};
  for (std::size_t s = 0; s < shape.slots.size(); ++s) {
    whole.sets[s] = add_variables(shape.slots[s].set);
    whole.indices[s] = readable(all.indices[s], all.count);
  }
  const Numbering numbering{readable(all.numbering.origin, all.count), 0, nullptr};
  std::vector<std::int32_t> place_of(table.next_number(), -1);
  for (std::int32_t k = 0; k < all.count; ++k) place_of[numbering.number(k)] = k;

  for (const FactorSet& set : table.sets()) {
    const std::int32_t* levels = readable(set.levels.data(), set.count);
    std::vector<std::int32_t> numbers;
    std::vector<std::int32_t> places;
    for (std::int32_t k = 0; k < set.count; ++k) {
      const std::int32_t own = levels != nullptr ? levels[k] : set.level;
      if (place_of[set.first + k] < 0 || own < 0 || own > level) continue;
      numbers.push_back(k);
      places.push_back(place_of[set.first + k]);
    }
    if (places.empty()) continue;
    Slots& slots = slots_.emplace_back(whole);
    for (std::size_t s = 0; s < shape.slots.size(); ++s) {
      slots.indices[s] = picked(whole.indices[s], 1, places);
      for (const std::int32_t k : places) sets[whole.sets[s]].touched[whole.indices[s][k]] = true;
    }
    const double* roots = readable(
        set.roots.data(), (set.count - 1) * set.root_step + std::int64_t{shape.rows} * shape.rows);
    factors.push_back({sizeof(alidade_initialiser_factors),
                       static_cast<std::int32_t>(places.size()), shape.type->name.c_str(),
                       &table.plugin_shape(), picked(constants, shape.constants.size, places),
                       set.shared.data(), slots.sets.data(), slots.indices.data(),
                       picked(roots, set.root_step, numbers), set.root_step});
  }
}

}  // namespace alidade::host
