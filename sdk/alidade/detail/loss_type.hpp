/// Builds a loss's C table from its function.
#pragma once

#include <cstdint>
#include <type_traits>

#include <alidade/detail/dispatch.hpp>
#include <alidade/plugin/loss.h>

namespace alidade::detail {

template <class Loss>
concept LossFunction = requires(const Loss& loss, double* rho) { loss(0.0, rho); };

template <class Loss>
constexpr int kParameterCount = std::is_empty_v<Loss> ? 0 : sizeof(Loss) / sizeof(double);

template <class Loss>
struct EvaluateLoss {
  alidade_loss_call call;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const std::int64_t setting = call.settings[i];
    if (setting < 0) return;
    double* rho = call.results + 3 * i;
    if constexpr (std::is_empty_v<Loss>) {
      Loss{}(call.chi2[i], rho);
    } else {
      const double* parameters = call.parameters + setting * ALIDADE_MAX_LOSS_PARAMETERS;
      const Loss loss = *reinterpret_cast<const Loss*>(parameters);
      loss(call.chi2[i], rho);
    }
  }
};

template <class Loss>
class LossType {
  static_assert(std::is_empty_v<Loss> ||
                    (std::is_trivially_copyable_v<Loss> && alignof(Loss) == alignof(double) &&
                     kParameterCount<Loss> <= ALIDADE_MAX_LOSS_PARAMETERS),
                "a loss's members are its parameters: at most four, and all doubles");

  static constexpr const double* limits() {
    if constexpr (requires { Loss::kLimits; }) {
      static_assert(sizeof(Loss::kLimits) == sizeof(Loss), "give one limit for each parameter");
      return &Loss::kLimits[0];
    } else {
      return nullptr;
    }
  }
  static constexpr alidade_loss_shape kShape{sizeof(alidade_loss_shape), kParameterCount<Loss>,
                                             limits()};

 public:
  static constexpr alidade_loss kTable{{sizeof(alidade_loss), ALIDADE_LOSS, Loss::name},
                                       &kShape,
                                       kDevices,
                                       &dispatch<ForEach<EvaluateLoss<Loss>>, alidade_loss_call>};
};

}  // namespace alidade::detail
