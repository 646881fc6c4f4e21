/// Dual numbers: a value with its derivatives by N inputs, for forward differentiation.
///
/// Each carries a mask of the derivatives that can be other than zero. Once a functor is inlined
/// the masks are constants, and the compiler drops all work on structural zeros: in a reprojection
/// error, about half. A plain number converts to a dual with an empty mask, so it costs nothing.
#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade {

template <class Derivative, int N>
class Dual {
 public:
  // Implicit, so that functors can mix duals and plain numbers.
  ALIDADE_FN Dual(double value = 0) : value_(value) {}  // NOLINT(google-explicit-constructor)

  /// Input number `index`.
  ALIDADE_FN static Dual input(double value, int index) {
    Dual result(value);
    result.derivatives_[index] = 1;
    result.live_ = bit(index);
    return result;
  }

  /// As input(), for an `index` that is known only at run time. One out of range gives a constant.
  ALIDADE_FN static Dual any_input(double value, int index) {
    Dual result(value);
    ALIDADE_UNROLL
    for (int i = 0; i < N; ++i) result.derivatives_[i] = i == index ? 1 : 0;
    result.live_ = ~std::uint64_t{0};
    return result;
  }

  [[nodiscard]] ALIDADE_FN double value() const { return value_; }
  [[nodiscard]] ALIDADE_FN Derivative derivative(int index) const { return derivatives_[index]; }

  /// The chain rule: f(a, b), given f's value and its slopes by a and by b.
  ALIDADE_FN static Dual combine(double value, double by_a, const Dual& a, double by_b,
                                 const Dual& b) {
    Dual result(value);
    result.live_ = a.live_ | b.live_;
    ALIDADE_UNROLL
    for (int i = 0; i < N; ++i) {
      const Derivative from_a = static_cast<Derivative>(by_a) * a.derivatives_[i];
      const Derivative from_b = static_cast<Derivative>(by_b) * b.derivatives_[i];
      // Adding -0 changes no number, so the compiler drops it. Branches here took it far longer.
      result.derivatives_[i] =
          (a.is_live(i) ? from_a : Derivative{-0.0}) + (b.is_live(i) ? from_b : Derivative{-0.0});
    }
    return result;
  }

  ALIDADE_FN friend Dual operator+(const Dual& a) { return a; }
  ALIDADE_FN friend Dual operator-(const Dual& a) { return chain(-a.value_, -1, a); }
  ALIDADE_FN friend Dual operator+(const Dual& a, const Dual& b) {
    return combine(a.value_ + b.value_, 1, a, 1, b);
  }
  ALIDADE_FN friend Dual operator-(const Dual& a, const Dual& b) {
    return combine(a.value_ - b.value_, 1, a, -1, b);
  }
  ALIDADE_FN friend Dual operator*(const Dual& a, const Dual& b) {
    return combine(a.value_ * b.value_, b.value_, a, a.value_, b);
  }
  ALIDADE_FN friend Dual operator/(const Dual& a, const Dual& b) {
    const double quotient = a.value_ / b.value_;
    const double inverse = 1 / b.value_;
    return combine(quotient, inverse, a, -quotient * inverse, b);
  }
  ALIDADE_FN Dual& operator+=(const Dual& b) { return *this = *this + b; }
  ALIDADE_FN Dual& operator-=(const Dual& b) { return *this = *this - b; }
  ALIDADE_FN Dual& operator*=(const Dual& b) { return *this = *this * b; }
  ALIDADE_FN Dual& operator/=(const Dual& b) { return *this = *this / b; }

  ALIDADE_FN friend bool operator==(const Dual& a, const Dual& b) { return a.value_ == b.value_; }
  ALIDADE_FN friend bool operator<(const Dual& a, const Dual& b) { return a.value_ < b.value_; }
  ALIDADE_FN friend bool operator<=(const Dual& a, const Dual& b) { return a.value_ <= b.value_; }
  ALIDADE_FN friend bool operator>(const Dual& a, const Dual& b) { return b < a; }
  ALIDADE_FN friend bool operator>=(const Dual& a, const Dual& b) { return b <= a; }

  ALIDADE_FN friend bool isfinite(const Dual& a) { return isfinite(a.value_); }
  ALIDADE_FN friend bool isinf(const Dual& a) { return isinf(a.value_); }
  ALIDADE_FN friend bool isnan(const Dual& a) { return isnan(a.value_); }

  ALIDADE_FN friend Dual floor(const Dual& a) { return floor(a.value_); }
  ALIDADE_FN friend Dual ceil(const Dual& a) { return ceil(a.value_); }
  ALIDADE_FN friend Dual round(const Dual& a) { return round(a.value_); }
  ALIDADE_FN friend Dual fabs(const Dual& a) {
    return chain(fabs(a.value_), copysign(1.0, a.value_), a);
  }
  ALIDADE_FN friend Dual abs(const Dual& a) { return fabs(a); }
  ALIDADE_FN friend Dual fmin(const Dual& a, const Dual& b) { return b < a || isnan(a) ? b : a; }
  ALIDADE_FN friend Dual fmax(const Dual& a, const Dual& b) { return a < b || isnan(a) ? b : a; }

  ALIDADE_FN friend Dual sqrt(const Dual& a) {
    const double root = sqrt(a.value_);
    return chain(root, 0.5 / root, a);
  }
  ALIDADE_FN friend Dual cbrt(const Dual& a) {
    const double root = cbrt(a.value_);
    return chain(root, 1 / (3 * root * root), a);
  }
  ALIDADE_FN friend Dual hypot(const Dual& a, const Dual& b) {
    const double length = hypot(a.value_, b.value_);
    return combine(length, a.value_ / length, a, b.value_ / length, b);
  }
  ALIDADE_FN friend Dual pow(const Dual& a, const Dual& b) {
    const double power = pow(a.value_, b.value_);
    // At a base of 0 the general forms give 0 times infinity, where these limits hold.
    const double by_base = b.value_ == 0 ? 0 : b.value_ * pow(a.value_, b.value_ - 1);
    const double by_exponent = power == 0 ? 0 : power * log(a.value_);
    return combine(power, by_base, a, by_exponent, b);
  }

  ALIDADE_FN friend Dual exp(const Dual& a) {
    const double power = exp(a.value_);
    return chain(power, power, a);
  }
  ALIDADE_FN friend Dual expm1(const Dual& a) { return chain(expm1(a.value_), exp(a.value_), a); }
  ALIDADE_FN friend Dual log(const Dual& a) { return chain(log(a.value_), 1 / a.value_, a); }
  ALIDADE_FN friend Dual log1p(const Dual& a) {
    return chain(log1p(a.value_), 1 / (1 + a.value_), a);
  }
  ALIDADE_FN friend Dual log2(const Dual& a) {
    return chain(log2(a.value_), M_LOG2E / a.value_, a);
  }
  ALIDADE_FN friend Dual log10(const Dual& a) {
    return chain(log10(a.value_), M_LOG10E / a.value_, a);
  }
  ALIDADE_FN friend Dual erf(const Dual& a) {
    return chain(erf(a.value_), M_2_SQRTPI * exp(-a.value_ * a.value_), a);
  }

  ALIDADE_FN friend Dual sin(const Dual& a) { return chain(sin(a.value_), cos(a.value_), a); }
  ALIDADE_FN friend Dual cos(const Dual& a) { return chain(cos(a.value_), -sin(a.value_), a); }
  ALIDADE_FN friend Dual tan(const Dual& a) {
    const double tangent = tan(a.value_);
    return chain(tangent, 1 + tangent * tangent, a);
  }
  ALIDADE_FN friend Dual asin(const Dual& a) {
    return chain(asin(a.value_), 1 / sqrt(1 - a.value_ * a.value_), a);
  }
  ALIDADE_FN friend Dual acos(const Dual& a) {
    return chain(acos(a.value_), -1 / sqrt(1 - a.value_ * a.value_), a);
  }
  ALIDADE_FN friend Dual atan(const Dual& a) {
    return chain(atan(a.value_), 1 / (1 + a.value_ * a.value_), a);
  }
  ALIDADE_FN friend Dual atan2(const Dual& y, const Dual& x) {
    const double inverse = 1 / (x.value_ * x.value_ + y.value_ * y.value_);
    return combine(atan2(y.value_, x.value_), x.value_ * inverse, y, -y.value_ * inverse, x);
  }
  ALIDADE_FN friend Dual sinh(const Dual& a) { return chain(sinh(a.value_), cosh(a.value_), a); }
  ALIDADE_FN friend Dual cosh(const Dual& a) { return chain(cosh(a.value_), sinh(a.value_), a); }
  ALIDADE_FN friend Dual tanh(const Dual& a) {
    const double tangent = tanh(a.value_);
    return chain(tangent, 1 - tangent * tangent, a);
  }

 private:
  /// Past 64 inputs several share a bit, which only costs some work on zeros.
  ALIDADE_FN static std::uint64_t bit(int index) { return std::uint64_t{1} << (index % 64); }
  [[nodiscard]] ALIDADE_FN bool is_live(int index) const { return (live_ & bit(index)) != 0; }

  double value_;
  Derivative derivatives_[N] = {};
  std::uint64_t live_ = 0;
};

// With these, a function whose slope is known is written once for doubles and duals.
ALIDADE_FN double value_of(double a) { return a; }
template <class Derivative, int N>
ALIDADE_FN double value_of(const Dual<Derivative, N>& a) {
  return a.value();
}

/// The chain rule: f(a), given f's value and slope there.
ALIDADE_FN double chain(double value, double /*slope*/, double /*a*/) { return value; }
template <class Derivative, int N>
ALIDADE_FN Dual<Derivative, N> chain(double value, double slope, const Dual<Derivative, N>& a) {
  return Dual<Derivative, N>::combine(value, slope, a, 0, {});
}

/// Likewise f(a, b).
ALIDADE_FN double chain(double value, double /*by_a*/, double /*a*/, double /*by_b*/,
                        double /*b*/) {
  return value;
}
template <class Derivative, int N>
ALIDADE_FN Dual<Derivative, N> chain(double value, double by_a, const Dual<Derivative, N>& a,
                                     double by_b, const Dual<Derivative, N>& b) {
  return Dual<Derivative, N>::combine(value, by_a, a, by_b, b);
}

}  // namespace alidade
