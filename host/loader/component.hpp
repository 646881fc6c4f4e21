// The host's own copies of a plugin's components, checked once so that nothing later has to.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <alidade/plugin/factor.h>
#include <alidade/plugin/filter.h>
#include <alidade/plugin/index.h>
#include <alidade/plugin/initialiser.h>
#include <alidade/plugin/loss.h>
#include <alidade/plugin/matcher.h>
#include <alidade/plugin/reduction.h>
#include <alidade/plugin/variable.h>

namespace alidade::host {

struct Component {
  Component(const alidade_component& table, const char* plugin_name, std::uint32_t device_bits)
      : kind(table.kind), name(table.name), plugin(plugin_name), devices(device_bits) {}
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  [[nodiscard]] virtual alidade_component_info info() const {
    return {sizeof(alidade_component_info), kind, name.c_str(), devices, {}, {}, {}, 0, 0};
  }

  alidade_component_kind kind;
  std::string name, plugin;
  std::uint32_t devices;
};

/// Such as "factor type".
const char* kind_name(alidade_component_kind kind);

/// Throws with the cause if the table is at fault.
std::unique_ptr<Component> read_component(const alidade_component& table, const char* plugin);

constexpr int kMostRecordBytes = 1 << 24;

struct Record {
  std::int32_t size = 0;
  std::vector<alidade_field> fields;
  const void* defaults = nullptr;

  [[nodiscard]] alidade_record view() const {
    return {sizeof(alidade_record), size, fields.data(), std::ssize(fields), defaults};
  }
};

/// An alidade_factor_shape that owns its lists.
struct FactorShape {
  std::int32_t rows = 0;
  std::vector<alidade_slot> slots;
  bool any_slot_count = false;
  Record constants, shared;
  const char* g2o_tag = nullptr;
};

/// Points into a FactorShape.
struct FactorShapeView {
  explicit FactorShapeView(const FactorShape& of)
      : constants(of.constants.view()),
        shared(of.shared.view()),
        shape{sizeof shape,
              of.rows,
              of.slots.data(),
              of.any_slot_count ? std::int64_t{ALIDADE_DYNAMIC} : std::ssize(of.slots),
              &constants,
              &shared,
              of.g2o_tag} {}
  FactorShapeView(const FactorShapeView&) = delete;
  FactorShapeView& operator=(const FactorShapeView&) = delete;
  ~FactorShapeView() = default;

  alidade_record constants, shared;
  alidade_factor_shape shape;
};

struct FactorType final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_FACTOR_TYPE;
  FactorType(const alidade_factor_type& table, const char* plugin_name);
  [[nodiscard]] alidade_component_info info() const override;

  FactorShape shape;
  FactorShapeView view;
  alidade_factor_fn evaluate, linearize;
};

struct VariableType final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_VARIABLE_TYPE;
  VariableType(const alidade_variable_type& table, const char* plugin_name);
  [[nodiscard]] alidade_component_info info() const override;

  alidade_variable_shape shape;
  alidade_variable_fn plus, minus, plus_jacobian, minus_jacobian, normalise;
};

struct Loss final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_LOSS;
  Loss(const alidade_loss& table, const char* plugin_name);
  [[nodiscard]] alidade_component_info info() const override;

  alidade_loss_shape shape;
  alidade_loss_fn evaluate;
};

struct Initialiser final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_INITIALISER;
  Initialiser(const alidade_initialiser& table, const char* plugin_name);

  std::vector<std::string> factor_types;
  decltype(alidade_initialiser::estimate) estimate;
};

struct Filter final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_FILTER;
  Filter(const alidade_filter& table, const char* plugin_name);

  std::vector<alidade_option_info> options;
  decltype(alidade_filter::run) run;
};

struct NeighbourIndex final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_NEIGHBOUR_INDEX;
  NeighbourIndex(const alidade_neighbour_index& table, const char* plugin_name);

  std::int32_t state_size;
  decltype(alidade_neighbour_index::build) build;
  decltype(alidade_neighbour_index::search) search;
};

struct Matcher final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_MATCHER;
  Matcher(const alidade_matcher& table, const char* plugin_name);
  [[nodiscard]] alidade_component_info info() const override;

  std::vector<alidade_metric> metrics;
};

struct Reduction final : Component {
  static constexpr alidade_component_kind kKind = ALIDADE_REDUCTION;
  Reduction(const alidade_reduction& table, const char* plugin_name);
  [[nodiscard]] alidade_component_info info() const override;

  std::int32_t array_count;
  std::uint64_t element_types;
  decltype(alidade_reduction::reduce) reduce;
};

}  // namespace alidade::host
