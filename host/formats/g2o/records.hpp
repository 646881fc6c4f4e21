// A g2o file's lines, parsed but not yet sorted into a graph's sets.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "host/formats/g2o/tags.hpp"

namespace alidade::host::formats::g2o {

struct Vertex {
  std::uint64_t id;
  std::int64_t first_line;           ///< That names it.
  const VertexType* type = nullptr;  ///< From its line, or else from its edges.
  std::size_t value = 0;             ///< Where its value begins in `Records::values`.
  std::size_t offset = 0;            ///< Where it begins in the file; 0 if it has no line.
  bool fixed = false;

  [[nodiscard]] bool has_line() const { return offset != 0; }
};

/// The edges of one tag and one sensor offset.
struct Edges {
  [[nodiscard]] std::size_t count() const { return lines.size(); }
  [[nodiscard]] std::int32_t vertex(std::size_t edge, std::size_t slot) const {
    return vertices[edge * type->slots.size() + slot];
  }
  [[nodiscard]] const double* row(std::size_t edge) const { return &cells[edge * type->width()]; }

  const EdgeType* type;
  std::array<double, 7> offset{};
  std::vector<std::int32_t> vertices{};
  /// For each edge, its constants and its information. An integer lies at the start of its cell.
  std::vector<double> cells{};
  std::vector<std::int64_t> lines{};
};

/// Vertices are numbered as they are first named. Each has a type that fits its edges, and room
/// for a value.
struct Records {
  std::vector<Vertex> vertices;
  std::vector<double> values;
  std::vector<Edges> edges;
  std::size_t first_offset = 0;  ///< Of the first tag.
};

Records read_records(InputFile& file, Tags& tags);

}  // namespace alidade::host::formats::g2o
