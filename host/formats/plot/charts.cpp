#include "host/formats/plot/charts.hpp"

#include <algorithm>
#include <cmath>

namespace alidade::host::formats::plot {
namespace {

class Axis {
 public:
  /// For whole numbers from 0.
  static Axis counting(double most) { return {0, std::max(most, 1.0), false}; }
  /// Logarithmic, unless the values are all of one size.
  static Axis spanning(double least, double most) {
    constexpr double kMostDecades = 30;
    if (most > 10 * least) {
      const double high = std::ceil(std::log10(most));
      return {std::max(std::floor(std::log10(least)), high - kMostDecades), high, true};
    }
    const double margin = most > 0 ? std::max((most - least) / 20, most * 1e-6) : 1;
    return {std::max(least - margin, 0.0), most + margin, false};
  }

  /// From 0 to 1.
  [[nodiscard]] double share(double value) const {
    return std::clamp(((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_), 0.0,
                      1.0);
  }

  [[nodiscard]] std::vector<double> ticks(bool whole) const {
    constexpr int kMostTicks = 12;
    const double step = std::max(round_step((high_ - low_) / 3), whole || logarithmic_ ? 1.0 : 0.0);
    std::vector<double> values;
    for (int i = 0; i < kMostTicks; ++i) {
      const double tick = (std::ceil(low_ / step) + i) * step;
      if (tick <= high_) values.push_back(logarithmic_ ? std::pow(10, tick) : tick);
    }
    return values;
  }

  [[nodiscard]] std::string label(double tick) const {
    return fmt::format("{:.{}g}", tick + 0.0, logarithmic_ ? 4 : 8);
  }

 private:
  Axis(double low, double high, bool logarithmic)
      : low_(low), high_(high), logarithmic_(logarithmic) {}

  double low_, high_;
  bool logarithmic_;
};

/// Of the two axes, one counts.
void draw_axes(Canvas& canvas, const Box& box, const Axis& across, const Axis& upwards,
               bool across_counts, std::string_view caption) {
  Path grid;
  for (const double tick : across.ticks(across_counts)) {
    const double x = box.left + across.share(tick) * box.width;
    grid.line(x, box.top, x, box.bottom());
    canvas.text(x, box.bottom() + 16, across.label(tick), "middle");
  }
  for (const double tick : upwards.ticks(!across_counts)) {
    const double y = box.bottom() - upwards.share(tick) * box.height;
    grid.line(box.left, y, box.right(), y);
    canvas.text(box.left - 6, y + 4, upwards.label(tick), "end");
  }
  canvas.stroke(grid, kFaint, 1);
  canvas.rectangle(box, "none", kGrey);
  canvas.text(box.left + box.width / 2, box.bottom() + 34, caption, "middle");
}

void draw_empty(Canvas& canvas, const Box& box) {
  canvas.rectangle(box, "none", kGrey);
  canvas.text(box.left + box.width / 2, box.top + box.height / 2, "none", "middle", 12, kGrey);
}

}  // namespace

void draw_costs(Canvas& canvas, const Box& box, std::span<const double> costs) {
  constexpr std::size_t kMostSteps = 1000;
  constexpr std::size_t kMostDots = 60;
  if (costs.empty()) return draw_empty(canvas, box);
  const auto [least, most] = std::ranges::minmax(costs);
  const Axis across = Axis::counting(static_cast<double>(costs.size() - 1));
  const Axis upwards = Axis::spanning(least, most);
  draw_axes(canvas, box, across, upwards, true, "steps taken");

  Path curve, dots;
  const std::size_t shown = std::min(costs.size(), kMostSteps);
  for (std::size_t i = 0; i < shown; ++i) {
    const std::size_t step = i == 0 ? 0 : i * (costs.size() - 1) / (shown - 1);
    const double x = box.left + across.share(static_cast<double>(step)) * box.width;
    const double y = box.bottom() - upwards.share(costs[step]) * box.height;
    i == 0 ? curve.move_to(x, y) : curve.line_to(x, y);
    if (shown <= kMostDots) dots.dot(x, y);
  }
  canvas.stroke(curve, kBlue, 1.5);
  canvas.stroke(dots, kBlue, 5);
}

void draw_histogram(Canvas& canvas, const Box& box, std::vector<double> norms) {
  constexpr int kBins = 48;
  // Residuals near zero are of no interest, and share the first bin. Large ones are all shown.
  constexpr double kLeastOfMedian = 1e-2;
  if (norms.empty()) return draw_empty(canvas, box);
  const auto middle = norms.begin() + std::ssize(norms) / 2;
  std::ranges::nth_element(norms, middle);
  const auto [least, most] = std::ranges::minmax(norms);
  const Axis across = Axis::spanning(std::max(least, kLeastOfMedian * *middle), most);
  std::vector<double> counts(kBins);
  for (const double norm : norms)
    ++counts[std::min(static_cast<int>(across.share(norm) * kBins), kBins - 1)];

  const Axis upwards = Axis::counting(1.05 * std::ranges::max(counts));
  draw_axes(canvas, box, across, upwards, false,
            fmt::format("weighted norm: median {:.3g}, largest {:.3g}", *middle, most));
  for (int bin = 0; bin < kBins; ++bin) {
    if (counts[bin] == 0) continue;
    // A single outlier must show.
    const double height = std::max(upwards.share(counts[bin]) * box.height, 2.0);
    const double width = box.width / kBins;
    canvas.rectangle({box.left + bin * width, box.bottom() - height, width - 1, height}, kBlue);
  }
}

}  // namespace alidade::host::formats::plot
