// A third party's vertex and edges for g2o files.
#include <array>
#include <cstdint>

#include <alidade/sdk.hpp>

namespace {

/// A positive number, moved by multiplication.
struct Gain {
  static constexpr auto name = "tagged.gain";
  static constexpr auto g2o_tag = "VERTEX_GAIN";
  static constexpr int kSize = 1;
  static constexpr int kTangentSize = 1;
  static constexpr double kIdentity[kSize] = {1};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    moved[0] = value[0] * exp(step[0]);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    step[0] = log(value[0] / origin[0]);
  }
};

/// A wheel's ticks, times their length and the gain, are the way along x between two places.
struct Wheel {
  static constexpr auto name = "tagged.wheel";
  static constexpr auto g2o_tag = "EDGE_WHEEL";
  using Shape = alidade::Shape<1, alidade::Vector<3>, alidade::Vector<3>, Gain>;

  struct Shared {
    double circumference = 2;

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, circumference)}; }
  };

  std::int16_t ticks;
  float turns_per_tick;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Wheel, ticks), ALIDADE_FIELD(Wheel, turns_per_tick)};
  }

  template <class T>
  ALIDADE_FN bool operator()(const Shared& shared, const T* from, const T* to, const T* gain,
                             T* residual) const {
    residual[0] = to[0] - from[0] - gain[0] * (shared.circumference * ticks * turns_per_tick);
    return true;
  }
};

}  // namespace

ALIDADE_PLUGIN("tagged", "1.0.0", Gain, Wheel)
