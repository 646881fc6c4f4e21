#include "host/formats/clouds/rows.hpp"

namespace alidade::host::formats::clouds {
namespace {

template <class Number>
const char* parse(const char* begin, const char* end, char decimal_mark, Number& number) {
  if constexpr (std::is_floating_point_v<Number>) {
    const fast_float::parse_options options(fast_float::general, decimal_mark);
    const auto [stop, error] = fast_float::from_chars_advanced(begin, end, number, options);
    return error == std::errc{} && !std::isinf(number) ? stop : nullptr;
  } else {
    return parse_leading_number(begin, end, number);
  }
}

/// Reads ordinary numbers in place, and takes any other cell apart first.
class RowReader {
 public:
  RowReader(Lines& lines, Dialect dialect)
      : lines_(lines), dialect_(dialect), next_(lines.rest().begin()), end_(lines.rest().end()) {}

  /// Passes over comments, and lines that are blank or have only separators.
  bool find_row() {
    while (next_ != end_) {
      ++lines_.number;
      const char* start = next_;
      if (!at_line_end_after_separators()) {
        next_ = start;
        return true;
      }
      leave_line();
    }
    return false;
  }

  void read_row(std::vector<Cell>& cells, std::int64_t row) {
    for (Cell& cell : cells) {
      skip_blanks();
      if (dialect_.separator != ' ' && &cell != cells.data()) {
        if (next_ == end_ || *next_ != dialect_.separator) fail_before(cell);
        ++next_;
        skip_blanks();
      }
      if (cell.kind > Cell::Kind::kUntyped || !read_plain(cell, row)) [[unlikely]] {
        read_unusual(cell, row);
      }
    }
    if (!at_line_end_after_separators()) {
      lines_.fail(fmt::format("the line goes on with {} after its {} values",
                              quoted_word(rest_of_line()), cells.size()));
    }
    leave_line();
  }

  [[nodiscard]] const char* place() const { return next_; }

 private:
  [[nodiscard]] bool is_blank(char c) const {
    return c == ' ' || (c == '\t' && dialect_.separator != '\t');
  }
  void skip_blanks() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
  }
  bool at_line_end_after_separators() {
    while (next_ != end_ && (is_blank(*next_) || *next_ == dialect_.separator)) ++next_;
    return next_ == end_ || ends_line(*next_) || (*next_ == '#' && opens_comment({next_, end_}));
  }
  [[nodiscard]] std::string_view rest_of_line() const {
    return {next_, std::find_if(next_, end_, ends_line)};
  }
  void leave_line() {
    while (next_ != end_ && !ends_line(*next_)) ++next_;
    if (next_ != end_) next_ += std::string_view(next_, end_).starts_with("\r\n") ? 2 : 1;
  }

  bool read_plain(const Cell& cell, std::int64_t row) {
    return with_type(cell.type, [&]<class T>(T value) {
      const char* stop = parse(next_, end_, dialect_.decimal_mark, value);
      if (stop == nullptr || (stop != end_ && *stop != dialect_.separator && !is_space(*stop))) {
        return false;
      }
      put(cell.data + row * cell.stride, value);
      next_ = stop;
      return true;
    });
  }

  [[noreturn]] void fail_before(const Cell& cell) const {
    const std::string_view rest = rest_of_line();
    lines_.fail(rest.empty()
                    ? fmt::format("the line ends where {} should follow", quoted_word(cell.name))
                    : fmt::format("{:?} should come before {}, as in the first row",
                                  dialect_.separator, quoted_word(rest)));
  }

  std::string take(const Cell& cell) {
    skip_blanks();
    if (dialect_.separator == ' ' && (next_ == end_ || ends_line(*next_))) fail_before(cell);
    std::string_view rest(next_, end_);
    std::string word = take_cell(rest, dialect_.separator);
    next_ = rest.begin();
    return word;
  }

  [[noreturn]] void fail_on(const Cell& cell, std::string_view word, std::string_view cause) const {
    lines_.fail(fmt::format("{} is {}, {}", quoted_word(cell.name), quoted_word(word), cause));
  }

  [[nodiscard]] Exact value_of(const Cell& cell, const std::string& word) const {
    if (const auto whole = parse_number<std::int64_t>(word)) return *whole;
    if (const auto whole = parse_number<std::uint64_t>(word)) return *whole;
    if (const auto real = number_in(word, dialect_.decimal_mark)) return *real;
    if (word.empty()) return std::numeric_limits<Exact>::quiet_NaN();
    fail_on(cell, word,
            word.find(dialect_.decimal_mark == '.' ? ',' : '.') == std::string::npos
                ? "which is not a number"
                : fmt::format("but the decimal mark here is {:?}; use it alone, and do not group "
                              "digits",
                              dialect_.decimal_mark));
  }

  /// Whether the rows so far keep their values.
  static bool retype(Cell& cell, std::int64_t rows, alidade_element_type type) {
    const Field before{"", cell.type, cell.data, cell.stride};
    if (fit_of(before, rows, {"", type}) != Fit::kExact) return false;
    for (std::int64_t i = 0; i < rows; ++i)
      store(type, cell.data + i * cell.stride, before.value(i));
    cell.type = type;
    return true;
  }

  [[gnu::noinline]] void read_unusual(Cell& cell, std::int64_t row) {
    const std::string word = take(cell);
    if (cell.kind == Cell::Kind::kList) {
      for (auto left = lines_.count_in(word, "a list's length"); left > 0; --left) take(cell);
    }
    if (cell.kind > Cell::Kind::kUntyped) return;
    const Exact value = value_of(cell, word);
    char* place = cell.data + row * cell.stride;
    if (cell.kind == Cell::Kind::kUntyped && !is_real(cell.type)) {
      const bool whole = parse_number<std::int64_t>(word) || parse_number<std::uint64_t>(word);
      if (whole && store(cell.type, place, value) == Fit::kExact) return;
      if (!(whole && value > 0 && retype(cell, row, ALIDADE_UINT64)) &&
          !retype(cell, row, ALIDADE_FLOAT64)) {
        fail_on(cell, word, "and no one type holds both that and the large integers above it");
      }
    }
    const Fit fit = store(cell.type, place, value);
    if (fit == Fit::kOutOfRange || (fit == Fit::kRounded && !is_real(cell.type))) {
      fail_on(cell, word, fmt::format("which {} cannot hold", alidade_element_name(cell.type)));
    }
  }

  Lines& lines_;
  Dialect dialect_;
  const char* next_;
  const char* end_;
};

}  // namespace

std::string take_cell(std::string_view& line, char separator) {
  while (!line.empty() && (line[0] == ' ' || (line[0] == '\t' && separator != '\t'))) {
    line.remove_prefix(1);
  }
  std::string cell;
  const bool quoted = line.starts_with('"');
  for (bool open = false; !line.empty() && !ends_line(line[0]); line.remove_prefix(1)) {
    if (!open && (line[0] == separator || (separator == ' ' && line[0] == '\t'))) break;
    if (!quoted || line[0] != '"') {
      cell += line[0];
    } else if (open && line.starts_with("\"\"")) {
      cell += '"';
      line.remove_prefix(1);
    } else {
      open = !open;
    }
  }
  return std::string(trimmed(cell));
}

std::optional<double> number_in(std::string_view cell, char decimal_mark) {
  std::string word = lower_case(cell);
  if (word.starts_with("\xE2\x88\x92")) word.replace(0, 3, "-");  // The typographer's minus.
  // As R, spreadsheets and older Microsoft compilers write a missing value.
  if (word == "na" || word == "n/a" || word.ends_with("1.#qnan") || word.ends_with("1.#ind")) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (decimal_mark == ',' && word.find('.') != std::string::npos) return std::nullopt;
  std::ranges::replace(word, decimal_mark, '.');
  const auto number = parse_number<double>(word);
  if (number && std::isinf(*number) && word.find("inf") == std::string::npos) return std::nullopt;
  return number;
}

void add_cells(Cloud& cloud, const Slot& slot, std::vector<Cell>& cells) {
  char* data = cloud.add(slot.name, slot.type, slot.width);
  const std::int64_t step = cloud.count > 0 ? alidade_element_size(slot.type) : 0;
  for (std::int64_t i = 0; i < slot.width; ++i) {
    cells.push_back({Cell::Kind::kTyped, slot.type, data + i * step, slot.size(), slot.name});
  }
}

void check_room_for_rows(const Lines& lines, std::int64_t count, std::int64_t values) {
  lines.file->read_all();
  // A value takes a digit and a space, but the last needs no space.
  check_room(*lines.file, count - 1, 2 * values, std::ssize(lines.rest()),
             "points after the first");
}

std::int64_t read_rows(Lines& lines, Dialect dialect, std::vector<Cell>& cells, std::int64_t first,
                       std::int64_t last) {
  RowReader reader(lines, dialect);
  std::int64_t row = first;
  while (row < last && reader.find_row()) reader.read_row(cells, row++);
  lines.offset = reader.place() - lines.file->bytes().data();
  return row;
}

void read_all_rows(Lines& lines, std::vector<Cell>& cells, std::int64_t count) {
  const std::int64_t found = read_rows(lines, {}, cells, 0, count);
  if (found < count) {
    lines.fail(fmt::format("the file ends after {} of its {} points; it is cut off", found, count));
  }
}

void check_end(Lines& lines) {
  if (lines.next_content()) lines.fail("the file goes on after all that its header announces");
}

void write_rows(const Output& output, const Layout& layout, const std::vector<Slot>& printed,
                char separator, bool mark_reals) {
  constexpr int kLongestNumber = 32;
  std::vector<std::pair<alidade_element_type, std::int64_t>> values;
  for (const Slot& slot : printed) {
    for (std::int64_t i = 0; i < slot.size(); i += alidade_element_size(slot.type)) {
      values.emplace_back(slot.type, slot.offset + i);
    }
  }
  std::string line(values.size() * kLongestNumber, ' ');
  for_each_block(output, layout, [&](const char* record, std::int64_t count) {
    for (; count > 0; --count, record += layout.size) {
      char* end = line.data();
      for (const auto& [type, offset] : values) {
        char* start = end;
        end = with_type(type, [&, from = record + offset]<class T>(T) {
          return std::to_chars(start, start + kLongestNumber, get<T>(from)).ptr;
        });
        if (mark_reals && is_real(type) &&
            std::all_of(start, end, [](char c) { return c != '.' && c <= '9'; })) {
          end = std::copy_n(".0", 2, end);
        }
        *end++ = separator;
      }
      end[-1] = '\n';
      output.file.write({line.data(), end});
    }
  });
}

}  // namespace alidade::host::formats::clouds
