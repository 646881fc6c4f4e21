// What the tests and the benchmark ask of PCL. Its headers take long to compile and to lint, so
// only pcl_peer.cpp sees them.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <alidade/client.hpp>

namespace alidade::pcl_peer {

using Triple = std::array<float, 3>;
using Matrix = std::array<double, 16>;  ///< By rows.

/// A view of PCL's own memory, which it keeps alive. A packed colour is seen as its channels.
class Viewed {
 public:
  Viewed() = default;
  Viewed(Viewed&&) noexcept = default;
  Viewed& operator=(Viewed&&) noexcept = default;
  ~Viewed() = default;

  [[nodiscard]] alidade_cloud_view view() const {
    return {sizeof(alidade_cloud_view), static_cast<std::int32_t>(fields_.size()), count_,
            fields_.data()};
  }

 private:
  friend struct Access;

  std::shared_ptr<void> memory_;
  std::int64_t count_ = 0;
  std::deque<std::pair<std::string, alidade_array>> arrays_;
  std::vector<alidade_named_array> fields_;
};

/// A pcl::PCLPointCloud2, which has any fields.
struct Records : Viewed {};
/// A pcl::PointCloud<pcl::PointXYZRGB>.
struct Points : Viewed {};

/// Of float32 positions, and of uint8 colours if there are any.
Points copy_of(const alidade_cloud_view& cloud);

// PCD or PLY, by the extension. An encoding is spelt as in the option of that name.
Records load_records(const std::string& path);
Points load_points(const std::string& path);
void save(const std::string& path, const Records& records, const std::string& encoding);
void save(const std::string& path, const Points& points, const std::string& encoding);

Points voxel_grid(const Points& points, const Triple& leaf, int min_points = 1);
/// The box's frame is turned by `yaw` about z, and is at `origin`.
Points crop_box(const Points& points, const Triple& min, const Triple& max, const Triple& origin,
                float yaw, bool negative);
Points pass_through(const Points& points, const char* field, float min, float max, bool negative);
Points finite(const Points& points);
Points transform(const Points& points, const Matrix& matrix);

// The rest need finite points.
Points statistical_outliers(const Points& points, int neighbours, double deviations, bool negative);
Points radius_outliers(const Points& points, double radius, int min_neighbours, bool negative);
/// normal_x, normal_y, normal_z and curvature. One of `neighbours` and `radius` is 0.
Viewed normals(const Points& points, int neighbours, double radius, const Triple& viewpoint,
               int threads = 1);
/// Of each point's nearest, itself among them.
std::vector<std::array<double, 9>> covariances(const Points& points, int neighbours);

/// target_from_source by VoxelGrid and GeneralizedIterativeClosestPoint, from the identity.
Matrix generalised_icp(const Points& source, const Points& target, float leaf, double reach);

}  // namespace alidade::pcl_peer
