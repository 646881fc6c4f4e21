// The models of NIST's Statistical Reference Datasets for non-linear regression.
#pragma once

#include <cstdint>

namespace nist {

// NOLINTNEXTLINE(performance-enum-size): it is the type of a field.
enum Model : std::int32_t {
  kBennett5,
  kChwirut,
  kDanWood,
  kEckerle4,
  kEnso,
  kGauss,
  kLanczos,
  kMgh09,
  kMgh10,
  kMgh17,
  kMisra1a,
  kMisra1b,
  kMisra1c,
  kMisra1d,
  kNelson,
  kRat42,
  kRat43,
  kRational,
  kRoszman1
};

}  // namespace nist
