#include "host/formats/colmap/decoders.hpp"

#include <algorithm>

namespace alidade::host::formats::colmap {
namespace {

/// An image without keypoints has a blank line for them, but blank lines get added and dropped. So
/// the next line is told by its words: an image's has nine numbers and a name, and one of keypoints
/// has triples that end in an id.
bool begins_image(TextReader reader) {
  constexpr int kNumbers = 9;
  constexpr int kWordsToTell = 18;
  int words = 0;
  bool triples = true;
  for (; words < kWordsToTell && reader.more_on_line(); ++words) {
    const std::optional<double> number = parse_number<double>(reader.read_word("a word"));
    const bool whole = number && *number == std::floor(*number);
    if ((words < kNumbers && !number) || (words == 0 && !whole)) return false;
    triples = triples && (words % 3 == 2 ? whole : number.has_value());
  }
  return words >= kNumbers && !(triples && words % 3 == 0);
}

}  // namespace

bool TextDecoder::skip_name() {
  if (reader_.read_rest_of_line().empty()) fail_here("the line ends before the image's name");
  between_records_ = reader_.at_end() || begins_image(reader_);
  return !between_records_;
}

bool BinaryDecoder::skip_name() {
  next_ = std::find(next_, end_, '\0');
  integer<char>("an image's name");
  return true;
}

void BinaryDecoder::fail_here(std::string_view cause) const {
  fail(ALIDADE_BAD_FILE, "{}: at byte {}: {}", file_->path().string(), offset(), cause);
}

void BinaryDecoder::fail_on_value(std::string_view what, std::string_view cause) const {
  fail_here(fmt::format("{} {}", what, cause));
}

void BinaryDecoder::fail_on_count(std::uint64_t count, std::string_view what) const {
  fail_here(fmt::format("the {} bytes left cannot hold {} {} times; the file is cut off or damaged",
                        end_ - next_, what, count));
}

}  // namespace alidade::host::formats::colmap
