#include "host/cli/match_input.hpp"

#include <filesystem>

#include <fmt/format.h>

namespace alidade::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::int32_t kOnePair[] = {0, 1};

alidade_array no_rows() { return alidade_matrix(nullptr, ALIDADE_FLOAT32, 0, 2); }

bool is_real(alidade_element_type type) {
  return type == ALIDADE_FLOAT16 || type == ALIDADE_FLOAT32 || type == ALIDADE_FLOAT64;
}

std::string row_of(const ArrayFile& file) {
  return fmt::format("{} has rows of {} {}", file.path, file.array.shape[1],
                     alidade_element_name(file.array.type));
}

/// None if there is no such matcher, which the library will report.
std::uint64_t types_taken(const std::string& metric, Context& context) {
  alidade_context_discover_plugins(context.get(), nullptr);  // It logs the files at fault.
  const auto plugin_count = std::ssize(context.plugins());
  for (int plugin = 0; plugin < plugin_count; ++plugin) {
    for (const alidade_component_info& component : context.components(plugin)) {
      if (component.kind == ALIDADE_MATCHER && component.name == metric) {
        return component.element_types;
      }
    }
  }
  return 0;
}

alidade_element_type type_for(const std::string& metric, Context& context, const ArrayFile& file) {
  const alidade_element_type stored = file.array.type;
  if (metric == "auto") {
    if (stored == ALIDADE_UINT8) return stored;
    if (is_real(stored)) return ALIDADE_FLOAT32;
    throw std::runtime_error(
        fmt::format("{}, which may be bytes of bits or numbers; give --metric hamming or "
                    "--metric l2, or save them as uint8 or float32",
                    row_of(file)));
  }
  const std::uint64_t types = types_taken(metric, context);
  const auto takes = [&](alidade_element_type type) { return (types >> type & 1U) != 0; };
  if (types == 0 || takes(stored)) return stored;
  if (takes(ALIDADE_FLOAT32)) return ALIDADE_FLOAT32;
  if (takes(ALIDADE_FLOAT64)) return ALIDADE_FLOAT64;
  if (takes(ALIDADE_UINT8) && !is_real(stored)) return ALIDADE_UINT8;
  throw std::runtime_error(fmt::format("{}, but the metric {} takes {}", row_of(file), metric,
                                       fmt::join(element_names(types), " or ")));
}

/// OpenCV's functions want points of the shape (N, 1, 2), so users have those too.
alidade_array as_keypoints(ArrayFile& file, const ArrayFile& descriptors) {
  if (file.array.type != ALIDADE_FLOAT32) file.convert(ALIDADE_FLOAT64);
  alidade_array points = file.array;
  if (points.rank == 3 && points.shape[1] == 1) {
    points.rank = 2;
    points.shape[1] = points.shape[2];
    points.strides[1] = points.strides[2];
  }
  const std::int64_t rows = descriptors.array.shape[0];
  if (points.rank != 2 || points.shape[0] != rows || points.shape[1] != 2) {
    file.reject_shape(
        fmt::format("the keypoints of {} must be ({}, 2): x and y", descriptors.path, rows));
  }
  return points;
}

}  // namespace

void ArrayFile::convert(alidade_element_type type) {
  npy.convert(type);
  array = npy.array();
}

void ArrayFile::reject_shape(const std::string& cause) const {
  throw std::runtime_error(fmt::format("{} has the shape ({}{}), but {}", path,
                                       fmt::join(array.shape, array.shape + array.rank, ", "),
                                       array.rank == 1 ? "," : "", cause));
}

MatchInput::MatchInput(const MatchFlags& flags) : pairs_(kOnePair) {
  if (flags.train.empty()) {
    const alidade_pair_list_info list = list_.emplace(flags.query, flags.pairs).info();
    pairs_ = flags.pairs.empty() ? PairSequence(list.set_count, flags.overlap)
                                 : PairSequence(std::span(list.pairs, 2 * list.pair_count));
    for (const char* file : std::span(list.files, list.set_count)) {
      read_set(fs::path(flags.query) / file,
               flags.keypoints.empty() ? "" : fs::path(flags.keypoints) / file);
    }
  } else {
    read_set(flags.query, flags.query_keypoints);
    read_set(flags.train, flags.train_keypoints);
  }
  if (!flags.mask.empty()) read_mask(flags.mask);
  if (!flags.geometry.empty()) read_geometry(flags.geometry);
}

void MatchInput::read_set(const std::string& path, const std::string& keypoint_path) {
  const ArrayFile& file = descriptor_files_.emplace_back(path);
  descriptors.push_back(file.empty() ? no_rows() : file.array);
  if (!keypoint_path.empty()) keypoints.push_back(no_rows());
  if (file.empty()) return;

  if (file.array.rank != 2 || file.array.shape[1] == 0) {
    file.reject_shape("descriptors must be a matrix with one in each row");
  }
  if (!first_with_rows_) first_with_rows_ = descriptor_files_.size() - 1;
  const ArrayFile& first = descriptor_files_[*first_with_rows_];
  if (file.array.type != first.array.type || file.array.shape[1] != first.array.shape[1]) {
    throw std::runtime_error(fmt::format("{}, but {}; descriptors must agree in width and type",
                                         row_of(first), row_of(file)));
  }
  if (!keypoint_path.empty()) {
    keypoints.back() = as_keypoints(keypoint_files_.emplace_back(keypoint_path), file);
  }
}

void MatchInput::read_mask(const std::string& path) {
  ArrayFile file(path);
  const std::int64_t queries = descriptors[0].shape[0], trains = descriptors[1].shape[0];
  if (queries == 0 || trains == 0) return;
  const std::int64_t* shape = file.array.shape;
  if (file.array.rank != 2 || (shape[0] != queries && shape[0] != 1) ||
      (shape[1] != trains && shape[1] != 1)) {
    file.reject_shape(fmt::format(
        "the mask must be ({}, {}): a row for each query, and a column for each train row", queries,
        trains));
  }
  file.convert(ALIDADE_UINT8);
  mask = std::move(file);
}

void MatchInput::read_geometry(const std::string& path) {
  ArrayFile file(path);
  file.convert(ALIDADE_FLOAT64);
  const alidade_array& array = file.array;
  const std::int64_t last = array.rank - 1;
  const bool square = last > 0 && array.shape[last] == 3 && array.shape[last - 1] == 3;
  const std::int64_t leading = square ? last - 1 : last;
  const std::int64_t count = leading == 1 ? array.shape[0] : 1;
  if (last < 0 || (!square && array.shape[last] != 9) || leading > 1 ||
      (count != 1 && count != pairs().count())) {
    file.reject_shape(fmt::format("the geometry must be (3, 3), or ({}, 3, 3) for each pair's own",
                                  pairs().count()));
  }
  const std::int64_t row_stride = square ? array.strides[last - 1] : 3 * array.strides[last];
  for (std::int64_t i = 0; i < 9 * count; ++i) {
    const std::int64_t offset =
        i / 9 * array.strides[0] + i % 9 / 3 * row_stride + i % 3 * array.strides[last];
    geometry.push_back(static_cast<const double*>(array.data)[offset / sizeof(double)]);
  }
}

void MatchInput::convert_for(const std::string& metric, Context& context) {
  if (!first_with_rows_) return;
  const ArrayFile& first = descriptor_files_[*first_with_rows_];
  const alidade_element_type type = type_for(metric, context, first);
  if (first.array.shape[1] * alidade_element_size(type) > ALIDADE_MAX_DESCRIPTOR_BYTES) {
    first.reject_shape(fmt::format("a row, which is one descriptor, may have at most {} bytes",
                                   int{ALIDADE_MAX_DESCRIPTOR_BYTES}));
  }
  for (std::size_t set = 0; set < descriptors.size(); ++set) {
    ArrayFile& file = descriptor_files_[set];
    if (file.empty()) continue;
    file.convert(type);
    descriptors[set] = file.array;
  }
}

double MatchInput::compared_bytes() const {
  if (!first_with_rows_) return 0;
  double distances = 0;
  for (PairSequence rest = pairs(); !rest.done();) {
    const auto [query, train] = rest.take();
    distances += static_cast<double>(descriptors[query].shape[0] * descriptors[train].shape[0]);
  }
  const alidade_array& first = descriptors[*first_with_rows_];
  const std::size_t element = first.type == ALIDADE_UINT8 ? 1 : sizeof(float);
  return distances * static_cast<double>(first.shape[1] * element);
}

}  // namespace alidade::cli
