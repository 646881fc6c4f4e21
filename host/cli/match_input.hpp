// What `alidade match` reads. It is checked here, since the library knows no file's name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/cli/commands.hpp"
#include "host/cli/pair_sequence.hpp"

namespace alidade::cli {

struct ArrayFile {
  explicit ArrayFile(const std::string& name) : path(name), npy(name), array(npy.array()) {}

  void convert(alidade_element_type type);
  [[nodiscard]] bool empty() const { return array.rank > 0 && array.shape[0] == 0; }
  /// Throws with the file's name and shape before `cause`.
  [[noreturn]] void reject_shape(const std::string& cause) const;

  std::string path;
  Npy npy;
  alidade_array array;
};

class MatchInput {
 public:
  explicit MatchInput(const MatchFlags& flags);

  /// Gives the descriptors a type that the metric takes.
  void convert_for(const std::string& metric, Context& context);

  [[nodiscard]] PairSequence pairs() const { return pairs_; }
  /// Null for two files.
  [[nodiscard]] const char* const* names() const { return list_ ? list_->info().names : nullptr; }
  /// As the context's option "expected_compared_bytes".
  [[nodiscard]] double compared_bytes() const;

  std::vector<alidade_array> descriptors;
  std::vector<alidade_array> keypoints;  ///< None, or one for each set.
  std::optional<ArrayFile> mask;
  std::vector<double> geometry;  ///< By rows: no matrix, one for all, or one for each pair.

 private:
  void read_set(const std::string& path, const std::string& keypoint_path);
  void read_mask(const std::string& path);
  void read_geometry(const std::string& path);

  std::optional<PairList> list_;
  PairSequence pairs_;
  std::vector<ArrayFile> descriptor_files_, keypoint_files_;
  std::optional<std::size_t> first_with_rows_;
};

}  // namespace alidade::cli
