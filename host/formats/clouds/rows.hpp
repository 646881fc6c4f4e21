// Points as lines of text.
#pragma once

#include "host/formats/clouds/lines.hpp"
#include "host/formats/clouds/records.hpp"

namespace alidade::host::formats::clouds {

struct Dialect {
  char separator = ' ';  ///< A space stands for any run of spaces and tabs.
  char decimal_mark = '.';
};

/// What to do with one value of each line.
struct Cell {
  enum class Kind : std::uint8_t {
    kTyped,
    kUntyped,  ///< Starts as int64, and turns to uint64 or float64 as its values need.
    kPadding,
    kList  ///< A length and so many values, which are passed over.
  };

  Kind kind = Kind::kTyped;
  alidade_element_type type = 0;
  char* data = nullptr;
  std::int64_t stride = 0;
  std::string name;
};

/// Takes one cell from the start of a line, without its quotes, and stops at the separator.
std::string take_cell(std::string_view& line, char separator);
std::optional<double> number_in(std::string_view cell, char decimal_mark);

/// Adds a field, and a cell for each of its columns.
void add_cells(Cloud& cloud, const Slot& slot, std::vector<Cell>& cells);
/// Reads the rest of the file, and fails unless it has room for so many lines of so many values.
void check_room_for_rows(const Lines& lines, std::int64_t count, std::int64_t values);
/// Fills the rows from `first` to below `last`, and returns the first that the text did not have.
std::int64_t read_rows(Lines& lines, Dialect dialect, std::vector<Cell>& cells, std::int64_t first,
                       std::int64_t last);
/// Fails if the text has fewer.
void read_all_rows(Lines& lines, std::vector<Cell>& cells, std::int64_t count);
/// Fails if more than comments are left.
void check_end(Lines& lines);

/// Prints the slots `printed` of each record, in the fewest digits that read back in their type.
/// With `mark_reals`, a whole real ends in ".0".
void write_rows(const Output& output, const Layout& layout, const std::vector<Slot>& printed,
                char separator = ' ', bool mark_reals = false);

}  // namespace alidade::host::formats::clouds
