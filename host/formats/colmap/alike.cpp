#include "host/formats/colmap/alike.hpp"

#include <algorithm>

namespace alidade::host::formats::colmap {
namespace {

bool near(std::span<const double> one, std::span<const double> other) {
  constexpr double kTolerance = 1e-4;
  double size = 0;
  for (const double value : one) size = std::max(size, std::abs(value));
  return std::ranges::equal(
      one, other, [&](double a, double b) { return std::abs(a - b) <= kTolerance * size; });
}

}  // namespace

bool alike(const Rigid& one, const Rigid& other) {
  return near(one.shift, other.shift) && near(one.turn({1, 0, 0}), other.turn({1, 0, 0})) &&
         near(one.turn({0, 1, 0}), other.turn({0, 1, 0}));
}

bool alike(const Model& model, const Model& other) {
  const auto same_set = [&](Set set, const IdTable& numbers, const auto& same) {
    const ProblemVariables& theirs = other.variables[set];
    for (std::int32_t i = 0; i < theirs.count(); ++i) {
      const std::int32_t own = numbers.find(theirs.ids[i]);
      if (own == IdTable::kNone || !same(own, theirs.value(i))) return false;
    }
    return theirs.count() == model.variables[set].count();
  };
  const auto same_camera = [&](const Model::Camera& theirs) {
    const std::int32_t number = model.camera_numbers.find(theirs.id);
    if (number == IdTable::kNone) return false;
    const Model::Camera& own = model.cameras[number];
    return model.kinds[own.kind] == other.kinds[theirs.kind] &&
           near(model.variables[kFirstCameraSet + own.kind].value(own.row),
                other.variables[kFirstCameraSet + theirs.kind].value(theirs.row));
  };
  return std::ranges::all_of(other.cameras, same_camera) &&
         same_set(kImageSet, model.image_numbers,
                  [&](int own, auto value) {
                    return alike(pose_of(model.variables, own), Rigid::from_se3(value.data()));
                  }) &&
         same_set(kPointSet, model.point_numbers, [&](int own, auto value) {
           return near(model.variables[kPointSet].value(own), value);
         });
}

}  // namespace alidade::host::formats::colmap
