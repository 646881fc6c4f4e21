#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <alidade/match.h>

#include "host/backend/threads.hpp"
#include "host/formats/output_file.hpp"

namespace alidade::host::formats {

/// As alidade/match_writer.h describes it.
class MatchWriter {
 public:
  /// An empty `path` is standard output.
  MatchWriter(const std::filesystem::path& path,
              const std::optional<std::vector<std::string_view>>& names, int threads);

  void add(const alidade_matches_info& matches);
  void finish() { output_.commit(); }

 private:
  /// The text of some rows. It keeps its memory from one use to the next.
  struct Block {
    std::vector<char> room;
    std::size_t used = 0;
  };

  void check(const alidade_matches_info& matches) const;
  void format(const alidade_matches_info& matches, std::int64_t first, Block& block) const;

  OutputFile output_;
  bool named_;
  std::vector<std::string> cells_;  ///< Each set's name as CSV, with its comma.
  Threads threads_;
  std::array<std::vector<Block>, 2> waves_;  ///< One is written while the other is formatted.
};

}  // namespace alidade::host::formats
