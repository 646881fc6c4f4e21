#include <alidade/sdk.hpp>

#include "models.hpp"
#include "reprojection.hpp"

namespace alidade::cameras {

// In the order of COLMAP's numbers for them.
struct ColmapSimplePinhole : SelfCalibrating<Central<1, Perspective<Radial<0>>>> {
  static constexpr auto name = "colmap.simple_pinhole";
};
struct ColmapPinhole : SelfCalibrating<Central<2, Perspective<Radial<0>>>> {
  static constexpr auto name = "colmap.pinhole";
};
struct ColmapSimpleRadial : SelfCalibrating<Central<1, Perspective<Radial<1>>>> {
  static constexpr auto name = "colmap.simple_radial";
};
struct ColmapRadial : SelfCalibrating<Central<1, Perspective<Radial<2>>>> {
  static constexpr auto name = "colmap.radial";
};
struct ColmapOpencv : SelfCalibrating<Central<2, Perspective<RadialTangential>>> {
  static constexpr auto name = "colmap.opencv";
};
struct ColmapOpencvFisheye : SelfCalibrating<Central<2, Equidistant<Radial<4>>>> {
  static constexpr auto name = "colmap.opencv_fisheye";
};
struct ColmapFullOpencv : SelfCalibrating<Central<2, Perspective<Rational>>> {
  static constexpr auto name = "colmap.full_opencv";
};
struct ColmapFov : SelfCalibrating<Central<2, Perspective<FieldOfView>>> {
  static constexpr auto name = "colmap.fov";
};
struct ColmapSimpleRadialFisheye : SelfCalibrating<Central<1, Equidistant<Radial<1>>>> {
  static constexpr auto name = "colmap.simple_radial_fisheye";
};
struct ColmapRadialFisheye : SelfCalibrating<Central<1, Equidistant<Radial<2>>>> {
  static constexpr auto name = "colmap.radial_fisheye";
};
struct ColmapThinPrismFisheye : SelfCalibrating<Central<2, Equidistant<ThinPrism>>> {
  static constexpr auto name = "colmap.thin_prism_fisheye";
};
struct ColmapRadTanThinPrismFisheye
    : SelfCalibrating<Central<2, Equidistant<RadialThenThinPrism>>> {
  static constexpr auto name = "colmap.rad_tan_thin_prism_fisheye";
};
struct ColmapSimpleDivision : SelfCalibrating<Central<1, Division>> {
  static constexpr auto name = "colmap.simple_division";
};
struct ColmapDivision : SelfCalibrating<Central<2, Division>> {
  static constexpr auto name = "colmap.division";
};
struct ColmapSimpleFisheye : SelfCalibrating<Central<1, Equidistant<Radial<0>>>> {
  static constexpr auto name = "colmap.simple_fisheye";
};
struct ColmapFisheye : SelfCalibrating<Central<2, Equidistant<Radial<0>>>> {
  static constexpr auto name = "colmap.fisheye";
};
struct ColmapEucm : SelfCalibrating<Central<2, EnhancedUnified>> {
  static constexpr auto name = "colmap.eucm";
};
struct ColmapEquirectangular : SelfCalibrating<Panorama> {
  static constexpr auto name = "colmap.equirectangular";
};

struct PinholeReprojection : Calibrated<Pinhole> {
  static constexpr auto name = "pinhole.reprojection";
};
struct PinholeTracking : Tracking<Pinhole> {
  static constexpr auto name = "pinhole.tracking";
};
struct PinholeMounted : Mounted<Pinhole> {
  static constexpr auto name = "pinhole.mounted";
};
struct StereoReprojection : Calibrated<Stereo> {
  static constexpr auto name = "stereo.reprojection";
};
struct StereoTracking : Tracking<Stereo> {
  static constexpr auto name = "stereo.tracking";
};
struct StereoMounted : Mounted<Stereo> {
  static constexpr auto name = "stereo.mounted";
};

}  // namespace alidade::cameras

using namespace alidade::cameras;

ALIDADE_PLUGIN("cameras", "1.0.0", ColmapSimplePinhole, ColmapPinhole, ColmapSimpleRadial,
               ColmapRadial, ColmapOpencv, ColmapOpencvFisheye, ColmapFullOpencv, ColmapFov,
               ColmapSimpleRadialFisheye, ColmapRadialFisheye, ColmapThinPrismFisheye,
               ColmapRadTanThinPrismFisheye, ColmapSimpleDivision, ColmapDivision,
               ColmapSimpleFisheye, ColmapFisheye, ColmapEucm, ColmapEquirectangular,
               PinholeReprojection, PinholeTracking, PinholeMounted, StereoReprojection,
               StereoTracking, StereoMounted)
