#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/linear/method.hpp"
#include "host/options.hpp"

namespace alidade::host {

enum class Algorithm : std::uint8_t {
  kLevenbergMarquardt,
  kGaussNewton,
  kDogleg,
  kGradientDescent,
  kAdam
};

/// How a graph is linearized.
struct ModelOptions {
  explicit ModelOptions(const CheckedOptions& options);
  static OptionTable table();

  [[nodiscard]] Evaluator::Settings settings(const Device& device, Precision precision) const;
  [[nodiscard]] const char* name_of(Precision precision) const;

  std::int32_t level;
  Storage storage;
  /// Automatic where there is none.
  std::optional<Precision> jacobian_precision, derivative_precision;
};

struct BatchOptions : BatchRules {
  explicit BatchOptions(const CheckedOptions& options);
  static OptionTable table();

  std::int32_t level;
};

struct SolveOptions : BatchRules {
  explicit SolveOptions(const CheckedOptions& options);
  static OptionTable table();

  [[nodiscard]] bool solves_systems() const {
    return algorithm != Algorithm::kGradientDescent && algorithm != Algorithm::kAdam;
  }
  [[nodiscard]] Arrangement arrangement() const {
    return {eliminates, model.storage != Storage::kPlain, {}};
  }
  /// As the option linear_solver has it.
  [[nodiscard]] const char* name_of(MethodKind kind, bool eliminated) const;

  ModelOptions model;
  Algorithm algorithm;
  std::string initialiser;
  double max_seconds;
  double gradient_tolerance;
  bool damps_by_identity;
  bool chooses_damping;
  double learning_rate;
  std::optional<MethodKind> method;  ///< Automatic if there is none.
  bool eliminates = true;
  Preconditioner preconditioner;
  std::int32_t max_linear_iterations;
};

}  // namespace alidade::host
