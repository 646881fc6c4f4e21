#include "host/graph/variable_set.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <alidade/graph.h>

#include "host/graph/plugin_call.hpp"

namespace alidade::host {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
void lengthen(Mirrored<T>& array, std::int64_t length, T value) {
  if (!array.host().empty()) array.change().resize(length, value);
}

}  // namespace

VariableSet::VariableSet(Device& device, const VariableType* type, const Argument& values)
    : device_(&device),
      type_(type),
      count_(static_cast<std::int32_t>(values.matrix.rows)),
      size_(static_cast<std::int32_t>(values.matrix.columns)),
      capacity_(count_) {
  if (values.matrix.columns < 1 || values.matrix.columns > ALIDADE_MAX_VARIABLE_SIZE) {
    refuse("values has {} columns; a variable has from 1 to {} coordinates", values.matrix.columns,
           int{ALIDADE_MAX_VARIABLE_SIZE});
  }
  if (type != nullptr) {
    require_kernels(device, *type);
    if (size_ != type->shape.size) {
      refuse("values has {} columns; a value of {} has {}", size_, type->name, type->shape.size);
    }
  }
  values_ = bring_in(values, capacity_);
}

StridedMatrix VariableSet::matrix(double* values, std::int64_t count) const {
  return matrix_of(values, count, size_);
}

Buffer<double> VariableSet::bring_in(const Argument& values, std::int64_t capacity) const {
  const auto count = static_cast<std::int32_t>(values.matrix.rows);
  values.require_shape(count, size_);
  values.require_convertible(ALIDADE_FLOAT64);
  auto given = device_->allocate<double>(capacity * size_);
  copy_in(*device_, values, matrix(given.data(), count));
  if (type_ != nullptr && type_->normalise != nullptr) {
    const auto normal = apply(type_->normalise, count, given.data(), nullptr, size_);
    device_->copy(normal.data(), std::int64_t{count} * size_, given.data());
  }
  return given;
}

void VariableSet::append(const Argument& values, const alidade_array* numbers) {
  std::vector<std::int32_t> taken(values.matrix.rows);
  const std::int64_t count =
      count_ + std::max<std::int64_t>(std::ssize(taken) - removed_count(), 0);
  if (count > ALIDADE_MAX_COUNT) refuse("a set holds at most {} variables", int{ALIDADE_MAX_COUNT});
  auto reused = free_numbers_.begin();
  std::int32_t next = count_;
  for (std::int32_t& number : taken) number = reused != free_numbers_.end() ? *reused++ : next++;

  const Buffer<double> given = bring_in(values, values.matrix.rows);
  const auto places = device_->upload(taken);
  if (numbers != nullptr) {
    write_out(*device_, matrix_of(places.data(), std::ssize(taken), 1), numbers, "numbers");
  }
  if (count > capacity_) {
    const std::int64_t capacity = std::max(count, capacity_ * 3 / 2);
    values_ = device_->enlarged(values_.data(), size_, count_, capacity);
    capacity_ = capacity;
  }
  lengthen<std::uint8_t>(fixed_, count * tangent_size(), 0);
  lengthen<std::uint8_t>(removed_, count, 0);
  lengthen(lower_, count * size_, -kInfinity);
  lengthen(upper_, count * size_, kInfinity);
  device_->run(CopyMatrix{
      matrix(given.data(), std::ssize(taken)), matrix(values_.data(), count), {}, {places.data()}});
  while (free_numbers_.begin() != reused) {
    removed_.change()[free_numbers_.extract(free_numbers_.begin()).value()] = 0;
  }
  count_ = static_cast<std::int32_t>(count);
}

void VariableSet::read(const Argument& to) const {
  to.require_shape(count_, size_);
  to.require_convertible(ALIDADE_FLOAT64);
  copy_out(*device_, matrix(values_.data(), count_), to);
}

void VariableSet::write(const Argument& from) {
  from.require_shape(count_, size_);
  values_ = bring_in(from, capacity_);
}

std::vector<std::int32_t> VariableSet::listed(const alidade_array* which) const {
  if (which == nullptr) {
    std::vector<std::int32_t> all(count_);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<std::int32_t> numbers = read_numbers(*device_, which, "which", count_);
  for (const std::int32_t number : numbers) {
    if (free_numbers_.contains(number)) refuse("which has {}, a variable that was removed", number);
  }
  return numbers;
}

void VariableSet::fix(std::int64_t coordinate, bool fixed) {
  if (fixed_count_ == 0 && !fixed) return;
  std::vector<std::uint8_t>& flags = fixed_.change();
  flags.resize(unknowns());
  fixed_count_ += (fixed ? 1 : 0) - flags[coordinate];
  flags[coordinate] = fixed ? 1 : 0;
  if (fixed_count_ == 0) flags.clear();
}

void VariableSet::set_fixed(std::span<const std::int32_t> which, Argument fixed) {
  fixed.require_convertible(ALIDADE_UINT8);
  fixed.repeat(std::ssize(which), tangent_size());
  fixed.require_shape(std::ssize(which), tangent_size());
  const std::vector<std::uint8_t> flags = read_matrix<std::uint8_t>(*device_, fixed);
  // Holding first keeps the count from passing through zero, which would clear all flags each time.
  for (const bool holds : {true, false}) {
    for (std::int64_t i = 0; i < std::ssize(flags); ++i) {
      const std::int32_t variable = which[i / tangent_size()];
      if ((flags[i] != 0) != holds || free_numbers_.contains(variable)) continue;
      fix(std::int64_t{variable} * tangent_size() + i % tangent_size(), holds);
    }
  }
}

void VariableSet::bound(std::int64_t coordinate, double lower, double upper) {
  const auto finite = [](double low, double high) { return low > -kInfinity || high < kInfinity; };
  if (lower_.host().empty() && !finite(lower, upper)) return;
  lower_.change().resize(std::int64_t{count_} * size_, -kInfinity);
  upper_.change().resize(std::int64_t{count_} * size_, kInfinity);
  bound_count_ += finite(lower, upper) ? 1 : 0;
  bound_count_ -= finite(lower_.host()[coordinate], upper_.host()[coordinate]) ? 1 : 0;
  lower_.change()[coordinate] = lower;
  upper_.change()[coordinate] = upper;
}

std::vector<double> VariableSet::read_bounds(const alidade_array* bounds, const char* name,
                                             std::int64_t count, double none) const {
  std::vector<double> values(count * size_, none);
  if (bounds == nullptr) return values;
  Argument given(*device_, bounds, name);
  given.repeat(count);
  given.require_shape(count, size_);
  given.require_convertible(ALIDADE_FLOAT64);
  return read_matrix<double>(*device_, given);
}

void VariableSet::set_bounds(std::span<const std::int32_t> which, const alidade_array* lower,
                             const alidade_array* upper) {
  const std::vector<double> low = read_bounds(lower, "lower", std::ssize(which), -kInfinity);
  const std::vector<double> high = read_bounds(upper, "upper", std::ssize(which), kInfinity);
  for (std::int64_t i = 0; i < std::ssize(low); ++i) {
    if (!(low[i] <= high[i] && low[i] < kInfinity && high[i] > -kInfinity)) {
      refuse("the bounds {} and {} leave no room for coordinate {} of variable {}", low[i], high[i],
             i % size_, which[i / size_]);
    }
    if (i % size_ >= additive_size() && (std::isfinite(low[i]) || std::isfinite(high[i]))) {
      refuse("coordinate {} of {} cannot have bounds; only its first {} can", i % size_,
             type_name(), additive_size());
    }
  }
  for (std::int64_t i = 0; i < std::ssize(low); ++i) {
    const std::int32_t variable = which[i / size_];
    if (free_numbers_.contains(variable)) continue;
    bound(std::int64_t{variable} * size_ + i % size_, low[i], high[i]);
  }
}

void VariableSet::remove(std::span<const std::int32_t> which) {
  for (const std::int64_t variable : which) {
    removed_.change().resize(count_);
    removed_.change()[variable] = 1;
    free_numbers_.insert(static_cast<std::int32_t>(variable));
    for (int k = 0; k < tangent_size(); ++k) fix(variable * tangent_size() + k, false);
    for (int k = 0; k < size_; ++k) bound(variable * size_ + k, -kInfinity, kInfinity);
  }
}

Buffer<double> VariableSet::apply(alidade_variable_fn function, std::int32_t count,
                                  const double* values, const double* operands,
                                  std::int64_t each) const {
  auto results = device_->allocate<double>(count * each);
  call_plugin(*device_, *type_, function,
              {sizeof(alidade_variable_call), count, values, operands, results.data()});
  return results;
}

void VariableSet::find_steps(std::int32_t count, const double* values, const double* origins,
                             double* steps) const {
  const std::int64_t length = std::int64_t{count} * tangent_size();
  if (type_ == nullptr) {
    device_->run(Combine{length, 1, values, -1, origins, steps});
  } else {
    device_->copy(apply(type_->minus, count, values, origins, tangent_size()).data(), length,
                  steps);
  }
}

void VariableSet::move(const Limits& limits, const double* steps, double* moved) const {
  if (type_ != nullptr) {
    call_plugin(*device_, *type_, type_->plus,
                {sizeof(alidade_variable_call), limits.count, limits.values, steps, moved});
  }
  device_->run(FinishSteps{limits, steps, moved});
}

Limits VariableSet::limits(const double* values) const {
  return {count_,
          size_,
          tangent_size(),
          additive_size(),
          values,
          bounded() ? lower_.on(*device_) : nullptr,
          bounded() ? upper_.on(*device_) : nullptr,
          fixed_.on(*device_)};
}

}  // namespace alidade::host
