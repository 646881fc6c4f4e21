// A line for each point, as in XYZ, CSV and Leica's PTS.
#include "host/formats/clouds/formats.hpp"
#include "host/formats/clouds/list_preamble.hpp"

namespace alidade::host::formats::clouds {
namespace {

using Names = std::vector<std::string>;

/// What an extension promises of so many columns without a header; empty if nothing.
Names customary_names(const std::filesystem::path& path, std::int64_t columns) {
  const std::string extension = lower_case(path.extension().string());
  const bool pts = extension == ".pts";
  if (columns == 3) return words_of("x y z");
  if (columns == 4 && (pts || extension == ".xyzi")) return words_of("x y z intensity");
  if (columns == 6 && extension == ".xyzn") return words_of("x y z normal_x normal_y normal_z");
  if (columns == 6 && extension == ".xyzrgb") return words_of("x y z red green blue");
  if (columns == 7 && pts) return words_of("x y z intensity red green blue");
  return {};
}

/// Whether each column has words in the first rows, and no number.
std::vector<bool> columns_of_words(Lines lines, const Preamble& preamble) {
  std::vector<bool> words(preamble.columns);
  std::vector<bool> numbers(preamble.columns);
  for (int row = 0; row < kRowsSearched && preamble.names.size() > 3; ++row) {
    const Names cells = cells_of(lines.next_content().value_or(""), preamble.dialect.separator);
    for (std::size_t i = 0; i < std::min(cells.size(), words.size()); ++i) {
      numbers[i] = numbers[i] || is_number(cells[i]);
      words[i] = !numbers[i] && (words[i] || !cells[i].empty());
    }
  }
  return words;
}

/// Names the last three of six columns, where their values leave no doubt.
void recognise_triple(Cloud& cloud) {
  const std::span triple(&cloud.fields[3], 3);
  bool bytes = true;
  bool unit = true;
  for (std::int64_t row = 0; row < cloud.count && (bytes || unit); ++row) {
    Exact square = 0;
    for (const Field& field : triple) {
      const Exact value = field.value(row);
      bytes = bytes && value >= 0 && value <= UINT8_MAX && value == std::rint(value);
      square += value * value;
    }
    unit = unit && !(std::abs(square - 1) > 0.02);  // Two decimals are enough, and NaN is a gap.
  }
  for (int i = 0; i < 3 && bytes != unit; ++i) {
    triple[i].name = bytes ? kChannels[i] : fmt::format("normal_{}", kAxes[i]);
  }
}

void check_first_column(const Cloud& cloud, const InputFile& file) {
  const Field& first = cloud.fields[0];
  if (cloud.count < 3 || first.value(0) != std::rint(first.value(0))) return;
  for (std::int64_t row = 1; row < cloud.count; ++row) {
    if (first.value(row) != first.value(row - 1) + 1) return;
  }
  fail_in_cloud(file.path(),
                "its first column counts up, so it may be x or a point's number; add "
                "a header such as \"id x y z\"");
}

/// Several scans may follow each other, each after its count.
std::int64_t read_counted(Lines& lines, const Preamble& preamble, std::vector<Cell>& cells,
                          std::int64_t room) {
  std::int64_t rows = 0;
  for (std::int64_t count = preamble.count;;) {
    const std::int64_t found =
        read_rows(lines, preamble.dialect, cells, rows, rows + std::min(count, room - rows)) - rows;
    if (found < count) {
      lines.fail(
          fmt::format("the file ends after {} of the {} points that it announces; it is cut off",
                      found, count));
    }
    rows += found;
    Names next;
    while (next.empty()) {
      const auto line = lines.next_content();
      if (!line) return rows;
      next = cells_of(*line, preamble.dialect.separator);
    }
    if (next.size() > 1) {
      lines.fail(fmt::format("the file goes on after the {} points that it announces", count));
    }
    count = lines.count_in(next[0], "the number of points");
  }
}

/// No fewer than the rows, and so few that memory stays in proportion to the text.
std::int64_t most_rows(std::string_view text, std::int64_t columns) {
  std::int64_t endings = 0;
  for (const char ending : {'\n', '\r'}) {
    std::int64_t count = 0;
    for (auto i = text.find(ending); i != std::string_view::npos; i = text.find(ending, i + 1)) {
      count += ending == '\r' && text.substr(i + 1).starts_with('\n') ? 0 : 1;
    }
    endings += count;
  }
  // A row that fails is filled up to the fault.
  return std::min(endings, std::ssize(text) / columns + 1) + 1;
}

}  // namespace

Cloud read_point_list(InputFile& file) {
  [[maybe_unused]] const TextReader refuses_binary(file, TextReader::Layout::kLines);
  Lines lines(file);
  const Preamble preamble = read_preamble(lines);
  if (preamble.columns < 3 || preamble.columns > kMostValues) {
    lines.next();
    lines.fail(fmt::format("a point needs from 3 to {} values", kMostValues));
  }
  Names names =
      preamble.names.empty() ? customary_names(file.path(), preamble.columns) : preamble.names;
  const bool unnamed = names.empty();
  if (unnamed) names = words_of("x y z");
  names.resize(preamble.columns);

  Cloud cloud;
  cloud.metadata.encoding = Encoding::kAscii;
  cloud.count = most_rows(lines.rest(), preamble.columns);
  std::vector<Cell> cells;
  const std::vector<bool> words = columns_of_words(lines, preamble);
  for (std::string& name : names) {
    if (name.empty()) name = fmt::format("column_{}", cells.size() + 1);
    const std::string_view meaning = meaning_of(name);
    const bool real = meaning.size() == 1 || meaning.starts_with("normal");
    if (words[cells.size()] && !real) {
      cells.push_back({Cell::Kind::kPadding, 0, nullptr, 0, name});
      cloud.metadata.pass_over(name);
      continue;
    }
    add_cells(cloud, {name, real ? ALIDADE_FLOAT64 : ALIDADE_INT64}, cells);
    if (!real) cells.back().kind = Cell::Kind::kUntyped;
  }
  cloud.count = preamble.count < 0 ? read_rows(lines, preamble.dialect, cells, 0, cloud.count)
                                   : read_counted(lines, preamble, cells, cloud.count);
  std::erase_if(cells, [](const Cell& cell) { return cell.kind == Cell::Kind::kPadding; });
  if (cells.empty()) fail_in_cloud(file.path(), "it has no column of numbers");
  for (std::size_t i = 0; i < cells.size(); ++i) cloud.fields[i].type = cells[i].type;
  if (unnamed) check_first_column(cloud, file);
  if (unnamed && preamble.columns == 6) recognise_triple(cloud);
  return cloud;
}

void write_point_list(const Output& output) {
  const bool csv = output.format == "csv";
  if (!csv) output.require_position();
  std::vector<Field> columns = columns_of(output.cloud);
  if (columns.size() < 3) {
    refuse("cannot write {}: a point in a list needs three values or more", output.path.string());
  }
  // PTS has an order of its own, and other readers take the first three for the position.
  const Names order = words_of(output.format == "pts" ? "x y z intensity red green blue" : "x y z");
  std::ranges::stable_sort(columns, {}, [&](const Field& column) {
    return std::ranges::find(order, column.name) - order.begin();
  });
  Layout layout;
  Names names;
  for (const Field& column : columns) {
    // The text cannot say that a value was a float, so its digits have to be exact as a double's.
    layout.append(column,
                  is_real(column.type) ? alidade_element_type{ALIDADE_FLOAT64} : column.type);
    names.push_back(csv_cell(csv ? column.name : one_word(column.name)));
  }
  const bool tabs = lower_case(output.path.extension().string()) == ".tsv";
  const char* separator = !csv ? " " : tabs ? "\t" : ",";
  if (csv) {
    output.file.write(fmt::format("{}\n", fmt::join(names, separator)));
  } else if (names != customary_names(output.path, std::ssize(names)) ||
             (output.cloud.count == 0 && (output.format != "pts" || names.size() > 3))) {
    output.file.write(fmt::format("# {}\n", fmt::join(names, " ")));
  }
  if (output.format == "pts") output.file.write(fmt::format("{}\n", output.cloud.count));
  write_rows(output, layout, layout.slots, *separator, true);
}

}  // namespace alidade::host::formats::clouds
