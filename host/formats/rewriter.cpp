#include "host/formats/rewriter.hpp"

#include "host/formats/text_reader.hpp"

namespace alidade::host::formats {

void Rewriter::copy_up_to(std::size_t offset) {
  output_->write(source_.substr(copied_, offset - copied_));
  copied_ = offset;
}

const char* Rewriter::next_word(const char* place) const {
  for (bool in_comment = false; in_comment || is_space(*place) || *place == '#'; ++place) {
    in_comment = *place == '#' || (in_comment && *place != '\n' && *place != '\r');
  }
  return place;
}

void Rewriter::replace(std::size_t offset, std::span<const double> values) {
  if (encoding_ == Encoding::kBinary) {
    copy_up_to(offset);
    output_->write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    copied_ += values.size_bytes();
    return;
  }
  const char* place = source_.data() + offset;
  for (const double value : values) {
    const char* word = next_word(place);
    double old = 0;
    place = parse_leading_number(word, source_.end(), old);
    if (old == value) continue;
    copy_up_to(word - source_.data());
    output_->print(FMT_COMPILE("{}"), value);
    copied_ = place - source_.data();
    // Else a short last number would look like one that was cut off.
    if (place == source_.end()) output_->write("\n");
  }
}

}  // namespace alidade::host::formats
