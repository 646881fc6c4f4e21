// Robust losses of s = chi2, with b = scale^2. Each is s near 0, and bends at s = b.
#include <alidade/sdk.hpp>

namespace {

struct Scaled {
  static constexpr double kLimits[] = {0};

  double scale;
};

/// s up to b, and 2 sqrt(b s) - b beyond.
struct Huber : Scaled {
  static constexpr auto name = "huber";

  ALIDADE_FN void operator()(double s, double* rho) const {
    if (s > scale * scale) {
      const double length = sqrt(s);
      const double slope = scale / length;
      rho[0] = scale * (2 * length - scale);
      rho[1] = slope;
      rho[2] = -slope / (2 * s);
    } else {
      rho[0] = s;
      rho[1] = 1;
      rho[2] = 0;
    }
  }
};

/// b log(1 + s / b)
struct Cauchy : Scaled {
  static constexpr auto name = "cauchy";

  ALIDADE_FN void operator()(double s, double* rho) const {
    const double b = scale * scale;
    const double inverse = 1 / (b + s);
    rho[0] = b * log1p(s / b);
    rho[1] = b * inverse;
    rho[2] = -b * inverse * inverse;
  }
};

/// 2 b (sqrt(1 + s / b) - 1), in a form that keeps its digits near 0.
struct SoftL1 : Scaled {
  static constexpr auto name = "soft_l1";

  ALIDADE_FN void operator()(double s, double* rho) const {
    const double b = scale * scale;
    const double root = sqrt(1 + s / b);
    const double slope = 1 / root;
    rho[0] = 2 * s / (root + 1);
    rho[1] = slope;
    rho[2] = -slope / (2 * (b + s));
  }
};

/// b / 3 (1 - (1 - s / b)^3) up to b, and b / 3 beyond.
struct Tukey : Scaled {
  static constexpr auto name = "tukey";

  ALIDADE_FN void operator()(double s, double* rho) const {
    const double b = scale * scale;
    const double held = s > b ? b : s;
    const double left = 1 - held / b;
    rho[0] = held * (1 + left + left * left) / 3;
    rho[1] = left * left;
    rho[2] = -2 * left / b;
  }
};

/// b s / (b + s)
struct GemanMcClure : Scaled {
  static constexpr auto name = "geman_mcclure";

  ALIDADE_FN void operator()(double s, double* rho) const {
    const double b = scale * scale;
    const double inverse = 1 / (b + s);
    const double share = b * inverse;
    rho[0] = s * share;
    rho[1] = share * share;
    rho[2] = -2 * share * share * inverse;
  }
};

}  // namespace

ALIDADE_PLUGIN("losses", "1.0.0", Huber, Cauchy, SoftL1, Tukey, GemanMcClure)
