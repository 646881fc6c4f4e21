#pragma once

#include <dlfcn.h>
#include <string>
#include <system_error>

#include <boost/dll/shared_library.hpp>

#include "host/fail.hpp"

namespace alidade::host {

/// A shared object, opened for good: its symbols are bound at once so that a missing one is an
/// error now, kept from other objects, and never unloaded, as CUDA and threads may still use them.
class SharedObject {
 public:
  /// `file` is an absolute path, or a bare name for the system's search. Failures have `status`.
  SharedObject(const std::string& file, alidade_status status) : file_(file), status_(status) {
    namespace mode = boost::dll::load_mode;
    // Without the last flag, Boost.DLL looks for a bare name in the working directory.
    const auto flags = mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE) |
                       mode::search_system_folders;
    std::error_code error;
    library_.load(file, flags, error);
    if (error) {
      const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one a thread
      fail(status, "cannot load {}", cause != nullptr ? cause : file);
    }
  }

  template <class Function>
  Function* get(const char* symbol) const {
    if (!library_.has(symbol)) fail(status_, "{} does not export {}", file_, symbol);
    return &library_.get<Function>(symbol);
  }

 private:
  std::string file_;
  alidade_status status_;
  boost::dll::shared_library library_;
};

}  // namespace alidade::host
