#include "host/formats/problem_options.hpp"

#include <array>
#include <cmath>

#include "host/fail.hpp"
#include "host/text.hpp"

namespace alidade::host::formats {
namespace {

constexpr std::array kOptions{
    text_option("loss", "none", "",
                "NAME[:SCALE], such as huber:2, for every factor. The scale is 1 unless given"),
    number_option(ALIDADE_OPTION_INTEGER, "anchor", "1", 0, 1,
                  "1 holds each unconnected part in its frame, unless the file does; not for BAL"),
    number_option(ALIDADE_OPTION_INTEGER, "refine_focal_length", "1", 0, 1,
                  "1 lets focal lengths move"),
    number_option(ALIDADE_OPTION_INTEGER, "refine_principal_point", "0", 0, 1,
                  "1 lets principal points move"),
    number_option(ALIDADE_OPTION_INTEGER, "refine_distortion", "1", 0, 1,
                  "1 lets the cameras' other parameters move"),
};

}  // namespace

OptionTable ProblemOptions::table() { return kOptions; }

ProblemOptions::ProblemOptions(const CheckedOptions& options)
    : anchor(options.integer("anchor") != 0),
      refine_focal_length(options.integer("refine_focal_length") != 0),
      refine_principal_point(options.integer("refine_principal_point") != 0),
      refine_distortion(options.integer("refine_distortion") != 0) {
  const std::string& text = options.text("loss");
  if (text == "none") return;
  const std::vector<std::string_view> words = split(text, ':');
  bool sound = !text.empty() && text.front() != ':' && text.back() != ':';
  for (std::size_t i = 1; i < words.size(); ++i) {
    loss_parameters.push_back(parse_number<double>(words[i]).value_or(NAN));
    sound = sound && std::isfinite(loss_parameters.back());
  }
  if (!sound) refuse("option loss is '{}'; it must be none or NAME[:SCALE], such as huber:2", text);
  loss = words.front();
}

}  // namespace alidade::host::formats
