#include "host/formats/g2o/g2o.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include <alidade/client/call.hpp>

#include "host/formats/g2o/start.hpp"
#include "host/formats/rewriter.hpp"

namespace alidade::host::formats {
namespace g2o {
namespace {

/// Where a vertex is in the graph, and in the file.
struct Place {
  alidade_variable_set set;
  std::int32_t row;
  std::size_t offset;
};

/// Makes the arrays view the factors' vectors.
void view_edges(ProblemFactors& factors, const Edges& edges) {
  const EdgeType& type = *edges.type;
  const std::int64_t count = std::ssize(factors.lines);
  factors.name = type.tag;
  factors.type = type.name;
  factors.residual_size = type.dynamic_size;
  factors.variables = matrix(factors.numbers, std::ssize(factors.sets));
  factors.shared = type.shared;
  for (const EdgeType::Field& field : type.shared_fields) {
    char* place = reinterpret_cast<char*>(factors.shared.data()) + field.offset;
    if (type.has_offset && &field == type.offset_field()) {
      std::memcpy(place, edges.offset.data(), sizeof edges.offset);
    }
    factors.constants.emplace_back(field.name, alidade_matrix(place, field.type, 1, field.count));
  }
  const double* first = factors.cells.data();
  const auto next_columns = [&](int columns) {
    alidade_array array = matrix(first, count, columns);
    array.strides[0] = array.strides[1] * type.width();
    first += columns;
    return array;
  };
  for (const EdgeType::Field& field : type.fields) {
    alidade_array& array =
        factors.constants.emplace_back(field.name, next_columns(field.count)).second;
    if (field.type < ALIDADE_FLOAT16) array.type = field.type;
  }
  factors.information = next_columns(type.information_count);
}

class G2oProblem final : public Problem {
 public:
  G2oProblem(InputFile file, alidade_context* context, const ProblemOptions& options)
      : Problem("g2o", file.path(), options), file_(std::move(file)) {
    Tags tags(context);
    Records records = read_records(file_, tags);
    first_offset_ = records.first_offset;
    guess_values(records, file_);
    if (options.anchor) anchor_count = anchor_parts(records);
    const std::vector<Place> places = add_vertices(records);
    for (Edges& edges : records.edges) add_edges(edges, places);
  }

  void write(const std::filesystem::path& path) const override {
    OutputFile output(path);
    const std::string_view text = file_.bytes();
    Rewriter rewriter(text, Encoding::kText, output);
    // g2o itself needs a vertex before its edges.
    rewriter.copy_up_to(first_offset_);
    const std::size_t first_end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view ending = text.substr(first_end).starts_with("\r\n") ? "\r\n" : "\n";
    for (const Place& place : places_) {
      const ProblemVariables& set = variables[place.set];
      if (place.offset == 0) {
        output.print(FMT_COMPILE("{} {}"), set.name, set.ids[place.row]);
        for (const double value : set.value(place.row)) output.print(FMT_COMPILE(" {}"), value);
        output.write(ending);
      } else if (set.moved(place.row)) {
        rewriter.replace(place.offset, set.value(place.row));
      }
    }
    rewriter.copy_rest();
    output.commit();
  }

 private:
  /// A set for each type, in order of ids. Returns the places by the records' numbers.
  std::vector<Place> add_vertices(const Records& records) {
    std::vector<std::int32_t> order(records.vertices.size());
    std::iota(order.begin(), order.end(), 0);
    const auto id = [&](std::int32_t number) { return records.vertices[number].id; };
    if (!std::ranges::is_sorted(order, {}, id)) std::ranges::sort(order, {}, id);

    std::vector<const VertexType*> types;
    std::vector<Place> places(order.size());
    for (const std::int32_t number : order) {
      const Vertex& vertex = records.vertices[number];
      const VertexType& type = *vertex.type;
      const auto found = std::ranges::find(types, &type) - types.begin();
      if (found == std::ssize(types)) {
        types.push_back(&type);
        const Figure figure = type.is_vector() ? Figure::kPoint : Figure::kPose;
        variables.push_back({type.tag, type.name, type.size,
                             type.position_size > 0 ? figure : Figure::kNone, type.position_size});
      }
      ProblemVariables& set = variables[found];
      places[number] = {static_cast<alidade_variable_set>(found), set.count(), vertex.offset};
      places_.push_back(places[number]);
      if (vertex.fixed) {
        if (set.holds.empty()) set.holds.push_back({{}, {1}});
        set.holds[0].which.push_back(set.count());
      }
      if (!vertex.has_line()) ++guessed_count;
      set.ids.push_back(vertex.id);
      const double* value = &records.values[vertex.value];
      set.stored.insert(set.stored.end(), value, value + type.size);
    }
    if (!std::ranges::is_sorted(places_, {}, &Place::offset)) {
      std::ranges::stable_sort(places_, {}, &Place::offset);
    }
    return places;
  }

  /// One set, unless a slot of vectors is given vertices of several types.
  void add_edges(Edges& edges, const std::vector<Place>& places) {
    const std::size_t slots = edges.type->slots.size();
    const auto first = std::ssize(factors);
    std::vector<alidade_variable_set> sets(slots);
    std::vector<std::int32_t> homes(edges.count());
    for (std::size_t edge = 0; edge < edges.count(); ++edge) {
      for (std::size_t i = 0; i < slots; ++i) sets[i] = places[edges.vertex(edge, i)].set;
      auto home =
          std::ranges::find(factors.begin() + first, factors.end(), sets, &ProblemFactors::sets);
      if (home == factors.end()) {
        factors.emplace_back().sets = sets;
        home = factors.end() - 1;
      }
      homes[edge] = static_cast<std::int32_t>(home - factors.begin());
      for (std::size_t i = 0; i < slots; ++i) {
        home->numbers.push_back(places[edges.vertex(edge, i)].row);
      }
    }
    if (std::ssize(factors) == first + 1) {
      factors.back().cells = std::move(edges.cells);
      factors.back().lines = std::move(edges.lines);
    } else {
      for (std::size_t edge = 0; edge < edges.count(); ++edge) {
        ProblemFactors& home = factors[homes[edge]];
        home.cells.insert(home.cells.end(), edges.row(edge), edges.row(edge) + edges.type->width());
        home.lines.push_back(edges.lines[edge]);
      }
    }
    for (ProblemFactors& set : std::span(factors).subspan(first)) view_edges(set, edges);
  }

  InputFile file_;
  std::size_t first_offset_ = 0;
  /// The vertices without a line by id, and then the others in the file's order.
  std::vector<Place> places_;
};

}  // namespace
}  // namespace g2o

std::unique_ptr<Problem> read_g2o(InputFile file, alidade_context* context,
                                  const ProblemOptions& options) {
  return std::make_unique<g2o::G2oProblem>(std::move(file), context, options);
}

}  // namespace alidade::host::formats
