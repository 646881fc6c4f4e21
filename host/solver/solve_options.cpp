#include "host/solver/solve_options.hpp"

#include <algorithm>
#include <array>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

constexpr std::array kLevel{number_option(ALIDADE_OPTION_INTEGER, "level", "0", 0, 2e9,
                                          "The highest level of the factors that are used")};

constexpr std::array kStorage{
    text_option("jacobian_precision", "auto", "auto|double|float|bfloat16",
                "How Jacobians are stored; a solve turns from float to double when it has to"),
    text_option("derivative_precision", "auto", "auto|double|float",
                "How Jacobians that are not stored in double are computed; auto is float where "
                "doubles are slow"),
    text_option("memory", "normal", "normal|low",
                "With low, Jacobians are computed again at each use in place of being stored")};

constexpr std::array kRules{
    number_option(ALIDADE_OPTION_INTEGER, "max_iterations", "200", 0, 1e9,
                  "Steps to try, rejected ones included"),
    number_option(ALIDADE_OPTION_REAL, "cost_tolerance", "1e-6", 0, 1,
                  "Converged when an accurate step changes the cost by less than this share"),
    number_option(ALIDADE_OPTION_REAL, "step_tolerance", "1e-14", 0, 1,
                  "Converged when no coordinate moves by more than this share of its value"),
    number_option(ALIDADE_OPTION_REAL, "initial_damping", "0", 0, 1e8,
                  "The first step's damping, as a share of the diagonal of J'J; 0 is 1e-3, or "
                  "1e-11 for a pose graph near its minimum")};

constexpr std::array kMethods{
    number_option(ALIDADE_OPTION_REAL, "max_seconds", "inf", 0, kUnlimited,
                  "Time after which no further step is begun"),
    text_option("algorithm", "levenberg_marquardt",
                "levenberg_marquardt|gauss_newton|dogleg|gradient_descent|adam",
                "How steps are chosen"),
    text_option("initialiser", "auto", "",
                "auto, none or a name such as chordal: whose estimate to start from. auto "
                "takes one only if that lowers the cost"),
    text_option("damping", "diagonal", "diagonal|identity",
                "What Levenberg-Marquardt damps by: the clamped diagonal of J'J, or the identity "
                "times that diagonal's largest entry at the start"),
    number_option(ALIDADE_OPTION_REAL, "learning_rate", "0", 0, kUnlimited,
                  "Of gradient descent and Adam; with 0 it comes from the curvature"),
    number_option(ALIDADE_OPTION_REAL, "gradient_tolerance", "1e-6", 0, 1,
                  "Those two have converged when the residuals' cosines with J's columns have this "
                  "length"),
    text_option("linear_solver", "auto",
                "auto|dense_schur|sparse_schur|implicit_schur|explicit_schur|dense_cholesky|"
                "sparse_cholesky|implicit_pcg|explicit_pcg",
                "How the reduced system is solved, or in the last four the full one"),
    text_option("preconditioner", "block_jacobi", "block_jacobi|jacobi|none",
                "Of the conjugate gradients"),
    number_option(ALIDADE_OPTION_INTEGER, "max_linear_iterations", "10000", 1, 1e9,
                  "Conjugate gradient iterations in one step")};

/// In the order of MethodKind.
constexpr std::array kSchurNames{"dense_schur", "sparse_schur", "implicit_schur", "explicit_schur"};
constexpr std::array kFullNames{"dense_cholesky", "sparse_cholesky", "implicit_pcg",
                                "explicit_pcg"};

template <std::size_t... Sizes>
constexpr auto joined(const std::array<alidade_option_info, Sizes>&... tables) {
  std::array<alidade_option_info, (Sizes + ...)> all{};
  auto* next = all.begin();
  ((next = std::ranges::copy(tables, next).out), ...);
  return all;
}

constexpr auto kModelTable = joined(kLevel, kStorage);
constexpr auto kBatchTable = joined(kRules, kLevel);
constexpr auto kSolveTable = joined(kRules, kLevel, kMethods, kStorage);

std::optional<Precision> precision(const std::string& name) {
  if (name == "auto") return std::nullopt;
  return name == "double" ? Precision::kDouble : Precision::kFloat;
}

BatchRules rules_of(const CheckedOptions& options) {
  constexpr double kUsualDamping = 1e-3;
  const double damping = options.real("initial_damping");
  return {static_cast<std::int32_t>(options.integer("max_iterations")),
          options.real("cost_tolerance"), options.real("step_tolerance"),
          damping > 0 ? damping : kUsualDamping};
}

Storage storage_of(const CheckedOptions& options) {
  const bool packed = options.text("jacobian_precision") == "bfloat16";
  if (options.text("memory") != "low") return packed ? Storage::kBfloat16 : Storage::kPlain;
  if (packed) refuse("option memory is low, which stores no Jacobians, so not in bfloat16 either");
  return Storage::kRecomputed;
}

}  // namespace

OptionTable ModelOptions::table() { return kModelTable; }
OptionTable BatchOptions::table() { return kBatchTable; }
OptionTable SolveOptions::table() { return kSolveTable; }

ModelOptions::ModelOptions(const CheckedOptions& options)
    : level(static_cast<std::int32_t>(options.integer("level"))),
      storage(storage_of(options)),
      jacobian_precision(precision(options.text("jacobian_precision"))),
      derivative_precision(precision(options.text("derivative_precision"))) {}

Evaluator::Settings ModelOptions::settings(const Device& device, Precision precision) const {
  const Precision fastest = device.facts().slow_doubles ? Precision::kFloat : Precision::kDouble;
  return {.level = level,
          .precision = precision,
          .derivatives = derivative_precision.value_or(fastest)};
}

const char* ModelOptions::name_of(Precision precision) const {
  if (storage == Storage::kBfloat16) return "bfloat16";
  return precision == Precision::kFloat ? "float" : "double";
}

BatchOptions::BatchOptions(const CheckedOptions& options)
    : BatchRules(rules_of(options)), level(static_cast<std::int32_t>(options.integer("level"))) {}

SolveOptions::SolveOptions(const CheckedOptions& options)
    : BatchRules(rules_of(options)),
      model(options),
      algorithm(options.choice<Algorithm>("algorithm")),
      initialiser(options.text("initialiser")),
      max_seconds(options.real("max_seconds")),
      gradient_tolerance(options.real("gradient_tolerance")),
      damps_by_identity(options.text("damping") == "identity"),
      chooses_damping(options.real("initial_damping") == 0),
      learning_rate(options.real("learning_rate")),
      preconditioner(options.choice<Preconditioner>("preconditioner")),
      max_linear_iterations(static_cast<std::int32_t>(options.integer("max_linear_iterations"))) {
  if (const int named = options.choice<int>("linear_solver") - 1; named >= 0) {
    method = static_cast<MethodKind>(named % kSchurNames.size());
    eliminates = named < std::ssize(kSchurNames);
  }
}

const char* SolveOptions::name_of(MethodKind kind, bool eliminated) const {
  return ((method ? eliminates : eliminated) ? kSchurNames : kFullNames).at(static_cast<int>(kind));
}

}  // namespace alidade::host
