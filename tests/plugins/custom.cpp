// A third party's plugin with every kind of component, and the SDK's optional parts.
#include <alidade/eigen.hpp>
#include <alidade/sdk.hpp>

namespace {

using alidade::Vector;

/// A height, and a radius that stays positive.
struct Cylinder {
  static constexpr auto name = "custom.cylinder";
  static constexpr auto g2o_tag = "VERTEX_CYLINDER";
  static constexpr int kSize = 2;
  static constexpr int kTangentSize = 2;
  static constexpr int kAdditiveSize = 1;
  static constexpr double kIdentity[] = {0, 1};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    moved[0] = value[0] + step[0];
    moved[1] = value[1] * exp(step[1]);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    step[0] = value[0] - origin[0];
    step[1] = log(value[1] / origin[1]);
  }
};

/// A cylinder's height and the area of its end.
struct Gauge {
  static constexpr auto name = "custom.gauge";
  static constexpr auto g2o_tag = "EDGE_GAUGE";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<2, Cylinder>;

  double height, area;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Gauge, height), ALIDADE_FIELD(Gauge, area)};
  }

  template <class T>
  ALIDADE_FN bool operator()(const T* cylinder, T* residual) const {
    residual[0] = cylinder[0] - height;
    residual[1] = M_PI * cylinder[1] * cylinder[1] - area;
    return true;
  }
};

/// weight b (1 - exp(-chi2 / b)), with b = scale^2.
struct Welsch {
  static constexpr auto name = "custom.welsch";

  double scale, weight;

  ALIDADE_FN void operator()(double chi2, double* rho) const {
    const double b = scale * scale;
    rho[0] = -weight * b * expm1(-chi2 / b);
    rho[1] = weight * exp(-chi2 / b);
    rho[2] = -rho[1] / b;
  }
};

/// The distance from a pose's origin to a beacon. It names no fields.
struct Range {
  static constexpr auto name = "custom.range";
  using Shape = alidade::Shape<1, alidade::Pose3, alidade::Point3>;

  double metres;

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, const T* beacon, T* residual) const {
    residual[0] = (alidade::Pose3::translation(pose) - alidade::vec3(beacon)).norm() - metres;
    return true;
  }
};

/// How far a rotation's z axis points up, with the Jacobian by the quaternion times `slope_factor`.
struct Upright {
  static constexpr auto name = "custom.upright";
  using Shape = alidade::Shape<1, alidade::Ambient<alidade::Rotation3>>;

  double slope_factor;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Upright, slope_factor)}; }

  ALIDADE_FN bool operator()(const double* q, double* residual) const {
    residual[0] = 1 - 2 * (q[0] * q[0] + q[1] * q[1]);
    return true;
  }
  ALIDADE_FN bool linearize(const double* q, double* residual, double* by_q) const {
    by_q[0] = -4 * slope_factor * q[0];
    by_q[1] = -4 * slope_factor * q[1];
    return (*this)(q, residual);
  }
};

/// A rotation's x axis, written with Eigen.
struct Heading {
  static constexpr auto name = "custom.heading";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<3, alidade::Rotation3>;

  template <class T>
  ALIDADE_FN bool operator()(const T* q, T* residual) const {
    using Column = Eigen::Matrix<T, 3, 1>;
    Eigen::Map<Column>{residual} = Eigen::Quaternion<T>(q) * Column::UnitX();
    return true;
  }
};

/// Over eight variables of five types, with more columns than one pass of duals takes.
struct Eight {
  static constexpr auto name = "custom.eight";
  static constexpr bool kDoubleDerivatives = true;
  using Pose = alidade::Pose3;
  using Shape = alidade::Shape<2, Vector<2>, alidade::Rotation2, Cylinder, alidade::UnitVector<3>,
                               Pose, Pose, Pose, Vector<9>>;

  template <class T>
  ALIDADE_FN bool operator()(const T* pair, const T* angle, const T* cylinder, const T* direction,
                             const T* a, const T* b, const T* c, const T* nine, T* residual) const {
    residual[0] = nine[0] * sin(angle[0]) + cylinder[0] * cylinder[1] - pair[0] / pair[1];
    const auto point = Pose::to_parent(a, Pose::to_parent(b, Pose::translation(c)));
    residual[1] = alidade::vec3(direction).dot(point) * nine[8];
    return true;
  }
};

/// The product of as many variables as a factor can have.
struct Product {
  static constexpr auto name = "custom.product";
  static constexpr bool kDoubleDerivatives = true;
  using X = Vector<1>;
  using Shape = alidade::Shape<1, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X, X>;

  template <class T, class... Rest>
  ALIDADE_FN bool operator()(const T* first, Rest... rest) const {
    multiply(first[0], rest...);
    return true;
  }

 private:
  template <class T>
  ALIDADE_FN static void multiply(const T& so_far, T* residual) {
    residual[0] = so_far;
  }
  template <class T, class... Rest>
  ALIDADE_FN static void multiply(const T& so_far, const T* next, Rest... rest) {
    multiply(so_far * next[0], rest...);
  }
};

/// gain * polynomial(x) - reading, with a calibration of any length that a set shares.
struct Calibrated {
  static constexpr auto name = "custom.calibrated";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<1, Vector<1>>;

  struct Shared {
    float gain;
    alidade::Span<double> coefficients;  ///< The highest power's first.

    static constexpr auto fields() {
      return std::array{ALIDADE_FIELD(Shared, gain), ALIDADE_FIELD(Shared, coefficients)};
    }
  };

  double reading;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Calibrated, reading)}; }

  template <class T>
  ALIDADE_FN bool operator()(const Shared& shared, const T* x, T* residual) const {
    T sum = 0.0;
    for (int k = 0; k < shared.coefficients.size; ++k) sum = sum * x[0] + shared.coefficients[k];
    residual[0] = shared.gain * sum - reading;
    return true;
  }
};

/// The logarithms of any number of directions' heights. It has no value if one points down.
struct Heights {
  static constexpr auto name = "custom.heights";
  using Shape = alidade::Shape<alidade::kDynamic, alidade::Repeated<alidade::UnitVector<3>>>;

  static void check(const alidade::Sizes& sizes) {
    alidade::Sizes::require("residual_size", sizes.residuals(), sizes.slot_count());
  }

  template <class T>
  ALIDADE_FN bool operator()(const alidade::Variables<T>& x,
                             const alidade::Residuals<T>& residual) const {
    for (int slot = 0; slot < x.count(); ++slot) {
      if (x(slot, 2) <= 0.0) return false;
      residual.set(slot, log(x(slot, 2)));
    }
    return true;
  }
};

}  // namespace

ALIDADE_PLUGIN("custom", "1.0.0", Gauge, Welsch, Cylinder, Range, Upright, Heading, Eight, Product,
               Calibrated, Heights)
