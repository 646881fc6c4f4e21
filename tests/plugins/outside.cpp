// A third party's plugin, with shapes that the host has no kernels of its own for.
#include <array>

#include <alidade/sdk.hpp>

namespace {

using alidade::Vector;

/// Such as "affine.2.9.3".
template <int... Numbers>
constexpr std::array<char, 32> spell() {
  std::array<char, 32> text{"affine"};
  std::size_t length = 6;
  for (const int number : {Numbers...}) {
    text[length++] = '.';
    if (number >= 10) text[length++] = static_cast<char>('0' + number / 10);
    text[length++] = static_cast<char>('0' + number % 10);
  }
  return text;
}

template <class T, int Size>
struct Repeat {
  using Type = T;
};
template <class T, int Size>
using For = typename Repeat<T, Size>::Type;

/// residual = A [x1; x2; ...] - b, with A by rows.
template <int Rows, int... Sizes>
struct Affine {
  static constexpr auto kSpelling = spell<Rows, Sizes...>();
  static constexpr auto name = kSpelling.data();
  using Shape = alidade::Shape<Rows, Vector<Sizes>...>;
  static constexpr int kSlots = sizeof...(Sizes);
  static constexpr int kColumns = (Sizes + ...);

  double a[Rows][kColumns];
  double b[Rows];

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Affine, a), ALIDADE_FIELD(Affine, b)};
  }

  template <class... Pointers>
  ALIDADE_FN bool operator()(Pointers... variables_then_residual) const {
    const double* const arguments[] = {variables_then_residual...};
    constexpr int kSizes[] = {Sizes...};
    auto* residual = const_cast<double*>(arguments[kSlots]);
    for (int row = 0; row < Rows; ++row) {
      residual[row] = -b[row];
      const double* weight = a[row];
      for (int slot = 0; slot < kSlots; ++slot) {
        for (int k = 0; k < kSizes[slot]; ++k) residual[row] += *weight++ * arguments[slot][k];
      }
    }
    return true;
  }

  /// By hand and in double alone, which compiles much faster than duals of these widths.
  ALIDADE_FN bool linearize(For<const double*, Sizes>... variables, double* residual,
                            For<double*, Sizes>... jacobians) const {
    int first = 0;
    ((copy_columns<Sizes>(first, jacobians), first += Sizes), ...);
    return (*this)(variables..., residual);
  }

  template <int Size>
  ALIDADE_FN void copy_columns(int first, double* block) const {
    for (int k = 0; k < Rows * Size; ++k) block[k] = a[k / Size][first + k % Size];
  }
};

/// The BAL camera as a Ceres user would port it, differentiated automatically.
struct PortedReprojection {
  static constexpr auto name = "outside.reprojection";
  using Shape = alidade::Shape<2, Vector<9>, alidade::Point3>;

  double pixel[2];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(PortedReprojection, pixel)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* camera, const T* point, T* residual) const {
    T p[3];
    alidade::angle_axis_rotate_point(camera, point, p);
    const T x = -(p[0] + camera[3]) / (p[2] + camera[5]);
    const T y = -(p[1] + camera[4]) / (p[2] + camera[5]);
    const T r2 = x * x + y * y;
    const T scale = camera[6] * (T(1.0) + r2 * (camera[7] + camera[8] * r2));
    residual[0] = scale * x - T(pixel[0]);
    residual[1] = scale * y - T(pixel[1]);
    return true;
  }
};

/// Has no value for x <= 0, where a full Gauss-Newton step from x > e * target lands.
struct Logarithm {
  static constexpr auto name = "outside.logarithm";
  using Shape = alidade::Shape<1, Vector<1>>;

  std::int32_t enabled;
  float target;
  double weight = 3;  // not a field

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Logarithm, enabled), ALIDADE_FIELD(Logarithm, target)};
  }

  template <class T>
  ALIDADE_FN bool operator()(const T* x, T* residual) const {
    if (enabled == 0) return true;
    if (x[0] <= 0.0) return false;
    residual[0] = alidade::chain(weight * log(alidade::value_of(x[0]) / target),
                                 weight / alidade::value_of(x[0]), x[0]);
    return true;
  }
};

/// Rosenbrock's valley, with no constants.
struct Valley {
  static constexpr auto name = "outside.valley";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<2, Vector<1>, Vector<1>>;

  template <class T>
  ALIDADE_FN bool operator()(const T* x, const T* y, T* residual) const {
    residual[0] = 1.0 - x[0];
    residual[1] = 10.0 * (y[0] - x[0] * x[0]);
    return true;
  }
};

/// Powell's function, whose Jacobian is singular at its minimum, the origin.
struct Singular {
  static constexpr auto name = "outside.singular";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<4, Vector<4>>;

  template <class T>
  ALIDADE_FN bool operator()(const T* x, T* residual) const {
    residual[0] = x[0] + 10.0 * x[1];
    residual[1] = sqrt(5.0) * (x[2] - x[3]);
    residual[2] = pow(x[1] - 2.0 * x[2], 2);
    residual[3] = sqrt(10.0) * pow(x[0] - x[3], 2);
    return true;
  }
};

/// One sample of a sum of three decays, a fit with a long and narrow valley.
struct Decays {
  static constexpr auto name = "outside.decays";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<1, Vector<6>>;

  double time, value;

  template <class T>
  ALIDADE_FN bool operator()(const T* b, T* residual) const {
    residual[0] =
        b[0] * exp(-b[1] * time) + b[2] * exp(-b[3] * time) + b[4] * exp(-b[5] * time) - value;
    return true;
  }
};

/// sqrt(x) - 1, with a hand-written derivative in double that is scaled by `slope_factor`. It names
/// no fields, so its constants are its bytes.
struct Root {
  static constexpr auto name = "outside.root";
  using Shape = alidade::Shape<1, Vector<1>>;

  double slope_factor;

  ALIDADE_FN bool operator()(const double* x, double* residual) const {
    residual[0] = sqrt(x[0]) - 1;
    return true;
  }
  ALIDADE_FN bool linearize(const double* x, double* residual, double* by_x) const {
    by_x[0] = slope_factor / (2 * sqrt(x[0]));
    return (*this)(x, residual);
  }
};

}  // namespace

ALIDADE_PLUGIN("outside", "2.1.0", Affine<2, 9, 3>, Affine<2, 6, 3>, Affine<1, 5, 1>,
               Affine<3, 7, 4>, Affine<5, 6, 11>, Affine<2, 3, 6, 2>, Affine<3, 3, 3>, Affine<3, 3>,
               Affine<1, 7>, PortedReprojection, Logarithm, Valley, Singular, Decays, Root)
