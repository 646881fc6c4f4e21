#include <algorithm>
#include <fstream>
#include <span>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/cloud_files.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

struct Registered : Timed {
  alidade_alignment alignment;
};

/// The numbers themselves, or a file of them such as this command prints.
std::vector<double> read_guess(const std::string& typed) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(typed);
  std::string text = file ? "" : typed;
  for (std::string line; std::getline(file, line);) text += line.substr(0, line.find('#')) + ' ';
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (const auto json = nlohmann::json::parse(text, nullptr, false); json.contains("transform")) {
    text = json["transform"].dump();
  }
  std::ranges::replace_if(
      text, [](char c) { return c == '[' || c == ']' || c == ',' || c == ';'; }, ' ');
  std::istringstream words(text);
  std::vector<double> numbers;
  for (double number = 0; words >> number;) numbers.push_back(number);
  if (numbers.size() == 12) numbers.insert(numbers.end(), {0, 0, 0, 1});
  if (!words.eof() || numbers.size() != 16) {
    throw UsageError(fmt::format(
        "--guess is '{}', which {} 3 or 4 rows of 4 numbers", typed,
        file.is_open() ? "does not hold just" : "is no file that can be read, and not"));
  }
  return numbers;
}

template <std::size_t Size>
nlohmann::ordered_json rows_of(const double (&matrix)[Size], std::size_t width) {
  nlohmann::ordered_json rows;
  for (std::size_t first = 0; first < Size; first += width) {
    rows.push_back(std::vector(matrix + first, matrix + first + width));
  }
  return rows;
}

void print_text(const Registered& run, const alidade_context_info& device) {
  const alidade_alignment& found = run.alignment;
  for (std::size_t row = 0; row < 4; ++row) {
    fmt::print("{}\n", fmt::join(std::span(found.transform).subspan(4 * row, 4), " "));
  }
  fmt::print(
      "# {} after {} iterations; {} inliers of {} points at a leaf of {}; rmse {:.4g}; {:.3f} ms "
      "on {}\n",
      found.ending_name, found.iterations, found.inliers, found.points, found.leaf, found.rmse,
      1e3 * run.seconds(), device.device);
}

void print_as_json(const Registered& run, const alidade_context_info& device, double read) {
  const alidade_alignment& found = run.alignment;
  print_json({{"transform", rows_of(found.transform, 4)},
              {"rmse", found.rmse},
              {"inliers", found.inliers},
              {"iterations", found.iterations},
              {"ending", found.ending_name},
              {"reason", found.reason},
              {"points", found.points},
              {"overlap", found.overlap},
              {"constraint", found.constraint},
              {"leaf", found.leaf},
              {"max_distance", found.max_distance},
              {"information", rows_of(found.information, 6)},
              {"device", device.device},
              {"cuda_failure", device.cuda_failure},
              {"seconds", {{"read", read}, {"register", run.seconds()}}}});
}

}  // namespace

void register_clouds(const SharedFlags& shared, const RegisterFlags& flags) {
  Options context_options = checked_options("context", shared.context);
  const Options options = checked_options("registration", flags.options);
  checked_options("cloud_write", flags.write_options);
  const std::vector<double> guess =
      flags.guess.empty() ? std::vector<double>() : read_guess(flags.guess);

  const Stopwatch reading;
  const CloudFile source = read_cloud(flags.source);
  const CloudFile target = read_cloud(flags.target);
  const double read = reading.seconds();

  // Thinning is most of the work, unless every point is to be searched for again and again.
  const std::int64_t weight = typed_or(flags.options, "all_points", "0") == "0" ? 1 : 100;
  context_options.set("expected_points",
                      weight * (source.view().point_count + target.view().point_count) + 1);
  const Context context = open_context(context_options, shared);
  std::vector<Registered> runs;
  for (int left = flags.repeat; left > 0; --left) {
    const Stopwatch clock;
    Registration registration(context, options);
    about_file(flags.target, [&] { registration.set_target(target.view()); });
    const alidade_alignment found =
        registration.align(source.view(), guess.empty() ? nullptr : guess.data());
    runs.push_back({{clock.seconds()}, found});
  }

  const Registered& run = median(runs);
  const bool aligned = run.alignment.ending == ALIDADE_ALIGNED;
  if (aligned && !flags.output.empty()) {
    Cloud moved(context);
    moved.filter("transform", source.view(),
                 Options().set("matrix", fmt::to_string(fmt::join(run.alignment.transform, " "))));
    write_result(flags.output, moved, flags.write_options, source);
  }
  if (shared.json) {
    print_as_json(run, context.info(), read);
  } else {
    print_text(run, context.info());
  }
  if (!aligned) throw std::runtime_error(std::string("not aligned: ") + run.alignment.reason);
}

}  // namespace alidade::cli
