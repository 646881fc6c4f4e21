#include "host/formats/colmap/colmap.hpp"

#include <algorithm>

#include "host/formats/colmap/alike.hpp"
#include "host/formats/colmap/writer.hpp"
#include "host/formats/gauge.hpp"
#include "host/text.hpp"

namespace alidade::host::formats {
namespace colmap {
namespace {

namespace fs = std::filesystem;

std::vector<std::uint8_t> fixed_parameters(const CameraModel& kind, const ProblemOptions& options) {
  if (kind.focal_lengths == 0) return {1};
  std::vector<std::uint8_t> fixed(kind.size, options.refine_distortion ? 0 : 1);
  std::fill_n(fixed.begin(), kind.focal_lengths, options.refine_focal_length ? 0 : 1);
  std::fill_n(fixed.begin() + kind.focal_lengths, 2, options.refine_principal_point ? 0 : 1);
  return fixed;
}

class ColmapProblem final : public Problem {
 public:
  ColmapProblem(const fs::path& folder, const std::vector<ModelPaths>& found,
                const ProblemOptions& options)
      : Problem("colmap", folder, options), folder_(fs::absolute(folder)), model_(found.front()) {
    if (found.size() > 1) adopt_twin(found.back());
    variables = std::move(model_.variables);
    factors = std::move(model_.observations);
    for (std::size_t i = 0; i < model_.kinds.size(); ++i) {
      variables[kFirstCameraSet + i].holds = {{{}, fixed_parameters(*model_.kinds[i], options)}};
    }
    switch_off_points_behind();
    if (options.anchor) fix_gauge();
    if (const std::vector<fs::path> others = other_files(); !others.empty()) {
      const auto name = [](const fs::path& file) {
        return fmt::format("{:?}", file.filename().string());
      };
      notes +=
          fmt::format("other files, which an output has unchanged: {}\n", join_names(others, name));
    }
  }

  void update(alidade_graph* graph) override {
    std::vector<std::vector<double>> residuals;
    residuals.reserve(factors.size());
    for (int set = 0; set < std::ssize(factors); ++set) {
      residuals.push_back(read_residuals(graph, set, false));
    }
    Problem::update(graph);
    errors_ = mean_errors(*this, residuals);
  }

  void check_output(const fs::path& path) const override {
    OutputFolder trial(path);
    check_no_rival(path);
    for (const auto& file : model_.files) {
      if (file) trial.replace(file->path().filename());
    }
  }

  void write(const fs::path& path) const override {
    OutputFolder output(path);
    check_no_rival(path);
    write_model(*this, errors_, model_, model_, output);
    if (twin_) write_model(*this, errors_, model_, *twin_, output);
    for (const fs::path& file : other_files()) output.add_copy(file);
    output.commit();
  }

 private:
  /// COLMAP deletes these observations before it solves. Here they stay in the files.
  void switch_off_points_behind() {
    struct View {
      Triple centre, ahead;
    };
    std::vector<View> views(model_.images.size());
    for (std::size_t i = 0; i < views.size(); ++i)
      views[i] = {pose_of(variables, i).shift, pose_of(variables, i).turn({0, 0, 1})};
    for (std::size_t kind = 0; kind < factors.size(); ++kind) {
      if (model_.kinds[kind]->focal_lengths == 0) continue;
      ProblemFactors& set = factors[kind];
      for (std::int64_t i = 0; i < set.count(); ++i) {
        const auto& [centre, ahead] = views[set.variable(i, 0)];
        const std::span<const double> point = variables[kPointSet].value(set.variable(i, 1));
        double depth = 0;
        for (int k = 0; k < 3; ++k) depth += ahead[k] * (point[k] - centre[k]);
        if (depth >= std::numeric_limits<double>::epsilon()) continue;
        set.switch_off(i);
        ++unused_count;
      }
    }
  }

  void fix_gauge() {
    std::vector<Triple> centres(model_.images.size());
    for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = pose_of(variables, i).shift;
    std::vector<ProblemVariables::Hold> holds(3, {{}, std::vector<std::uint8_t>(6)});
    for (int axis = 0; axis < 3; ++axis) holds[axis].coordinates[axis] = 1;
    holds.push_back({{}, {1}});
    for (const Gauge& gauge : choose_gauges(centres, model_.points.size(), factors)) {
      ++anchor_count;
      holds[3].which.push_back(gauge.anchor);
      if (gauge.second == Gauge::kNone) continue;
      holds[longest_axis(gauge.baseline)].which.push_back(gauge.second);
    }
    variables[kImageSet].hold_some(holds);
  }

  /// A model that was also saved as text is kept up to date in both encodings.
  void adopt_twin(const ModelPaths& paths) {
    try {
      twin_ = std::make_unique<Model>(paths);
      twin_->observations.clear();
      if (alike(model_, *twin_)) return;
    } catch (const Error& error) {
      if (error.status() != ALIDADE_BAD_FILE) throw;
    }
    twin_.reset();
    notes += "the text files are not the model of the binary ones, which is the one solved\n";
  }

  [[nodiscard]] bool writes(const fs::path& file) const {
    const auto named = [&](const auto& own) {
      return own && own->path().filename() == file.filename();
    };
    return std::ranges::any_of(model_.files, named) ||
           (twin_ && std::ranges::any_of(twin_->files, named));
  }

  /// None if the folder has gone since it was read.
  [[nodiscard]] std::vector<fs::path> other_files() const {
    std::vector<fs::path> files = fs::exists(folder_) ? files_in(folder_) : std::vector<fs::path>();
    std::erase_if(files, [&](const fs::path& file) { return writes(file); });
    return files;
  }

  /// COLMAP would read an older model's binary files, or its frames, in place of what is written.
  void check_no_rival(const fs::path& output) const {
    if (!fs::exists(output)) return;
    for (const fs::path& file : files_in(output)) {
      if (!is_table(file) || writes(file) || fs::exists(folder_ / file.filename())) continue;
      fail(ALIDADE_IO_ERROR,
           "cannot write {}: {} is of another model and would be mixed with this one; remove it, "
           "or choose another folder",
           output.string(), file.string());
    }
  }

  fs::path folder_;
  Model model_;  ///< Its sets have become the problem's.
  std::unique_ptr<Model> twin_;
  std::vector<double> errors_;
};

}  // namespace
}  // namespace colmap

std::unique_ptr<Problem> read_colmap(const std::filesystem::path& folder,
                                     const ProblemOptions& options) {
  return std::make_unique<colmap::ColmapProblem>(folder, colmap::find_models(folder), options);
}

}  // namespace alidade::host::formats
