/// Files of point clouds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <alidade/client/context.hpp>

namespace alidade {

/// Null if the cloud has no field of that name.
inline const alidade_array* find_field(const alidade_cloud_view& cloud, std::string_view name) {
  const auto* place = reinterpret_cast<const char*>(cloud.fields);
  for (std::int32_t i = 0; i < cloud.field_count; ++i, place += cloud.fields->struct_size) {
    const auto* field = reinterpret_cast<const alidade_named_array*>(place);
    if (field->name == name) return field->values;
  }
  return nullptr;
}

class CloudFile {
 public:
  explicit CloudFile(const std::string& path, const Options& options = {}) {
    alidade_cloud_file* made = nullptr;
    call(alidade_cloud_file_read, path.c_str(), options.get(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_cloud_view view() const {
    auto found = blank<alidade_cloud_view>();
    call(alidade_cloud_file_view, get(), &found);
    return found;
  }
  [[nodiscard]] alidade_cloud_file_info info() const {
    auto found = blank<alidade_cloud_file_info>();
    call(alidade_cloud_file_describe, get(), &found);
    return found;
  }
  [[nodiscard]] std::vector<alidade_las_record> las_records() const {
    return list<alidade_las_record>(alidade_cloud_file_las_record, get());
  }

  [[nodiscard]] alidade_cloud_file* get() const { return handle_.get(); }

 private:
  Handle<alidade_cloud_file, alidade_cloud_file_release> handle_;
};

inline void write_cloud(const std::string& path, const alidade_cloud_view& cloud,
                        const Options& options = {}, const CloudFile* like = nullptr) {
  call(alidade_cloud_file_write, path.c_str(), &cloud, like != nullptr ? like->get() : nullptr,
       options.get());
}

}  // namespace alidade
