// Iterative closest points: pair the points, let the solver take a step, and again.
#include "host/pipelines/registration/registration.hpp"

#include <algorithm>
#include <cmath>

#include "host/pipelines/registration/geometry.hpp"

namespace alidade::host {
namespace {

constexpr double kGrainsOfReach = 8;
constexpr double kRadiiOfArm = 8;

/// Tells when the poses of a registration have come to rest.
class Settling {
 public:
  Settling(const PoseValue& start, double radius) : radius_(radius) { recent_.fill(start); }

  /// Returns how far the points may have left to go.
  double after(const PoseValue& pose) {
    const double step = distance_between(pose, recent_[0], radius_);
    // Steps that shrink slowly, as those between points do, add up to many times their length.
    const double rate = step < kSlowestRate * last_step_ ? step / last_step_ : kSlowestRate;
    double left = step / (1 - rate);
    // A few pairs that change back and forth would keep the pose circling for ever.
    for (const PoseValue& earlier : recent_) {
      left = std::min(left, distance_between(pose, earlier, radius_) / (1 - kSlowestRate));
    }
    std::ranges::rotate(recent_, recent_.end() - 1);
    recent_[0] = pose;
    last_step_ = step;
    return left;
  }
  [[nodiscard]] double last_step() const { return last_step_; }

 private:
  static constexpr double kSlowestRate = 0.9;

  std::array<PoseValue, 8> recent_{};
  double radius_, last_step_ = 0;
};

void name_ending(alidade_alignment& alignment) {
  constexpr std::pair<const char*, const char*> kEndings[]{
      {"aligned", "the source has come to rest on the target"},
      {"still_moving", "the source was still moving; give a better guess, or more max_iterations"},
      {"no_overlap",
       "too little of the source lies on the target; give a better guess, or a greater "
       "max_distance"},
      {"degenerate",
       "the surfaces that meet leave a motion free, as one plane or a corridor does; if the "
       "clouds have more shape than that, give a better guess"}};
  std::tie(alignment.ending_name, alignment.reason) = kEndings[alignment.ending];
}

}  // namespace

Registration::Registration(Device& device, Registry& registry, const std::string& index_name,
                           const OptionValues& options)
    : device_(&device),
      registry_(&registry),
      options_(registry, CheckedOptions("registration", RegistrationOptions::table(), options)),
      step_options_(step_options()),
      target_(device, registry, index_name),
      source_(device, registry, index_name) {}

// It is kept whole, since a map has to be thinned to suit the scans that are laid on it.
void Registration::set_target(const alidade_cloud_view& cloud) {
  PointFields copy;
  Spread spread;
  given_.borrow_positions(*device_, cloud, [&](const alidade_cloud_view& /*in_reach*/) {
    for (const PointField& axis : given_.all()) {
      auto memory = device_->allocate<char>(axis.matrix.bytes());
      const StridedMatrix packed = axis.matrix.packed_at(memory.data());
      device_->run(CopyMatrix{axis.matrix, packed});
      copy.add(axis.name, packed, std::move(memory));
    }
    spread = Spread(*device_, copy);
  });
  whole_target_ = std::move(copy);
  target_spread_ = spread;
  target_.forget();
  last_pose_.reset();
}

void Registration::prepare(const alidade_cloud_view& source) {
  given_.borrow_positions(*device_, source, [&](const alidade_cloud_view& in_reach) {
    source_spread_ = Spread(*device_, given_);
    grain_ = std::max(grain_for(source_spread_, target_spread_), options_.leaf);
    source_.prepare(in_reach, options_.leaf > 0 ? options_.leaf : grain_, options_);
  });
  if (target_.leaf() == source_.leaf()) return;
  target_.prepare(whole_target_.view_for_plugins(*device_), source_.leaf(), options_);
}

void Registration::make_room() {
  partners_ = {};
  partners_ = device_->allocate<std::int32_t>(source_.count());
  moved_source_.clear();
  StridedMatrix axis = whole_target_.all()[0].matrix;
  axis.rows = source_.count();
  for (const char* name : kPositionNames) {
    auto memory = device_->allocate<char>(axis.bytes());
    axis = axis.packed_at(memory.data());
    moved_source_.add(name, axis, std::move(memory));
  }
}

double Registration::max_distance() const {
  return options_.max_distance > 0 ? options_.max_distance : kGrainsOfReach * grain_;
}

Pairs Registration::pairs_at(const double* pose) const {
  return {{source_.positions(), source_spread_.centre, pose},
          source_.normals(),
          target_.positions(),
          target_.normals(),
          partners_.data(),
          kRadiiOfArm * source_spread_.radius,
          grain_};
}

void Registration::pair(PairGraph& graph, double scale) {
  const Pairs pairs = pairs_at(graph.pose());
  device_->run(
      MovePoints{source_.count(), pairs.source, triples_in(moved_source_, kPositionNames)});
  target_.index().search({0, 1, max_distance(), &moved_source_.view_for_plugins(*device_),
                          partners_.data(), nullptr, nullptr, nullptr, nullptr});
  graph.write(pairs, scale);
}

// The loss starts wide, or it would take the gaps of a poor guess for outliers. It narrows as the
// steps do.
Registration::Rest Registration::iterate(PairGraph& graph, PoseValue pose,
                                         alidade_alignment& alignment) {
  // Without normals, even a perfect pair is as far apart as the points are.
  const bool across = options_.offsets[WritePairs::kTargetNormal] >= 0;
  const double last_scale =
      options_.loss_scale > 0 ? options_.loss_scale : (across ? 0.25 : 2) * grain_;
  double scale = options_.loss != nullptr ? std::max(max_distance() / 4, last_scale) : last_scale;
  Settling settling(pose, source_spread_.radius);
  alignment.ending = ALIDADE_STILL_MOVING;
  pair(graph, scale);
  while (alignment.ending == ALIDADE_STILL_MOVING &&
         alignment.iterations < options_.max_iterations) {
    pose = graph.step(step_options_);
    ++alignment.iterations;
    const double left = settling.after(pose);
    if (left <= options_.tolerance * target_.leaf() && scale == last_scale) {
      alignment.ending = ALIDADE_ALIGNED;
    }
    scale = std::max(std::min({left, 3 * settling.last_step(), 0.9 * scale}), last_scale);
    pair(graph, scale);
  }
  return {pose, scale};
}

void Registration::judge(PairGraph& graph, const Rest& last, alidade_alignment& alignment) {
  const auto contacts = device_->allocate_report<Totals<SumContacts::kSums>>(1);
  device_->run(SumContacts{source_.count(), pairs_at(graph.pose()), contacts.data()});
  const PairGraph::Fit fit = graph.fit();
  const double touching = contacts.data()->of[SumContacts::kCount];
  const double inliers = contacts.data()->of[SumContacts::kInliers];
  alignment.inliers = static_cast<std::int64_t>(inliers);
  alignment.rmse = std::sqrt(contacts.data()->of[SumContacts::kGaps] / std::max(inliers, 1.0));
  alignment.overlap = std::min(touching / std::clamp(target_.count(), 1, source_.count()), 1.0);
  alignment.constraint = least_constraint(*contacts.data());

  // Clouds that are copies of each other would have information without limit.
  constexpr double kLeastLeavesOfNoise = 1e-4;
  const double least_noise = kLeastLeavesOfNoise * alignment.leaf / last.scale;
  describe_motion(last.pose, source_spread_.centre, fit,
                  std::max(fit.squares / std::max(touching - 6, 1.0), least_noise * least_noise),
                  alignment);
  if (touching == 0 || alignment.overlap < options_.min_overlap) {
    alignment.ending = ALIDADE_NO_OVERLAP;
  } else if (alignment.constraint < options_.min_constraint) {
    alignment.ending = ALIDADE_DEGENERATE;
  }
}

alidade_alignment Registration::align(const alidade_cloud_view& source, const double* guess) {
  if (whole_target_.all().empty())
    refuse("there is no target; call alidade_registration_set_target first");
  centred_pose(guess, {});  // refuses a bad guess while the last alignment still stands
  last_pose_.reset();
  prepare(source);
  PoseValue pose = centred_pose(guess, source_spread_.centre);
  alidade_alignment alignment{};
  alignment.points = source_.count();
  alignment.leaf = target_.leaf();
  alignment.max_distance = max_distance();
  if (source_.count() == 0) {
    alignment.ending = ALIDADE_NO_OVERLAP;
    describe_motion(pose, source_spread_.centre, {}, 1, alignment);
  } else {
    make_room();
    PairGraph graph(*device_, *registry_, options_, source_.count(), pose);
    const Rest last = iterate(graph, pose, alignment);
    judge(graph, last, alignment);
    pose = last.pose;
  }
  name_ending(alignment);
  last_pose_ = pose;
  return alignment;
}

void Registration::read_inliers(const alidade_array* to) {
  if (!last_pose_) refuse("no source has been aligned with the present target");
  const std::int64_t count = source_.count();
  const auto pose = device_->upload(std::span<const double>(*last_pose_));
  const auto listed = device_->allocate<double>(6 * count);
  device_->run(ListPairedPoints{source_.count(), pairs_at(pose.data()), listed.data()});
  auto rows = device_->download(reinterpret_cast<std::array<double, 6>*>(listed.data()), count);
  std::erase_if(rows, [](const std::array<double, 6>& row) { return std::isnan(row[3]); });
  const auto inliers = device_->upload(rows);
  write_out(*device_, matrix_of(reinterpret_cast<double*>(inliers.data()), std::ssize(rows), 6), to,
            "pairs");
}

}  // namespace alidade::host
