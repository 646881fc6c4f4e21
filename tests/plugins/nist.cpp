// NIST's regression problems as a third party would write them. One factor type with a run-time
// size serves all, so there are two kernels to compile.
#include "nist.hpp"

#include <array>

#include <alidade/sdk.hpp>

namespace nist {

/// residual = model(b, x) - y, for the parameters b.
struct Observation {
  static constexpr auto name = "nist.observation";
  using Shape = alidade::Shape<1, alidade::Vector<alidade::kDynamic>>;

  struct Shared {
    std::int32_t model;

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, model)}; }
  };

  alidade::Span<double> row;  ///< Of the file: y and then the predictors.

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Observation, row)}; }

  template <class T>
  ALIDADE_FN bool operator()(const Shared& shared, const alidade::Variables<T>& parameters,
                             const alidade::Residuals<T>& residual) const {
    const double y = shared.model == kNelson ? log(row[0]) : row[0];
    residual.set(0, predict(shared.model, Parameters<T>{parameters}, row[1]) - y);
    return true;
  }

 private:
  /// Counted from 1, as NIST does.
  template <class T>
  struct Parameters {
    alidade::Variables<T> all;

    ALIDADE_FN T operator[](int k) const { return all(0, k - 1); }
  };

  template <class T>
  [[nodiscard]] ALIDADE_FN T predict(int model, const Parameters<T>& b, double x) const {
    switch (model) {
      case kBennett5:
        return b[1] * pow(b[2] + x, -1.0 / b[3]);
      case kChwirut:
        return exp(-b[1] * x) / (b[2] + b[3] * x);
      case kDanWood:
        return b[1] * exp(b[2] * log(x));
      case kEckerle4:
        return b[1] / b[2] * exp(-0.5 * square((x - b[3]) / b[2]));
      case kEnso:
        return b[1] + wave<T>(x, 12.0, b[2], b[3]) + wave(x, b[4], b[5], b[6]) +
               wave(x, b[7], b[8], b[9]);
      case kGauss:
        return b[1] * exp(-b[2] * x) + b[3] * exp(-square((x - b[4]) / b[5])) +
               b[6] * exp(-square((x - b[7]) / b[8]));
      case kLanczos:
        return b[1] * exp(-b[2] * x) + b[3] * exp(-b[4] * x) + b[5] * exp(-b[6] * x);
      case kMgh09:
        return b[1] * (x * x + x * b[2]) / (x * x + x * b[3] + b[4]);
      case kMgh10:
        return b[1] * exp(b[2] / (x + b[3]));
      case kMgh17:
        return b[1] + b[2] * exp(-x * b[4]) + b[3] * exp(-x * b[5]);
      case kMisra1a:
        return b[1] * (1.0 - exp(-b[2] * x));
      case kMisra1b:
        return b[1] * (1.0 - 1.0 / square(1.0 + b[2] * x / 2.0));
      case kMisra1c:
        return b[1] * (1.0 - 1.0 / sqrt(1.0 + 2.0 * b[2] * x));
      case kMisra1d:
        return b[1] * b[2] * x / (1.0 + b[2] * x);
      case kNelson:
        return b[1] - b[2] * x * exp(-b[3] * row[2]);
      case kRat42:
        return b[1] / (1.0 + exp(b[2] - b[3] * x));
      case kRat43:
        return b[1] / pow(1.0 + exp(b[2] - b[3] * x), 1.0 / b[4]);
      case kRational:
        return rational(b, x);
      case kRoszman1:
        return b[1] - b[2] * x - atan2(b[3], x - b[4]) / M_PI;
      default:
        return NAN;
    }
  }

  template <class T>
  ALIDADE_FN static T square(const T& x) {
    return x * x;
  }

  template <class T>
  ALIDADE_FN static T wave(double x, const T& period, const T& even, const T& odd) {
    const T phase = 2 * M_PI * x / period;
    return even * cos(phase) + odd * sin(phase);
  }

  /// A ratio of two polynomials of one degree, of which the lower starts with 1.
  template <class T>
  ALIDADE_FN static T rational(const Parameters<T>& b, double x) {
    const int degree = b.all.size(0) / 2;
    T above = b[1];
    T below = 1.0;
    double power = 1;
    for (int k = 1; k <= degree; ++k) {
      power *= x;
      above += b[1 + k] * power;
      below += b[1 + degree + k] * power;
    }
    return above / below;
  }
};

}  // namespace nist

ALIDADE_PLUGIN("nist", "1.0.0", nist::Observation)
