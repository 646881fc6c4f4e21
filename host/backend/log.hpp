#pragma once

#include <mutex>
#include <utility>

#include <alidade/log.h>
#include <fmt/format.h>

namespace alidade::host {

/// The caller's log function, which is called from one thread at a time.
class Log {
 public:
  void set(alidade_log_level least, alidade_log_fn function, void* user) {
    least_ = least;
    function_ = function;
    user_ = user;
  }

  template <class... Arguments>
  void write(alidade_log_level level, fmt::format_string<Arguments...> message,
             Arguments&&... arguments) {
    if (function_ == nullptr || level < least_) return;
    const std::string line = fmt::format(message, std::forward<Arguments>(arguments)...);
    const std::scoped_lock lock(mutex_);
    function_(user_, level, line.c_str());
  }

 private:
  alidade_log_level least_ = ALIDADE_LOG_WARNING;
  alidade_log_fn function_ = nullptr;
  void* user_ = nullptr;
  std::mutex mutex_;
};

}  // namespace alidade::host
