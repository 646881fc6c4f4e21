#include "host/cli/check_calls.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace alidade::cli {
namespace {

constexpr std::int64_t kMargin = 4096;
constexpr std::int64_t kAlignment = 256;
constexpr unsigned char kPattern = 0xA5;

bool is_touched(unsigned char byte) { return byte != kPattern; }

}  // namespace

Guarded::Guarded(std::string name, std::int64_t bytes)
    : name_(std::move(name)), bytes_(bytes), memory_(bytes + 2 * kMargin + kAlignment, kPattern) {
  offset_ = kMargin + (-reinterpret_cast<std::intptr_t>(memory_.data()) & (kAlignment - 1));
}

void Guarded::check_margins() const {
  const auto begin = memory_.begin() + offset_;
  if (std::any_of(memory_.begin(), begin, is_touched))
    throw Fault("it writes before the start of " + name_);
  if (std::any_of(begin + bytes_, memory_.end(), is_touched))
    throw Fault("it writes past the end of " + name_);
}

void Guarded::require_written(std::int64_t element, std::int64_t size) const {
  const auto first = memory_.begin() + offset_ + element * size;
  if (std::any_of(first, first + size, is_touched)) return;
  throw Fault(fmt::format("it does not write element {} of {}", element, name_));
}

std::vector<double> Caller::draw(std::int64_t count) {
  std::vector<double> values(count);
  for (double& value : values) value = 0.5 + static_cast<double>(random_() >> 11) * 0x1p-53;
  return values;
}

void Caller::run(const char* entry,
                 const std::function<alidade_status(const alidade_host&)>& function) {
  struct Services {
    alidade_host table;
    Caller* owner;
  };
  static constexpr auto kOwner = [](const alidade_host* host) {
    return reinterpret_cast<const Services*>(host)->owner;
  };
  Services lent{{}, this};
  lent.table.struct_size = sizeof lent.table;
  lent.table.device = ALIDADE_CPU;
  lent.table.scratch = [](const alidade_host* host, std::int64_t bytes) -> void* {
    return kOwner(host)->output("its scratch", bytes).data<char>();
  };
  // Backwards, since no range may count on an earlier one.
  lent.table.parallel_for = [](const alidade_host* /*host*/, std::int64_t count, std::int64_t grain,
                               alidade_range_fn body, void* user) {
    grain = std::max<std::int64_t>(grain, 1);
    for (std::int64_t k = (count + grain - 1) / grain; k-- > 0;)
      body(user, k * grain, std::min(count, (k + 1) * grain));
  };
  lent.table.log = [](const alidade_host* /*host*/, alidade_log_level /*level*/,
                      const char* /*message*/) {};
  lent.table.fail = [](const alidade_host* host, const char* message) -> alidade_status {
    kOwner(host)->failure_ = std::string("it fails: ") + message;
    return ALIDADE_PLUGIN_ERROR;
  };

  announce(entry);
  const alidade_status status = function(lent.table);
  for (const Guarded& each : outputs_) each.check_margins();
  if (!failure_.empty()) throw Fault(failure_);
  if (status != ALIDADE_OK) throw Fault(fmt::format("it returns status {}", status));
}

void require_alike(const std::vector<double>& found, const std::vector<double>& expected,
                   double share, std::int64_t width, const std::string& what,
                   const std::string& other) {
  for (std::int64_t first = 0; first < std::ssize(found); first += width) {
    double largest = 1e-3;  // the inputs are about 1, so what is far below that is rounding
    for (std::int64_t i = first; i < first + width; ++i)
      largest = std::fmax(largest, std::abs(expected[i]));
    for (std::int64_t i = first; i < first + width; ++i) {
      const bool same =
          found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]));
      if (same || std::abs(found[i] - expected[i]) <= share * largest) continue;
      throw Fault(fmt::format("element {} of {} is {}, but {} {}", i - first, what, found[i], other,
                              expected[i]));
    }
  }
}

}  // namespace alidade::cli
