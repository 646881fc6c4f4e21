// A name may hold any character that parts two names in another user's list. So a line is read in
// each way, until both of its names have files.
#include "host/formats/pair_list.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::array<std::string_view, 4> kSeparators{"\t", ",", ";", kBlanks};

void skip_any(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// From the opening quote on. Two quotes inside stand for one, as in CSV.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string name;
  while (true) {
    const std::size_t end = text.find('"', 1);
    if (end == std::string_view::npos) return std::nullopt;
    name += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with('"')) return name;
    name += '"';
  }
}

/// The names that are not empty; none if a quote is left open or has more text after it.
std::optional<std::vector<std::string>> names_in(std::string_view line,
                                                 std::string_view separators) {
  std::vector<std::string> names;
  while (!line.empty()) {
    skip_any(line, kBlanks);
    const bool quoted = line.starts_with('"');
    std::optional<std::string> name = quoted ? take_quoted(line) : std::nullopt;
    const std::string_view field = line.substr(0, line.find_first_of(separators));
    const std::string_view bare = field.substr(0, field.find_last_not_of(kBlanks) + 1);
    if (quoted && (!name || !bare.empty())) return std::nullopt;
    if (!name) name = bare;
    if (!name->empty()) names.push_back(std::move(*name));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
  }
  return names;
}

std::string_view before_comment(std::string_view line) {
  return line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

std::string shown(std::string_view text) {
  constexpr std::size_t kLongestShown = 300;
  return fmt::format("{:?}", text.substr(0, kLongestShown));
}

class Reader {
 public:
  Reader(fs::path folder, InputFile& file)
      : folder_(std::move(folder)), text_(file, TextReader::Layout::kLines) {}

  PairList read() && {
    while (!text_.at_end()) read_line(text_.read_rest_of_line());
    if (list_.pairs.empty()) text_.fail_here("the list has no pairs");
    return std::move(list_);
  }

 private:
  struct Named {
    std::string file;  ///< Empty if there is none.
    std::int32_t set = -1;
  };

  Named& look_up(const std::string& name) {
    const auto [entry, is_new] = names_.try_emplace(name);
    if (!is_new || name.find('\0') != std::string::npos) return entry->second;
    for (const std::string& file : files_for(name)) {
      std::error_code error;
      const fs::file_status status = fs::status(folder_ / file, error);
      if (!fs::exists(status) || fs::is_directory(status)) continue;
      entry->second.file = file;
      break;
    }
    return entry->second;
  }

  std::int32_t set_of(const std::string& name) {
    Named& named = look_up(name);
    if (named.set >= 0) return named.set;
    const std::string file = fs::path(named.file).lexically_normal();
    const auto [entry, is_new] = sets_.try_emplace(file, list_.sets.size());
    if (is_new) list_.sets.push_back({name, named.file});
    const std::string& first = list_.sets[entry->second].name;
    if (is_image_name(name) && is_image_name(first) &&
        fs::path(name).extension() != fs::path(first).extension()) {
      text_.fail_here(fmt::format("the images {} and {} cannot both have the file {}", shown(first),
                                  shown(name), shown(file)));
    }
    return named.set = entry->second;
  }

  void read_line(std::string_view line) {
    std::string missing;
    std::ptrdiff_t most_found = -1;
    for (const std::string_view part : {line, before_comment(line)}) {
      for (const std::string_view separators : kSeparators) {
        // The quick way past separators that a long list does not use.
        if (separators.size() == 1 && part.find(separators[0]) == std::string_view::npos) continue;
        const auto names = names_in(part, separators);
        if (names && names->empty()) return;  // a spreadsheet's empty row
        if (!names || names->size() != 2) continue;
        const auto has_file = [&](const std::string& name) { return !look_up(name).file.empty(); };
        const std::ptrdiff_t found = std::ranges::count_if(*names, has_file);
        if (found == 2) {
          for (const std::string& name : *names) list_.pairs.push_back(set_of(name));
          return;
        }
        if (found > most_found) missing = *std::ranges::find_if_not(*names, has_file);
        most_found = std::max(found, most_found);
      }
    }
    fail_on(line, missing);
  }

  [[noreturn]] void fail_on(std::string_view line, const std::string& missing) const {
    const char* heading = list_.pairs.empty() ? "; if the line is a heading, begin it with #" : "";
    if (missing.empty()) {
      text_.fail_here(
          fmt::format("a line must have two names, each in double quotes if it has spaces, but "
                      "this is {}{}",
                      shown(line), heading));
    }
    // An accent may be part of its letter or follow it, and the two look alike.
    const bool ascii = std::ranges::all_of(missing, [](unsigned char c) { return c < 0x80; });
    text_.fail_here(fmt::format(
        "{} has no file for the name {} (tried {}){}{}", folder_.string(), shown(missing),
        join_names(files_for(missing), shown),
        ascii ? "" : "; letters beyond ASCII must be encoded as in the file's name", heading));
  }

  fs::path folder_;
  TextReader text_;
  std::unordered_map<std::string, Named> names_;
  std::unordered_map<std::string, std::int32_t> sets_;  ///< By file.
  PairList list_;
};

}  // namespace

PairList read_pair_list(const fs::path& folder, const fs::path& path) {
  check_folder(folder);
  InputFile file(path);
  return Reader(folder, file).read();
}

}  // namespace alidade::host::formats
