#include "host/formats/g2o/start.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <queue>
#include <tuple>

#include "host/formats/g2o/rays.hpp"
#include "host/formats/parts.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats::g2o {
namespace {

/// Poses and points, flat or not, are all motions in space here.
Rigid as_motion(const VertexType& type, const double* value) {
  if (type.name == "se3") return Rigid::from_se3(value);
  if (type.name == "se2") {
    return {{value[0], value[1], 0}, {0, 0, std::sin(value[2] / 2)}, std::cos(value[2] / 2)};
  }
  return {{value[0], value[1], type.size == 3 ? value[2] : 0}};
}

void store(const VertexType& type, const Rigid& motion, double* value) {
  std::copy_n(motion.se3().begin(), type.size, value);
  if (type.name == "se2") {
    value[2] = std::remainder(2 * std::atan2(motion.axis[2], motion.w), 2 * std::numbers::pi);
  }
}

/// An edge by which one vertex's value gives another's.
struct Branch {
  std::int32_t from, to;
  const Edges* edges;
  std::size_t edge;
  bool backwards;

  [[nodiscard]] Rigid motion() const {
    const Rigid measured = as_motion(*edges->type->slots[1], edges->row(edge));
    if (edges->type->has_offset) return Rigid::from_se3(edges->offset.data()) * measured;
    return backwards ? measured.inverse() : measured;
  }
};

/// Those that lead to a vertex without a line, in order of `from`.
std::vector<Branch> branches_of(const Records& records) {
  std::vector<Branch> branches;
  for (const Edges& edges : records.edges) {
    const std::string& type = edges.type->name;
    const bool between = type == "se2.between" || type == "se3.between";
    if (!between && type != "se2.landmark" && type != "se3.landmark") continue;
    for (std::size_t edge = 0; edge < edges.count(); ++edge) {
      const std::int32_t first = edges.vertex(edge, 0);
      const std::int32_t second = edges.vertex(edge, 1);
      const Vertex& seen = records.vertices[second];
      if (!seen.has_line() && seen.type == edges.type->slots[1]) {
        branches.push_back({first, second, &edges, edge, false});
      }
      if (between && !records.vertices[first].has_line()) {
        branches.push_back({second, first, &edges, edge, true});
      }
    }
  }
  std::ranges::stable_sort(branches, {}, &Branch::from);
  return branches;
}

/// By ids and not by lines, whose order means nothing.
auto precedence(const Vertex& vertex) {
  return std::tuple(vertex.type->is_vector(), vertex.type->position_size == 0, !vertex.has_line(),
                    !vertex.fixed, vertex.id);
}

/// Each pose's place in order of ids, which may have gaps or have landmarks among them.
std::vector<std::int32_t> ranks_of(const std::vector<Vertex>& vertices) {
  std::vector<std::int32_t> order(vertices.size()), ranks(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int32_t number) {
    return std::pair(vertices[number].type->is_vector(), vertices[number].id);
  });
  for (std::int32_t rank = 0; rank < std::ssize(order); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

/// It takes the edges between the nearest ids first. They are odometry, which drifts but is seldom
/// false, whereas one false loop closure in the tree would misplace all that lies beyond it.
class Forest {
 public:
  Forest(Records& records, const InputFile& file)
      : records_(&records),
        file_(&file),
        branches_(branches_of(records)),
        ranks_(ranks_of(records.vertices)),
        known_(records.vertices.size()) {}

  void plant(std::int32_t number) {
    if (known_[number]) return;
    known_[number] = true;
    for (const Branch& branch : std::ranges::equal_range(branches_, number, {}, &Branch::from)) {
      if (known_[branch.to]) continue;
      const bool to_landmark = records_->vertices[branch.to].type->is_vector();
      const std::int32_t gap = to_landmark ? 0 : std::abs(ranks_[branch.to] - ranks_[number]);
      queue_.emplace(gap, offered_++, &branch);
    }
  }

  /// A part with no other value starts where its prior says.
  void plant_at_priors() {
    for (const Edges& edges : records_->edges) {
      if (edges.type->name != "se2.prior" && edges.type->name != "se3.prior") continue;
      for (std::size_t edge = 0; edge < edges.count(); ++edge) {
        grow();
        const std::int32_t number = edges.vertex(edge, 0);
        const Vertex& vertex = records_->vertices[number];
        const Rigid pose = as_motion(*vertex.type, edges.row(edge));
        if (known_[number] || !std::isfinite(pose.w)) continue;
        store(*vertex.type, pose, &records_->values[vertex.value]);
        plant(number);
      }
    }
  }

  void grow() {
    while (!queue_.empty()) {
      const Branch& branch = *std::get<const Branch*>(queue_.top());
      queue_.pop();
      if (!known_[branch.to]) reach(branch.to, motion_of(branch.from) * branch.motion());
    }
  }

  /// Once the poses are known.
  void plant_at_bearings() {
    std::map<std::int32_t, std::vector<Ray>> rays;
    for (const Edges& edges : records_->edges) {
      if (edges.type->name != "se2.bearing") continue;
      for (std::size_t edge = 0; edge < edges.count(); ++edge) {
        if (known_[edges.vertex(edge, 1)]) continue;
        const Vertex& from = records_->vertices[edges.vertex(edge, 0)];
        const double* pose = &records_->values[from.value];
        rays[edges.vertex(edge, 1)].push_back(
            {from.id, {pose[0], pose[1]}, pose[2] + *edges.row(edge)});
      }
    }
    for (auto& [number, seen] : rays) {
      std::ranges::stable_sort(seen, {}, &Ray::pose);
      const std::complex<double> place = meeting_place(seen);
      reach(number, {{place.real(), place.imag(), 0}});
    }
  }

 private:
  /// A gap in ranks, and then a serial number, so that equal gaps are taken breadth first.
  using Offer = std::tuple<std::int32_t, std::size_t, const Branch*>;

  [[nodiscard]] Rigid motion_of(std::int32_t number) const {
    const Vertex& vertex = records_->vertices[number];
    return as_motion(*vertex.type, &records_->values[vertex.value]);
  }

  void reach(std::int32_t number, const Rigid& motion) {
    const Vertex& vertex = records_->vertices[number];
    if (vertex.fixed) {
      fail_at_line(*file_, vertex.first_line,
                   fmt::format("vertex {} is fixed, but has no line to say where", vertex.id));
    }
    // The solver names an edge that is at fault.
    if (!std::isfinite(motion.w)) return;
    store(*vertex.type, motion, &records_->values[vertex.value]);
    plant(number);
  }

  Records* records_;
  const InputFile* file_;
  std::vector<Branch> branches_;
  std::vector<std::int32_t> ranks_;
  std::vector<bool> known_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> queue_;
  std::size_t offered_ = 0;
};

/// Whether its errors are known to stay the same when all its vertices move as one rigid body.
bool is_relative(const EdgeType& type) {
  constexpr std::string_view kRelative[] = {"se2.between", "se2.landmark", "se2.bearing",
                                            "se3.between", "se3.landmark"};
  return std::ranges::count(kRelative, type.name) > 0;
}

}  // namespace

void guess_values(Records& records, const InputFile& file) {
  const std::vector<Vertex>& vertices = records.vertices;
  if (std::ranges::all_of(vertices, &Vertex::has_line)) return;
  std::vector<std::int32_t> order(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int32_t number) { return precedence(vertices[number]); });

  Forest forest(records, file);
  for (const std::int32_t number : order) {
    if (vertices[number].has_line()) forest.plant(number);
  }
  forest.plant_at_priors();
  for (const std::int32_t number : order) {
    if (vertices[number].type->is_vector()) break;
    forest.grow();
    forest.plant(number);
  }
  forest.grow();
  forest.plant_at_bearings();
}

std::int64_t anchor_parts(Records& records) {
  std::vector<Vertex>& vertices = records.vertices;
  Parts parts(vertices.size());
  std::vector<bool> linked(vertices.size()), feels_frame(vertices.size());
  for (const Edges& edges : records.edges) {
    const std::size_t slots = edges.type->slots.size();
    const bool relative = is_relative(*edges.type);
    for (std::size_t i = 0; i < edges.vertices.size(); ++i) {
      // A point's slot also takes other types, which do not move as points do.
      const bool as_declared = vertices[edges.vertices[i]].type == edges.type->slots[i % slots];
      (relative && as_declared ? linked : feels_frame)[edges.vertices[i]] = true;
      parts.join(edges.vertices[i], edges.vertices[i - i % slots]);
    }
  }

  std::vector<bool> held(vertices.size());
  std::vector<Vertex*> anchors(vertices.size());
  for (std::int32_t number = 0; number < std::ssize(vertices); ++number) {
    Vertex& vertex = vertices[number];
    const std::int32_t part = parts.of(number);
    if (vertex.fixed || feels_frame[number]) held[part] = true;
    if (!linked[number] || vertex.type->is_vector()) continue;
    Vertex*& anchor = anchors[part];
    if (anchor == nullptr || precedence(vertex) < precedence(*anchor)) anchor = &vertex;
  }
  std::int64_t count = 0;
  for (std::size_t part = 0; part < anchors.size(); ++part) {
    if (anchors[part] == nullptr || held[part]) continue;
    anchors[part]->fixed = true;
    ++count;
  }
  return count;
}

}  // namespace alidade::host::formats::g2o
