#include <alidade/sdk.hpp>

/// The distance from a tag to a beacon, as an ultra-wideband radio measures it.
struct Range {
  static constexpr auto name = "acme.range";
  using Shape = alidade::Shape<1, alidade::Point3, alidade::Point3>;

  double metres;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Range, metres)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* tag, const T* beacon, T* residual) const {
    residual[0] = (alidade::vec3(tag) - alidade::vec3(beacon)).norm() - metres;
    return true;
  }
};

ALIDADE_PLUGIN("acme", "1.0.0", Range)
