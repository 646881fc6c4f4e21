#include "tests/oracles/pcl_peer.hpp"

// Clang 22 cannot read Boost 1.74's numeric_cast, with which PCL's headers widen bytes.
#ifdef __clang__
#include <boost/implicit_cast.hpp>
#include <boost/numeric/conversion/cast.hpp>
#define numeric_cast implicit_cast
#endif

#include <pcl/common/transforms.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/filters/crop_box.h>
#include <pcl/filters/passthrough.h>
#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/filters/statistical_outlier_removal.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/registration/gicp.h>

#include <alidade/clouds/columns.hpp>

namespace alidade::pcl_peer {

using Point = pcl::PointXYZRGB;
using Typed = pcl::PointCloud<Point>;
using ByRows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

struct Access {
  static Typed::Ptr of(const Points& points) {
    return std::static_pointer_cast<Typed>(points.memory_);
  }
  static const pcl::PCLPointCloud2& of(const Records& records) {
    return *static_cast<const pcl::PCLPointCloud2*>(records.memory_.get());
  }

  template <class Result, class Each>
  static Result view(pcl::PointCloud<Each>&& cloud) {
    const auto kept = std::make_shared<pcl::PointCloud<Each>>(std::move(cloud));
    return view<Result>(kept, pcl::getFields<Each>(), kept->data(), kept->size(), sizeof(Each));
  }

  template <class Result>
  static Result view(const std::shared_ptr<void>& memory,
                     const std::vector<pcl::PCLPointField>& fields, const void* first,
                     std::int64_t count, std::int64_t pitch) {
    constexpr alidade_element_type kTypes[] = {0,
                                               ALIDADE_INT8,
                                               ALIDADE_UINT8,
                                               ALIDADE_INT16,
                                               ALIDADE_UINT16,
                                               ALIDADE_INT32,
                                               ALIDADE_UINT32,
                                               ALIDADE_FLOAT32,
                                               ALIDADE_FLOAT64,
                                               ALIDADE_INT64,
                                               ALIDADE_UINT64};
    Result result;
    result.memory_ = memory;
    result.count_ = count;
    const auto add = [&](const std::string& name, int offset, alidade_element_type type,
                         int columns) {
      auto& [kept_name, array] = result.arrays_.emplace_back(
          name, alidade_matrix(static_cast<const char*>(first) + offset, type, count, columns));
      array.strides[0] = pitch;
      result.fields_.push_back({sizeof(alidade_named_array), kept_name.c_str(), &array});
    };
    for (const auto& [name, offset, type, columns] : fields) {
      if (name == "rgb" || name == "rgba") {
        add("red", offset + 2, ALIDADE_UINT8, 1);
        add("green", offset + 1, ALIDADE_UINT8, 1);
        add("blue", offset, ALIDADE_UINT8, 1);
        if (name == "rgba") add("alpha", offset + 3, ALIDADE_UINT8, 1);
      } else if (name != "_") {
        add(name, offset, kTypes[type], columns);
      }
    }
    return result;
  }
};

namespace {

/// PCL's PLY writer takes the viewpoint whether it is wanted or not.
const Eigen::Vector4f kOrigin = Eigen::Vector4f::Zero();
const Eigen::Quaternionf kUnturned = Eigen::Quaternionf::Identity();

void check(int status, const std::string& path) {
  if (status < 0) throw std::runtime_error("PCL failed on " + path);
}

void save_records(const std::string& path, const pcl::PCLPointCloud2& records,
                  const std::string& encoding) {
  constexpr int kAllDigits = 17;
  const bool ascii = encoding == "ascii";
  pcl::PCDWriter pcd;
  pcl::PLYWriter ply;
  if (path.ends_with(".ply")) {
    check(ascii ? ply.writeASCII(path, records, kOrigin, kUnturned, kAllDigits)
                : ply.writeBinary(path, records),
          path);
  } else if (ascii) {
    check(pcd.writeASCII(path, records, kOrigin, kUnturned, kAllDigits), path);
  } else {
    check(encoding == "binary" ? pcd.writeBinary(path, records)
                               : pcd.writeBinaryCompressed(path, records),
          path);
  }
}

Points filtered(pcl::Filter<Point>& filter, const Points& points) {
  Typed result;
  filter.setInputCloud(Access::of(points));
  filter.filter(result);
  return Access::view<Points>(std::move(result));
}

}  // namespace

Points copy_of(const alidade_cloud_view& cloud) {
  Typed points(cloud.point_count, 1);
  const auto copy = [&]<class T>(const char* name, T Point::* member) {
    const alidade_array* field = find_field(cloud, name);
    if (field == nullptr) return;
    if (field->type != element_type_of<T>()) throw std::runtime_error("PCL has another type");
    for (std::int64_t i = 0; i < cloud.point_count; ++i) {
      points[i].*member = clouds::Column(*field, 0).at<T>(i);
    }
  };
  copy.operator()<float>("x", &Point::x);
  copy.operator()<float>("y", &Point::y);
  copy.operator()<float>("z", &Point::z);
  copy.operator()<std::uint8_t>("red", &Point::r);
  copy.operator()<std::uint8_t>("green", &Point::g);
  copy.operator()<std::uint8_t>("blue", &Point::b);
  points.is_dense = std::ranges::all_of(points, pcl::isFinite<Point>);
  return Access::view<Points>(std::move(points));
}

Records load_records(const std::string& path) {
  const auto records = std::make_shared<pcl::PCLPointCloud2>();
  check(path.ends_with(".ply") ? pcl::io::loadPLYFile(path, *records)
                               : pcl::io::loadPCDFile(path, *records),
        path);
  return Access::view<Records>(records, records->fields, records->data.data(),
                               std::int64_t{records->width} * records->height, records->point_step);
}

Points load_points(const std::string& path) {
  Typed points;
  pcl::fromPCLPointCloud2(Access::of(load_records(path)), points);
  return Access::view<Points>(std::move(points));
}

void save(const std::string& path, const Records& records, const std::string& encoding) {
  save_records(path, Access::of(records), encoding);
}

void save(const std::string& path, const Points& points, const std::string& encoding) {
  pcl::PCLPointCloud2 records;
  pcl::toPCLPointCloud2(*Access::of(points), records);
  save_records(path, records, encoding);
}

Points voxel_grid(const Points& points, const Triple& leaf, int min_points) {
  pcl::VoxelGrid<Point> filter;
  filter.setLeafSize(leaf[0], leaf[1], leaf[2]);
  filter.setMinimumPointsNumberPerVoxel(min_points);
  return filtered(filter, points);
}

Points crop_box(const Points& points, const Triple& min, const Triple& max, const Triple& origin,
                float yaw, bool negative) {
  pcl::CropBox<Point> filter;
  filter.setMin({min[0], min[1], min[2], 1});
  filter.setMax({max[0], max[1], max[2], 1});
  filter.setTranslation({origin[0], origin[1], origin[2]});
  filter.setRotation({0, 0, yaw});
  filter.setNegative(negative);
  return filtered(filter, points);
}

Points pass_through(const Points& points, const char* field, float min, float max, bool negative) {
  pcl::PassThrough<Point> filter;
  filter.setFilterFieldName(field);
  filter.setFilterLimits(min, max);
  filter.setNegative(negative);
  return filtered(filter, points);
}

Points finite(const Points& points) {
  Typed result;
  pcl::Indices kept;
  pcl::removeNaNFromPointCloud(*Access::of(points), result, kept);
  return Access::view<Points>(std::move(result));
}

Points transform(const Points& points, const Matrix& matrix) {
  Typed result;
  pcl::transformPointCloud(*Access::of(points), result, Eigen::Matrix4d(ByRows(matrix.data())));
  return Access::view<Points>(std::move(result));
}

Points statistical_outliers(const Points& points, int neighbours, double deviations,
                            bool negative) {
  pcl::StatisticalOutlierRemoval<Point> filter;
  filter.setMeanK(neighbours);
  filter.setStddevMulThresh(deviations);
  filter.setNegative(negative);
  return filtered(filter, points);
}

Points radius_outliers(const Points& points, double radius, int min_neighbours, bool negative) {
  pcl::RadiusOutlierRemoval<Point> filter;
  filter.setRadiusSearch(radius);
  filter.setMinNeighborsInRadius(min_neighbours);
  filter.setNegative(negative);
  return filtered(filter, points);
}

Viewed normals(const Points& points, int neighbours, double radius, const Triple& viewpoint,
               int threads) {
  pcl::NormalEstimationOMP<Point, pcl::Normal> estimation(threads);
  estimation.setInputCloud(Access::of(points));
  estimation.setKSearch(neighbours);
  estimation.setRadiusSearch(radius);
  estimation.setViewPoint(viewpoint[0], viewpoint[1], viewpoint[2]);
  pcl::PointCloud<pcl::Normal> result;
  estimation.compute(result);
  return Access::view<Viewed>(std::move(result));
}

std::vector<std::array<double, 9>> covariances(const Points& points, int neighbours) {
  const Typed::Ptr cloud = Access::of(points);
  pcl::search::KdTree<Point> tree;
  tree.setInputCloud(cloud);
  std::vector<std::array<double, 9>> result;
  pcl::Indices nearest;
  std::vector<float> distances;
  for (const Point& point : *cloud) {
    tree.nearestKSearch(point, neighbours, nearest, distances);
    Eigen::Matrix3d covariance;
    Eigen::Vector4d mean;
    pcl::computeMeanAndCovarianceMatrix(*cloud, nearest, covariance, mean);
    std::copy_n(covariance.data(), 9, result.emplace_back().begin());
  }
  return result;
}

Matrix generalised_icp(const Points& source, const Points& target, float leaf, double reach) {
  pcl::GeneralizedIterativeClosestPoint<Point, Point> icp;
  icp.setInputSource(Access::of(voxel_grid(source, {leaf, leaf, leaf})));
  icp.setInputTarget(Access::of(voxel_grid(target, {leaf, leaf, leaf})));
  icp.setMaxCorrespondenceDistance(reach);
  Typed moved;
  icp.align(moved);
  Matrix result{};
  Eigen::Map<ByRows>(result.data()) = icp.getFinalTransformation().cast<double>();
  return result;
}

}  // namespace alidade::pcl_peer
