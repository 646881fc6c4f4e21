#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "host/graph/arrays.hpp"
#include "host/loader/component.hpp"

namespace alidade::host {

/// An array that the host changes and the device reads. It is empty while it would say nothing.
template <class T>
class Mirrored {
 public:
  [[nodiscard]] const std::vector<T>& host() const { return host_; }
  std::vector<T>& change() {
    copy_ = {};
    return host_;
  }
  /// Null if it is empty.
  const T* on(Device& device) const {
    if (!host_.empty() && copy_.data() == nullptr) copy_ = device.upload(host_);
    return copy_.data();
  }

 private:
  std::vector<T> host_;
  mutable Buffer<T> copy_;
};

/// Variables of one type and size, as variables.h describes them. A call that fails changes
/// nothing.
class VariableSet {
 public:
  /// `type` is null for vectors.
  VariableSet(Device& device, const VariableType* type, const Argument& values);

  void append(const Argument& values, const alidade_array* numbers);
  void read(const Argument& to) const;
  void write(const Argument& from);
  void set_fixed(std::span<const std::int32_t> which, Argument fixed);
  void set_bounds(std::span<const std::int32_t> which, const alidade_array* lower,
                  const alidade_array* upper);
  void remove(std::span<const std::int32_t> which);
  /// A caller's list of variables, which must be in use; for null, every number below count().
  [[nodiscard]] std::vector<std::int32_t> listed(const alidade_array* which) const;

  /// Runs one of the type's functions, and returns its results of `each` values.
  [[nodiscard]] Buffer<double> apply(alidade_variable_fn function, std::int32_t count,
                                     const double* values, const double* operands,
                                     std::int64_t each) const;
  /// Writes the steps that lead from `origins` to `values`.
  void find_steps(std::int32_t count, const double* values, const double* origins,
                  double* steps) const;
  /// Writes to `moved` where steps take the values in `limits`, which may be any of this type.
  void move(const Limits& limits, const double* steps, double* moved) const;

  [[nodiscard]] const VariableType* type() const { return type_; }
  [[nodiscard]] const char* type_name() const {
    return type_ != nullptr ? type_->name.c_str() : ALIDADE_VECTOR;
  }
  [[nodiscard]] std::int32_t count() const { return count_; }
  [[nodiscard]] std::int32_t size() const { return size_; }
  [[nodiscard]] std::int32_t tangent_size() const {
    return type_ != nullptr ? type_->shape.tangent_size : size_;
  }
  [[nodiscard]] std::int32_t additive_size() const {
    return type_ != nullptr ? type_->shape.additive_size : size_;
  }
  [[nodiscard]] std::int64_t unknowns() const { return std::int64_t{count_} * tangent_size(); }
  [[nodiscard]] std::int64_t removed_count() const { return std::ssize(free_numbers_); }

  [[nodiscard]] double* values() const { return values_.data(); }
  /// An array that exchange() takes in place of the values.
  [[nodiscard]] Buffer<double> allocate_values() const {
    return device_->allocate<double>(capacity_ * size_);
  }
  void exchange(Buffer<double>& values) noexcept { std::swap(values, values_); }

  [[nodiscard]] const Mirrored<std::uint8_t>& fixed() const { return fixed_; }
  [[nodiscard]] const Mirrored<std::uint8_t>& removed() const { return removed_; }
  [[nodiscard]] bool all_fixed() const {
    return fixed_count_ > 0 && fixed_count_ == (count_ - removed_count()) * tangent_size();
  }
  [[nodiscard]] bool bounded() const { return bound_count_ > 0; }
  [[nodiscard]] bool is_bound(std::int64_t coordinate, double value) const {
    return bounded() && (value == lower_.host()[coordinate] || value == upper_.host()[coordinate]);
  }
  /// The set's own limits on these values.
  [[nodiscard]] Limits limits(const double* values) const;

 private:
  [[nodiscard]] Buffer<double> bring_in(const Argument& values, std::int64_t capacity) const;
  [[nodiscard]] StridedMatrix matrix(double* values, std::int64_t count) const;
  [[nodiscard]] std::vector<double> read_bounds(const alidade_array* bounds, const char* name,
                                                std::int64_t count, double none) const;
  void fix(std::int64_t coordinate, bool fixed);
  void bound(std::int64_t coordinate, double lower, double upper);

  Device* device_;
  const VariableType* type_;
  std::int32_t count_, size_;
  std::int64_t capacity_;
  Buffer<double> values_;
  Mirrored<std::uint8_t> fixed_, removed_;
  Mirrored<double> lower_, upper_;
  std::int64_t fixed_count_ = 0, bound_count_ = 0;
  std::set<std::int32_t> free_numbers_;
};

}  // namespace alidade::host
