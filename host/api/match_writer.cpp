#include "host/formats/match_writer.hpp"

#include <memory>

#include <alidade/match_writer.h>

#include "host/api/guard.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

struct alidade_match_writer {
  std::unique_ptr<formats::MatchWriter> content;
};

namespace {

/// Only an addition that succeeds puts it back, so a file that lacks rows is never finished.
std::unique_ptr<formats::MatchWriter> take_content(alidade_match_writer* writer) {
  if (!required(writer, "writer").content) refuse("the writer has finished or failed; release it");
  return std::move(writer->content);
}

}  // namespace

alidade_status alidade_match_writer_create(const char* path, const char* const* names,
                                           int32_t set_count, int32_t threads,
                                           alidade_match_writer** writer, alidade_error** error) {
  return guard(error, [&] {
    alidade_match_writer*& made = required(writer, "writer");
    check_range(set_count, 0, INT32_MAX, "set_count");
    check_range(threads, 0, INT32_MAX, "threads");
    std::optional<std::vector<std::string_view>> texts;
    if (names != nullptr) {
      texts.emplace();
      for (const char* name : std::span(names, set_count)) {
        texts->push_back(required_text(name, "one of names"));
      }
    }
    made = new alidade_match_writer{std::make_unique<formats::MatchWriter>(
        path != nullptr ? required_name(path, "path") : "", texts, threads)};
  });
}

void alidade_match_writer_release(alidade_match_writer* writer) { delete writer; }

alidade_status alidade_match_writer_add(alidade_match_writer* writer,
                                        const alidade_matches_info* matches,
                                        alidade_error** error) {
  return guard(error, [&] {
    auto content = take_content(writer);
    content->add(sized(matches, "matches"));
    writer->content = std::move(content);
  });
}

alidade_status alidade_match_writer_finish(alidade_match_writer* writer, alidade_error** error) {
  return guard(error, [&] { take_content(writer)->finish(); });
}
