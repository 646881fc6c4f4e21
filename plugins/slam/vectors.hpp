/// Factors on vectors of any size, which is also the size of the residual and the measurement.
#pragma once

#include <array>

#include <alidade/sdk.hpp>

namespace alidade::slam::vectors {

/// The last variable, less the first if there are two, less the measurement.
template <class... Slots>
struct Offset {
  static constexpr int kLast = sizeof...(Slots) - 1;
  static constexpr auto name = kLast == 0 ? "vector.prior" : "vector.difference";
  using Shape = alidade::Shape<kDynamic, Slots...>;

  Span<double> measurement;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Offset, measurement)}; }

  static void check(const Sizes& sizes) {
    Sizes::require("the size of the second variable", sizes.slot(kLast), sizes.slot(0));
    Sizes::require("residual_size", sizes.residuals(), sizes.slot(0));
    sizes.require_field("measurement", sizes.slot(0));
  }

  ALIDADE_FN bool operator()(const Variables<double>& x, const Residuals<double>& residual) const {
    for (int k = 0; k < residual.size(); ++k) {
      residual.set(k, (kLast == 0 ? x(0, k) : x(kLast, k) - x(0, k)) - measurement[k]);
    }
    return true;
  }

  [[nodiscard]] ALIDADE_FN bool linearize(const Variables<double>& x,
                                          const Residuals<double>& residual,
                                          const Jacobians& jacobians) const {
    for (int k = 0; k < residual.size(); ++k) {
      if (kLast != 0) jacobians.set(0, k, k, -1);
      jacobians.set(kLast, k, k, 1);
    }
    return (*this)(x, residual);
  }
};

using Prior = Offset<Vector<kDynamic>>;
using Difference = Offset<Vector<kDynamic>, Vector<kDynamic>>;

}  // namespace alidade::slam::vectors
