#include "host/pipelines/registration/registration_options.hpp"

#include <algorithm>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

constexpr std::array kOptions{
    text_option("method", "generalised", "",
                "generalised, point-to-plane, point-to-point, or a plugin's factor type"),
    number_option(ALIDADE_OPTION_REAL, "leaf", "0", 0, 1e30,
                  "The size of the voxels that thin both clouds; 0 chooses it"),
    number_option(ALIDADE_OPTION_INTEGER, "all_points", "0", 0, 1, "Do not thin the clouds"),
    number_option(ALIDADE_OPTION_REAL, "max_distance", "0", 0, 1e30,
                  "Points further apart are not paired; 0 chooses it"),
    text_option("loss", "cauchy", "", "A robust loss, or none"),
    number_option(ALIDADE_OPTION_REAL, "loss_scale", "0", 0, 1e30,
                  "The residual at which the loss bends in the end; 0 chooses it"),
    number_option(ALIDADE_OPTION_INTEGER, "neighbours", "20", 3, 1e6,
                  "The points that give each its normal"),
    number_option(ALIDADE_OPTION_INTEGER, "max_iterations", "100", 0, 1e9,
                  "How often to pair the points and take a step"),
    number_option(ALIDADE_OPTION_REAL, "tolerance", "0.01", 0, 1,
                  "Converged when the points have less than this share of a leaf left to move"),
    number_option(ALIDADE_OPTION_REAL, "min_overlap", "0.25", 0, 1,
                  "With a lesser share of the smaller cloud in contact, the ending is no_overlap"),
    number_option(ALIDADE_OPTION_REAL, "min_constraint", "0.01", 0, 1,
                  "With a motion held less firmly, the ending is degenerate")};

const FactorType& factor_for(Registry& registry, const std::string& method) {
  if (method == "generalised") return registry.find<FactorType>("icp.generalised");
  if (method == "point-to-plane") return registry.find<FactorType>("icp.point_to_plane");
  if (method == "point-to-point") return registry.find<FactorType>("icp.point_to_point");
  try {
    return registry.find<FactorType>(method);
  } catch (const Error& cause) {
    if (cause.status() != ALIDADE_NOT_FOUND) throw;
    fail(ALIDADE_NOT_FOUND,
         "option method is '{}'; it must be generalised, point-to-plane, point-to-point, or the "
         "name of a plugin's factor type",
         method);
  }
}

std::array<std::int32_t, WritePairs::kFields> offsets_in(const FactorType& type) {
  constexpr std::array<std::string_view, WritePairs::kFields> kNames{
      "source", "target", "source_normal", "target_normal", "weight"};
  std::array<std::int32_t, WritePairs::kFields> offsets{};
  offsets.fill(-1);
  const FactorShape& shape = type.shape;
  bool fits = shape.slots.size() == 1 && shape.slots[0].variable_type == std::string_view("se3") &&
              shape.rows > 0 && (shape.shared.fields.empty() || shape.shared.defaults != nullptr);
  for (const alidade_field& field : shape.constants.fields) {
    const auto which = std::ranges::find(kNames, field.name) - kNames.begin();
    fits = fits && which < std::ssize(kNames) && field.type == ALIDADE_FLOAT64 &&
           field.count == (which == WritePairs::kWeight ? 1 : 3);
    if (fits) offsets.at(which) = field.offset;
  }
  if (!fits || offsets[WritePairs::kWeight] < 0) {
    refuse(
        "option method is '{}', but its factors must be on one se3, with the float64 field weight "
        "and no others than source, target, source_normal and target_normal",
        type.name);
  }
  return offsets;
}

}  // namespace

OptionTable RegistrationOptions::table() { return kOptions; }

RegistrationOptions::RegistrationOptions(Registry& registry, const CheckedOptions& options)
    : factor(&factor_for(registry, options.text("method"))),
      offsets(offsets_in(*factor)),
      loss(options.text("loss") == "none" ? nullptr : &registry.find<Loss>(options.text("loss"))),
      leaf(options.real("leaf")),
      max_distance(options.real("max_distance")),
      loss_scale(options.real("loss_scale")),
      thins(options.integer("all_points") == 0),
      neighbours(options.integer("neighbours")),
      max_iterations(options.integer("max_iterations")),
      tolerance(options.real("tolerance")),
      min_overlap(options.real("min_overlap")),
      min_constraint(options.real("min_constraint")) {}

}  // namespace alidade::host
