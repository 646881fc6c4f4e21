// Calls a plugin's functions on the CPU without the library, on memory that shows a stray write.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <alidade/plugin/host.h>

namespace alidade::cli {

/// What is wrong with a component.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// An output between two margins. All of it starts as a pattern that no result has.
class Guarded {
 public:
  Guarded(std::string name, std::int64_t bytes);

  template <class T>
  [[nodiscard]] T* data() {
    return reinterpret_cast<T*>(memory_.data() + offset_);
  }
  /// As doubles. Refuses an element that was not written.
  template <class T>
  [[nodiscard]] std::vector<double> written(std::int64_t first, std::int64_t count) {
    for (std::int64_t i = first; i < first + count; ++i) require_written(i, sizeof(T));
    return {data<T>() + first, data<T>() + first + count};
  }
  void check_margins() const;

 private:
  void require_written(std::int64_t element, std::int64_t size) const;

  std::string name_;
  std::int64_t bytes_, offset_;
  std::vector<unsigned char> memory_;
};

class Caller {
 public:
  /// It is told of each entry point before that is called, in case it never returns.
  explicit Caller(std::function<void(const std::string&)> announce)
      : announce_(std::move(announce)) {}

  /// Lasts as long as the caller. Its margins are checked after each call.
  Guarded& output(std::string name, std::int64_t bytes) {
    return outputs_.emplace_back(std::move(name), bytes);
  }

  template <class Call>
  void call(const char* entry, alidade_status (*function)(const alidade_host*, const Call*),
            const Call& arguments) {
    run(entry, [&](const alidade_host& host) { return function(&host, &arguments); });
  }
  void announce(const std::string& entry) {
    entry_ = entry;
    announce_(entry);
  }
  [[nodiscard]] const std::string& entry() const { return entry_; }

  /// From 0.5 to 1.5, where lengths, scales and focal lengths all make sense.
  std::vector<double> draw(std::int64_t count);

 private:
  void run(const char* entry, const std::function<alidade_status(const alidade_host&)>& function);

  std::function<void(const std::string&)> announce_;
  std::string entry_, failure_;
  std::list<Guarded> outputs_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a check must repeat
};

/// Refuses values that differ by more than this share of the largest. Rows have `width` of them.
void require_alike(const std::vector<double>& found, const std::vector<double>& expected,
                   double share, std::int64_t width, const std::string& what,
                   const std::string& other);

}  // namespace alidade::cli
