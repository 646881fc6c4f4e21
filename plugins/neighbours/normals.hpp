// Filters that describe the surface round each point, which is one of its own neighbours. Every
// point keeps its row, and gets NaN if it has fewer than three.
#pragma once

#include <cstdint>

#include <alidade/filter.hpp>

#include "plane.hpp"

namespace alidade::neighbours {

constexpr auto kNeighboursOption =
    number_option(ALIDADE_OPTION_INTEGER, "neighbours", "0", 0, 1e9,
                  "The most points to take; 0 is 20, or with a radius all");
constexpr auto kRadiusOption = number_option(ALIDADE_OPTION_REAL, "radius", "inf", 1e-300,
                                             kUnlimited, "Take only the points this near");

struct Patches {
  /// Those two options come first.
  Patches(const alidade_host& host, const FilterJob& job) {
    constexpr std::int32_t kUsual = 20;
    alidade_search search{};
    search.k = static_cast<std::int32_t>(job.number(0));
    search.max_distance = job.number(1);
    if (search.k == 1 || search.k == 2) FilterJob::refuse("option neighbours must be 3 or more");
    if (search.k == 0 && isinf(search.max_distance)) search.k = kUsual;
    counts = search.counts = kernel::scratch<std::int32_t>(host, job.count());
    covariances = search.covariances = kernel::scratch<double>(host, 6 * std::int64_t{job.count()});
    job.search(search);
  }

  /// Null if it has too few points.
  ALIDADE_FN const double* operator[](std::int64_t point) const {
    return counts[point] >= 3 ? covariances + 6 * point : nullptr;
  }

  const std::int32_t* counts;
  const double* covariances;
};

template <class T>
struct WriteNormal {
  Patches patches;
  clouds::Vectors<T> positions, normals;
  T* curvatures;
  Vec3<double> viewpoint;

  ALIDADE_FN void operator()(std::int64_t point) const {
    clouds::Triple<double> normal{{NAN, NAN, NAN}};
    double curvature = NAN;
    if (const double* covariance = patches[point]) {
      const Plane plane(covariance);
      const bool faces = plane.normal.dot(viewpoint - vec3(positions[point].values)) >= 0;
      (faces ? plane.normal : -plane.normal).store(normal.values);
      curvature = plane.curvature;
    }
    normals.set(point, normal);
    curvatures[point] = static_cast<T>(curvature);
  }
};

struct Normals {
  static constexpr auto name = "normals";
  static constexpr std::array kOptions{
      kNeighboursOption, kRadiusOption,
      number_option(ALIDADE_OPTION_REALS, "viewpoint", "0,0,0", -1e300, 1e300,
                    "The x, y and z that normals face")};

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    if (job.option(2).count != 3) FilterJob::refuse("option viewpoint must be 3 numbers");
    const Patches patches(kernels.host(), job);
    job.with_vectors(kPositionNames, [&]<class T>(const clouds::Vectors<T>& positions) {
      const clouds::Vectors<T> normals = job.write<T>(kNormalNames);
      auto* curvatures = static_cast<T*>(job.write("curvature", element_type_of<T>()).data);
      kernels.for_each(
          job.count(),
          WriteNormal<T>{patches, positions, normals, curvatures, vec3(job.option(2).numbers)},
          256);
    });
  }
};

template <class T>
struct WriteCovariance {
  Patches patches;
  bool flattens;
  T* to;

  ALIDADE_FN void operator()(std::int64_t point) const {
    constexpr double kFlatness = 1e-3;
    const double* covariance = patches[point];
    const Vec3<double> n =
        covariance != nullptr && flattens ? Plane(covariance).normal : Vec3<double>{};
    const Vec3<double> m = (kFlatness - 1) * n;
    const double flat[6]{1 + m.x * n.x, m.x * n.y, m.x * n.z,
                         1 + m.y * n.y, m.y * n.z, 1 + m.z * n.z};
    ALIDADE_UNROLL
    for (int k = 0; k < 6; ++k) {
      to[6 * point + k] = static_cast<T>(covariance == nullptr ? NAN
                                         : flattens            ? flat[k]
                                                               : covariance[k]);
    }
  }
};

struct Covariances {
  static constexpr auto name = "covariances";
  static constexpr std::array kOptions{
      kNeighboursOption, kRadiusOption,
      text_option(
          "form", "sample", "sample|plane",
          "The points' own, or with the eigenvalues 1, 1 and 0.001, as generalised ICP has it")};

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    const Patches patches(kernels.host(), job);
    job.with_vectors(kPositionNames, [&]<class T>(const clouds::Vectors<T>& /*positions*/) {
      auto* to = static_cast<T*>(job.write("covariance", element_type_of<T>(), 6).data);
      kernels.for_each(job.count(), WriteCovariance<T>{patches, job.number(2) != 0, to}, 256);
    });
  }
};

}  // namespace alidade::neighbours
