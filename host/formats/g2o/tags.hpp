// What the word that begins a line stands for.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "host/formats/catalogue.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats::g2o {

struct VertexType {
  std::string name;  ///< Of the variable type.
  std::string tag;   ///< Empty if it has none.
  int size;
  int position_size;             ///< 2 or 3; or 0 if a value has no position.
  std::vector<double> identity;  ///< Empty if it has none.

  [[nodiscard]] bool is_vector() const { return name == ALIDADE_VECTOR; }
};

struct EdgeType {
  struct Field {
    std::string name;
    alidade_element_type type;
    int count;
    int offset;  ///< In bytes, within its record.
  };

  std::string name;  ///< Of the factor type.
  std::string tag;
  std::vector<const VertexType*> slots{};
  /// Whether the id of a PARAMS_SE3OFFSET follows those of the vertices.
  bool has_offset = false;
  std::vector<Field> fields{}, shared_fields{};
  /// The shared record with its defaults, since no line has room for those fields but the offset.
  std::vector<double> shared{};
  int constant_count = 0, information_count = 0;
  int dynamic_size = 0;  ///< Of all that the factor type leaves open; 0 if it leaves nothing.

  [[nodiscard]] const Field* offset_field() const {
    const auto found = std::ranges::find(shared_fields, "offset", &Field::name);
    const bool is_pose =
        found != shared_fields.end() && found->type == ALIDADE_FLOAT64 && found->count == 7;
    return is_pose ? &*found : nullptr;
  }
  [[nodiscard]] int width() const { return constant_count + information_count; }
};

/// Exactly one is not null.
struct Meaning {
  const VertexType* vertex = nullptr;
  const EdgeType* edge = nullptr;
};

class Tags {
 public:
  explicit Tags(alidade_context* context) : catalogue_(context) {}

  /// Fails at the reader's line for a tag that is unknown or that no line can serve.
  Meaning find(std::string_view tag, const TextReader& reader) {
    if (tag != last_tag_) {
      last_ = look_up(tag, reader);
      last_tag_ = tag;
    }
    return last_;
  }

 private:
  Meaning look_up(std::string_view tag, const TextReader& reader);
  const VertexType* vertex_type(std::string_view name, int size, const TextReader& reader);
  EdgeType edge_type(const alidade_component_info& factor, std::string_view tag, int dynamic_size,
                     const TextReader& reader);

  Catalogue catalogue_;
  std::map<std::pair<std::string, int>, VertexType> vertex_types_;
  std::map<std::string, EdgeType> edge_types_;
  std::map<std::string, Meaning, std::less<>> meanings_;
  std::string_view last_tag_;
  Meaning last_;
};

}  // namespace alidade::host::formats::g2o
