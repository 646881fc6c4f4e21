#include "host/solver/solve_options.hpp"

#include <array>

namespace alidade::host {
namespace {

constexpr std::array kTable{
    number_option(ALIDADE_OPTION_INTEGER, "max_iterations", "200", 0, 1e9,
                  "Steps to try, rejected ones included"),
    number_option(ALIDADE_OPTION_REAL, "max_seconds", "inf", 0, kUnlimited,
                  "Time after which no further step is begun"),
    number_option(ALIDADE_OPTION_REAL, "cost_tolerance", "1e-6", 0, 1,
                  "Converged when an accurate step changes the cost by less than this share"),
    number_option(ALIDADE_OPTION_REAL, "step_tolerance", "1e-14", 0, 1,
                  "Converged when no coordinate moves by more than this share of its value"),
    number_option(ALIDADE_OPTION_REAL, "initial_damping", "1e-3", 1e-14, 1e8,
                  "The first step's damping, as a share of the diagonal of J'J"),
    text_option("linear_solver", "auto", "auto|dense_schur|implicit_schur",
                "How the reduced system is solved"),
    number_option(ALIDADE_OPTION_INTEGER, "max_linear_iterations", "10000", 1, 1e9,
                  "Conjugate gradient iterations in one step"),
    text_option("jacobian_precision", "auto", "auto|float|double",
                "How Jacobians are stored; auto turns from float to double when it has to"),
    text_option("derivative_precision", "auto", "auto|float|double",
                "How float Jacobians are computed; auto is float where doubles are slow"),
};

std::optional<Precision> precision(const std::string& name) {
  if (name == "auto") return std::nullopt;
  return name == "float" ? Precision::kFloat : Precision::kDouble;
}

LinearMethod method(const std::string& name) {
  if (name == "auto") return LinearMethod::kAuto;
  return name == "dense_schur" ? LinearMethod::kDenseSchur : LinearMethod::kImplicitSchur;
}

}  // namespace

OptionTable SolveOptions::table() { return kTable; }

SolveOptions::SolveOptions(const OptionValues& given) {
  const CheckedOptions options("solve", kTable, given);
  max_iterations = static_cast<std::int32_t>(options.integer("max_iterations"));
  max_seconds = options.real("max_seconds");
  cost_tolerance = options.real("cost_tolerance");
  step_tolerance = options.real("step_tolerance");
  initial_damping = options.real("initial_damping");
  linear_solver = method(options.text("linear_solver"));
  max_linear_iterations = static_cast<std::int32_t>(options.integer("max_linear_iterations"));
  jacobian_precision = precision(options.text("jacobian_precision"));
  derivative_precision = precision(options.text("derivative_precision"));
}

}  // namespace alidade::host
