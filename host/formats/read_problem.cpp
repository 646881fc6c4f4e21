#include "host/formats/read_problem.hpp"

#include <algorithm>
#include <strings.h>

#include <alidade/client/context.hpp>

#include "host/formats/bal.hpp"
#include "host/formats/bundler.hpp"
#include "host/formats/colmap/colmap.hpp"
#include "host/formats/colmap/folder.hpp"
#include "host/formats/g2o/g2o.hpp"
#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {
namespace {

/// A text's leading comments, and its first line of words.
struct Opening {
  std::string_view comments, line;
};

/// A pipe can be read only once, so this looks at the bytes that the file holds anyway.
Opening opening_of(InputFile& file) {
  for (;; file.read_all()) {
    const std::string_view text = file.bytes();
    std::size_t start = TextReader(file, TextReader::Layout::kFree).offset();
    while ((start = text.find_first_not_of(" \t\n\v\f\r", start)) < text.size()) {
      const std::size_t end = text.find_first_of("\r\n", start);
      if (text[start] != '#') return {text.substr(0, start), text.substr(start, end - start)};
      start = end;
    }
    if (file.drained()) return {text, ""};
  }
}

bool has_extension(const std::filesystem::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

bool begins_with_tag(std::string_view line) {
  return !line.empty() && std::string_view("+-.0123456789").find(line[0]) == std::string_view::npos;
}

/// It is known by its first comment, or else by its name and its two counts, where BAL has three.
bool is_bundler(const InputFile& file, const Opening& opening) {
  constexpr std::string_view kHeader = "Bundle file v";
  const std::size_t header = opening.comments.find(kHeader);
  if (header == std::string_view::npos) {
    std::string counts(opening.line.substr(0, opening.line.find('#')));
    std::ranges::replace(counts, '\t', ' ');
    return has_extension(file.path(), ".out") && split(counts, ' ').size() == 2;
  }
  const std::string_view version = opening.comments.substr(header + kHeader.size(), 3);
  if (version != "0.3") {
    fail(ALIDADE_BAD_FILE, "{}: this Bundler file is of version {}; only 0.3 can be read",
         file.path().string(), quoted_word(version));
  }
  return true;
}

void refuse_part_of_model(const std::filesystem::path& file) {
  if (!colmap::is_table(file)) return;
  const std::filesystem::path folder = file.has_parent_path() ? file.parent_path() : ".";
  if (std::ranges::count_if(colmap::files_in(folder), colmap::is_table) > 1) {
    refuse("{} is one file of a COLMAP model; give its folder, {}", file.string(), folder.string());
  }
}

}  // namespace

std::unique_ptr<Problem> read_problem(const std::filesystem::path& path, alidade_context* context,
                                      const ProblemOptions& options) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return read_colmap(path, options);
  InputFile file(path);
  refuse_part_of_model(path);
  const Opening opening = opening_of(file);
  if (is_bundler(file, opening)) return read_bundler(std::move(file), options);
  if (begins_with_tag(opening.line) || (opening.line.empty() && has_extension(path, ".g2o"))) {
    if (context != nullptr) return read_g2o(std::move(file), context, options);
    const alidade::Context plugins(Options().set("device", "cpu").set("threads", 1));
    return read_g2o(std::move(file), plugins.get(), options);
  }
  return read_bal(file, options);
}

}  // namespace alidade::host::formats
