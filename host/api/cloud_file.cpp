#include <alidade/cloud_file.h>

#include "host/api/guard.hpp"
#include "host/api/option_values.hpp"
#include "host/arguments.hpp"
#include "host/formats/clouds/known_formats.hpp"

using namespace alidade::host;
using namespace alidade::host::formats::clouds;

struct alidade_cloud_file {
  const Format* format;
  Cloud cloud;
  std::vector<alidade_array> arrays;
  std::vector<alidade_named_array> fields;
};

namespace {

constexpr const char* kEncodingNames[] = {"auto", "ascii", "binary", "compressed"};
constexpr alidade_option_info kOptions[] = {
    alidade::text_option("format", "auto", "auto|pcd|ply|las|kitti|xyz|csv|pts",
                         "The file's format. With auto, its first bytes or its extension decide"),
    alidade::text_option("encoding", "auto", "auto|ascii|binary|compressed",
                         "With auto, binary where the format has it"),
    alidade::text_option("drop", "nothing", "nothing|fields|precision|both",
                         "What may be lost where the format cannot hold it"),
    alidade::text_option("organised", "auto", "auto|no",
                         "With auto, as many points as the input had keep its rows and columns")};

Field field_of(const alidade_named_array& given, std::int64_t count) {
  const std::string name(required_name(given.name, "a field's name"));
  const std::string what = "the field " + formats::quoted_word(name);
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 127; })) {
    refuse("{} has a control character in its name", what);
  }
  const alidade_array& array = sized(given.values, what);
  const std::int64_t size = alidade_element_size(array.type);
  if (size == 0) refuse("{} has the unknown element type {}", what, array.type);
  if (array.device != ALIDADE_CPU) refuse("{} is on a device; copy it to the host", what);
  check_range(array.rank, 1, 2, "the rank of " + what);
  if (array.shape[0] != count) {
    refuse("{} has {} rows, but the cloud has {} points", what, array.shape[0], count);
  }
  const bool wide = array.rank == 2;
  if (wide) check_range(array.shape[1], 1, kMostValues, "the number of columns of " + what);
  if (count > 0 && array.data == nullptr) refuse("the data of {} is NULL", what);
  return {name,
          array.type,
          static_cast<const char*>(array.data),
          array.strides[0],
          wide ? array.shape[1] : 1,
          wide ? array.strides[1] : 0};
}

Cloud cloud_of(const alidade_cloud_view& view) {
  check_range(view.point_count, 0, INT64_MAX, "cloud.point_count");
  check_range(view.field_count, 1, kMostValues, "cloud.field_count");
  Cloud cloud;
  cloud.count = view.point_count;
  std::int64_t values = 0;
  for (std::int32_t i = 0; i < view.field_count; ++i) {
    cloud.fields.push_back(field_of(sized_element(view.fields, i, "cloud.fields"), cloud.count));
    values += cloud.fields.back().width;
  }
  check_range(values, 1, kMostValues, "the number of values of a point");
  unpack_colour(cloud);
  // Most formats write a space as an underscore, and some a field as its columns.
  for (std::vector<Field> fields : {cloud.fields, columns_of(cloud)}) {
    for (Field& field : fields) field.name = one_word(field.name);
    if (const std::string name = repeated_name(fields); !name.empty()) {
      refuse("two fields would be called {}; rename one", formats::quoted_word(name));
    }
  }
  return cloud;
}

Encoding encoding_for(const Format& format, Encoding asked) {
  if (asked == Encoding::kAuto) return std::min(format.last_encoding, Encoding::kBinary);
  if (asked < format.first_encoding || asked > format.last_encoding) {
    refuse("the encoding is {}, but the {} format has only: {}",
           kEncodingNames[static_cast<int>(asked)], format.name,
           join_names(std::span(kEncodingNames + static_cast<int>(format.first_encoding),
                                kEncodingNames + static_cast<int>(format.last_encoding) + 1)));
  }
  return asked;
}

}  // namespace

OptionTable formats::clouds::read_option_table() { return {kOptions, 1}; }
OptionTable formats::clouds::write_option_table() { return kOptions; }

alidade_status alidade_cloud_file_read(const char* path, const alidade_options* options,
                                       alidade_cloud_file** file, alidade_error** error) {
  return guard(error, [&] {
    alidade_cloud_file*& result = required(file, "file");
    const CheckedOptions checked("cloud_read", read_option_table(), values_of(options));
    formats::InputFile input(required_name(path, "path"));
    auto made = std::make_unique<alidade_cloud_file>();
    made->format = &format_to_read(input, checked.text("format"));
    made->cloud = made->format->read(input);
    standardise(made->cloud, input.path());
    made->arrays.reserve(made->cloud.fields.size());
    for (const Field& field : made->cloud.fields) {
      alidade_array array = alidade_matrix(field.data, field.type, made->cloud.count, field.width);
      array.strides[0] = field.stride;
      if (field.width == 1) array.rank = 1;
      made->fields.push_back(
          {sizeof(alidade_named_array), field.name.c_str(), &made->arrays.emplace_back(array)});
    }
    result = made.release();
  });
}

void alidade_cloud_file_release(alidade_cloud_file* file) { delete file; }

alidade_status alidade_cloud_file_view(const alidade_cloud_file* file, alidade_cloud_view* view,
                                       alidade_error** error) {
  return guard(error, [&] {
    const auto& fields = required(file, "file").fields;
    fill(view, "view",
         {0, static_cast<std::int32_t>(fields.size()), file->cloud.count, fields.data()});
  });
}

alidade_status alidade_cloud_file_describe(const alidade_cloud_file* file,
                                           alidade_cloud_file_info* info, alidade_error** error) {
  return guard(error, [&] {
    const Metadata& metadata = required(file, "file").cloud.metadata;
    alidade_cloud_file_info found{};
    found.las_point_format = metadata.las_point_format;
    found.format = file->format->name;
    found.encoding = kEncodingNames[static_cast<int>(metadata.encoding)];
    found.passed_over = metadata.passed_over.c_str();
    found.width = metadata.width;
    found.height = metadata.height;
    std::ranges::copy(metadata.viewpoint, found.viewpoint);
    std::ranges::copy(metadata.las_scale, found.las_scale);
    std::ranges::copy(metadata.las_offset, found.las_offset);
    fill(info, "info", found);
  });
}

alidade_status alidade_cloud_file_las_record(const alidade_cloud_file* file, int32_t index,
                                             alidade_las_record* record, alidade_error** error) {
  return guard(error, [&] {
    const LasRecord& found =
        numbered(required(file, "file").cloud.metadata.las_records, index, "record");
    fill(record, "record",
         {0, found.number, found.user.c_str(), found.description.c_str(), found.data.data(),
          std::ssize(found.data)});
  });
}

alidade_status alidade_cloud_file_write(const char* path, const alidade_cloud_view* cloud,
                                        const alidade_cloud_file* like,
                                        const alidade_options* options, alidade_error** error) {
  return guard(error, [&] {
    const CheckedOptions checked("cloud_write", write_option_table(), values_of(options));
    const Format& format = format_to_write(required_name(path, "path"), checked.text("format"));
    const Encoding encoding = encoding_for(format, checked.choice<Encoding>("encoding"));
    const Cloud points = cloud_of(sized(cloud, "cloud"));
    const std::string& drop = checked.text("drop");
    Metadata carried = like != nullptr ? like->cloud.metadata : Metadata();
    if (checked.text("organised") == "no") carried.height = 1;
    formats::OutputFile file(path);
    format.write({points, carried, file, path, format.name, encoding,
                  drop == "fields" || drop == "both", drop == "precision" || drop == "both"});
    file.commit();
  });
}
