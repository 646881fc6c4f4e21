// A third party's plugin whose sizes are all set at run time.
#include <array>

#include <alidade/sdk.hpp>

namespace {

/// residual = A [x1; x2; ...] - b, with A by rows.
struct Affine {
  static constexpr auto name = "dynamic.affine";
  using Shape =
      alidade::Shape<alidade::kDynamic, alidade::Repeated<alidade::Vector<alidade::kDynamic>>>;

  alidade::Span<double> a, b;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Affine, a), ALIDADE_FIELD(Affine, b)};
  }

  static void check(const alidade::Sizes& sizes) {
    sizes.require_field("a", sizes.residuals() * sizes.inputs());
    sizes.require_field("b", sizes.residuals());
  }

  template <class T>
  ALIDADE_FN bool operator()(const alidade::Variables<T>& x,
                             const alidade::Residuals<T>& residual) const {
    const double* weight = a.data;
    for (int row = 0; row < residual.size(); ++row) {
      T sum = -b[row];
      for (int slot = 0; slot < x.count(); ++slot) {
        for (int k = 0; k < x.size(slot); ++k) sum += *weight++ * x(slot, k);
      }
      residual.set(row, sum);
    }
    return true;
  }
};

}  // namespace

ALIDADE_PLUGIN("dynamic", "1.0.0", Affine)
