#include "host/formats/colmap/writer.hpp"

namespace alidade::host::formats::colmap {

std::vector<double> mean_errors(const Problem& problem,
                                const std::vector<std::vector<double>>& residuals) {
  struct Sum {
    double distance = 0;
    int count = 0;
    bool changed = false;
  };
  std::vector<Sum> sums(problem.variables[kPointSet].count());
  for (std::size_t kind = 0; kind < problem.factors.size(); ++kind) {
    const ProblemFactors& set = problem.factors[kind];
    if (std::ssize(residuals[kind]) != 2 * std::int64_t{set.count()}) continue;
    for (std::int64_t i = 0; i < set.count(); ++i) {
      const double distance = std::hypot(residuals[kind][2 * i], residuals[kind][2 * i + 1]);
      if (!set.in_use(i) || !std::isfinite(distance)) continue;
      Sum& sum = sums[set.variable(i, 1)];
      sum.distance += distance;
      ++sum.count;
      for (int slot = 0; slot < 3 && !sum.changed; ++slot) {
        sum.changed = problem.variables[set.sets[slot]].moved(set.variable(i, slot));
      }
    }
  }
  std::vector<double> errors(sums.size(), NAN);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].changed) errors[i] = sums[i].distance / sums[i].count;
  }
  return errors;
}

void write_model(const Problem& problem, std::span<const double> errors, const Model& model,
                 const Model& target, OutputFolder& output) {
  const std::vector<ProblemVariables>& variables = problem.variables;
  const auto own = [&](Set set, const IdTable& numbers, std::int32_t row) {
    return &target == &model ? row : numbers.find(target.variables[set].ids[row]);
  };
  const auto rewrite = [&](Table table, const auto& edit) {
    if (!target.files[table]) return;
    const InputFile& file = target.file(table);
    Rewriter rewriter(file.bytes(), target.encoding, output.replace(file.path().filename()));
    edit(rewriter);
    rewriter.copy_rest();
  };
  const auto put_pose = [&](Rewriter& rewriter, std::size_t offset, std::int32_t row) {
    const std::int32_t image = own(kImageSet, model.image_numbers, row);
    if (!variables[kImageSet].moved(image)) return;
    const auto [t, q, w] = pose_of(variables, image).inverse();
    rewriter.replace(offset, std::array{w, q[0], q[1], q[2], t[0], t[1], t[2]});
  };
  rewrite(kRigs, [](Rewriter&) {});
  rewrite(kCameras, [&](Rewriter& rewriter) {
    for (const Model::Camera& theirs : target.cameras) {
      const Model::Camera& camera = model.cameras[model.camera_numbers.find(theirs.id)];
      const ProblemVariables& set = variables[kFirstCameraSet + camera.kind];
      if (set.moved(camera.row)) rewriter.replace(theirs.offset, set.value(camera.row));
    }
  });
  rewrite(kImages, [&](Rewriter& rewriter) {
    for (int i = 0; i < std::ssize(target.images); ++i)
      put_pose(rewriter, target.images[i].offset, i);
  });
  rewrite(kFrames, [&](Rewriter& rewriter) {
    for (const Model::Frame& frame : target.frames) put_pose(rewriter, frame.offset, frame.image);
  });
  rewrite(kPoints, [&](Rewriter& rewriter) {
    const ProblemVariables& set = variables[kPointSet];
    for (int i = 0; i < std::ssize(target.points); ++i) {
      const std::int32_t point = own(kPointSet, model.point_numbers, i);
      if (set.moved(point)) rewriter.replace(target.points[i].offset, set.value(point));
      if (errors.empty() || std::isnan(errors[point])) continue;
      rewriter.replace(target.points[i].error_offset, {&errors[point], 1});
    }
  });
}

}  // namespace alidade::host::formats::colmap
