#include "host/formats/g2o/records.hpp"

#include <algorithm>
#include <bit>

#include <alidade/graph.h>

#include "host/formats/huge_pages.hpp"
#include "host/formats/id_table.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats::g2o {
namespace {

static_assert(std::endian::native == std::endian::little, "an integer must begin its cell");

double read_integer_cell(TextReader& reader, alidade_element_type type, std::string_view what) {
  const std::int64_t unused_bits = 64 - 8 * alidade_element_size(type);
  if (type >= ALIDADE_UINT8) {
    return std::bit_cast<double>(
        reader.read_integer<std::uint64_t>(what, 0, UINT64_MAX >> unused_bits));
  }
  return std::bit_cast<double>(
      reader.read_integer<std::int64_t>(what, INT64_MIN >> unused_bits, INT64_MAX >> unused_bits));
}

std::string described(const VertexType& type) {
  return type.is_vector() ? fmt::format("a vector of {}", type.size) : "of type " + type.name;
}

class Parser {
 public:
  Parser(InputFile& file, Tags& tags)
      : file_(&file),
        tags_(&tags),
        reader_(file, TextReader::Layout::kLines),
        numbers_(file.bytes().size()) {}

  Records parse() && {
    if (reader_.at_end()) reader_.fail_here("the file holds no vertices or edges");
    records_.first_offset = reader_.offset();
    do {
      read_line();
    } while (!reader_.at_end());
    reader_.check_last_real();
    resolve_offsets();
    for (const Edges& edges : records_.edges) infer_types(edges);
    for (const Edges& edges : records_.edges) check_types(edges);
    for (Vertex& vertex : records_.vertices) {
      if (!vertex.has_line()) make_room(vertex);
    }
    return std::move(records_);
  }

 private:
  void read_line() {
    const std::string_view tag = reader_.read_word("a tag");
    if (tag == "FIX") {
      do {
        const std::int32_t number = read_vertex_id();
        records_.vertices[number].fixed = true;
      } while (reader_.more_on_line());
    } else if (tag == "PARAMS_SE3OFFSET") {
      read_offset();
    } else if (const Meaning meaning = tags_->find(tag, reader_); meaning.edge != nullptr) {
      read_edge(*meaning.edge);
    } else {
      read_vertex(*meaning.vertex);
    }
    reader_.end_line(tag);
  }

  std::int32_t read_vertex_id() {
    const auto id = reader_.read_integer<std::uint64_t>("a vertex's id");
    std::int32_t number = numbers_.find(id);
    if (number != IdTable::kNone) return number;
    number = static_cast<std::int32_t>(records_.vertices.size());
    if (number == ALIDADE_MAX_COUNT) reader_.fail_here("there are too many vertices");
    numbers_.add(id, number);
    records_.vertices.push_back({id, reader_.line()});
    return number;
  }

  void check_rotation(const double* pose) const {
    if (std::all_of(pose + 3, pose + 7, [](double value) { return value == 0; })) {
      reader_.fail_here("the quaternion is zero, which is no rotation");
    }
  }

  void read_vertex(const VertexType& type) {
    const std::int32_t number = read_vertex_id();
    Vertex& vertex = records_.vertices[number];
    if (vertex.has_line()) {
      reader_.fail_here(fmt::format("vertex {} has a line already", vertex.id));
    }
    vertex.type = &type;
    vertex.value = records_.values.size();
    vertex.offset = reader_.offset();
    for (int i = 0; i < type.size; ++i) {
      records_.values.push_back(reader_.read_finite("a vertex's value"));
    }
    if (type.name == "se3") check_rotation(&records_.values[vertex.value]);
  }

  void read_offset() {
    const auto id = reader_.read_integer<std::uint64_t>("an offset's id");
    std::array<double, 7> pose{};
    for (double& value : pose) value = reader_.read_finite("an offset's value");
    check_rotation(pose.data());
    if (!offsets_.emplace(id, Rigid::from_se3(pose.data()).se3()).second) {
      reader_.fail_here(fmt::format("offset {} has a line already", id));
    }
  }

  void read_edge(const EdgeType& type) {
    std::array<std::int32_t, ALIDADE_MAX_SLOTS> ends{};
    auto* const last = ends.begin() + type.slots.size();
    for (auto* end = ends.begin(); end != last; ++end) {
      *end = read_vertex_id();
      if (std::find(ends.begin(), end, *end) != end) {
        reader_.fail_here(
            fmt::format("the edge names vertex {} twice", records_.vertices[*end].id));
      }
    }
    const std::uint64_t offset =
        type.has_offset ? reader_.read_integer<std::uint64_t>("an offset's id") : 0;
    const auto [group, fresh] = groups_.try_emplace({&type, offset}, records_.edges.size());
    if (fresh) records_.edges.push_back({&type});
    Edges& edges = records_.edges[group->second];

    if (edges.cells.capacity() - edges.cells.size() < static_cast<std::size_t>(type.width()))
      grow(edges);
    edges.vertices.insert(edges.vertices.end(), ends.begin(), last);
    edges.lines.push_back(reader_.line());
    for (const EdgeType::Field& field : type.fields) {
      constexpr std::string_view kWhat = "a value of the edge";
      for (int i = 0; i < field.count; ++i) {
        edges.cells.push_back(field.type >= ALIDADE_FLOAT16
                                  ? reader_.read_finite(kWhat)
                                  : read_integer_cell(reader_, field.type, kWhat));
      }
    }
    for (int i = 0; i < type.information_count; ++i) {
      edges.cells.push_back(reader_.read_finite("an entry of the edge's information"));
    }
  }

  /// In few large steps, but never by more than the rest of the file can fill.
  void grow(Edges& edges) const {
    const std::size_t width = edges.type->width();
    const std::size_t left = (file_->bytes().size() - reader_.offset()) / (2 * width);
    const std::size_t count = edges.count() + 1 + std::min(7 * edges.count(), left);
    reserve_large(edges.cells, count * width);
    reserve_large(edges.vertices, count * edges.type->slots.size());
    reserve_large(edges.lines, count);
  }

  void resolve_offsets() {
    for (const auto& [key, group] : groups_) {
      Edges& edges = records_.edges[group];
      if (!edges.type->has_offset) continue;
      const auto found = offsets_.find(key.second);
      if (found == offsets_.end()) {
        fail_at_line(*file_, edges.lines.front(),
                     fmt::format("the file has no PARAMS_SE3OFFSET {}", key.second));
      }
      edges.offset = found->second;
      const Rigid offset = Rigid::from_se3(edges.offset.data());
      if (edges.type->offset_field() == nullptr &&
          (offset.shift != Triple{} || offset.axis != Triple{})) {
        fail_at_line(*file_, edges.lines.front(),
                     fmt::format("offset {} is not the identity, and the factor type '{}' has none",
                                 key.second, edges.type->name));
      }
    }
  }

  /// A slot of vectors also takes other types, so a slot that names one has the last word.
  void infer_types(const Edges& edges) {
    for (std::size_t edge = 0; edge < edges.count(); ++edge) {
      for (std::size_t slot = 0; slot < edges.type->slots.size(); ++slot) {
        Vertex& vertex = records_.vertices[edges.vertex(edge, slot)];
        if (vertex.has_line()) continue;
        if (vertex.type == nullptr || vertex.type->is_vector()) {
          vertex.type = edges.type->slots[slot];
        }
      }
    }
  }

  void check_types(const Edges& edges) const {
    for (std::size_t edge = 0; edge < edges.count(); ++edge) {
      for (std::size_t slot = 0; slot < edges.type->slots.size(); ++slot) {
        const Vertex& vertex = records_.vertices[edges.vertex(edge, slot)];
        const VertexType* wanted = edges.type->slots[slot];
        if (vertex.type == wanted || (wanted->is_vector() && vertex.type->size == wanted->size)) {
          continue;
        }
        fail_at_line(*file_, edges.lines[edge],
                     fmt::format("vertex {} is {}, but {} needs one that is {}", vertex.id,
                                 described(*vertex.type), edges.type->tag, described(*wanted)));
      }
    }
  }

  void make_room(Vertex& vertex) {
    const auto refuse_vertex = [&](std::string_view cause) {
      fail_at_line(*file_, vertex.first_line,
                   fmt::format("vertex {} has no line, and {}", vertex.id, cause));
    };
    if (vertex.type == nullptr) refuse_vertex("no edge names it");
    const VertexType& type = *vertex.type;
    if (type.tag.empty()) refuse_vertex("no tag could write one that is " + described(type));
    if (type.identity.empty()) refuse_vertex(type.name + " has no identity to start from");
    vertex.value = records_.values.size();
    records_.values.insert(records_.values.end(), type.identity.begin(), type.identity.end());
  }

  const InputFile* file_;
  Tags* tags_;
  TextReader reader_;
  IdTable numbers_;
  std::map<std::uint64_t, std::array<double, 7>> offsets_;
  /// Places in `records_.edges`, by type and offset.
  std::map<std::pair<const EdgeType*, std::uint64_t>, std::size_t> groups_;
  Records records_;
};

}  // namespace

Records read_records(InputFile& file, Tags& tags) { return Parser(file, tags).parse(); }

}  // namespace alidade::host::formats::g2o
