#include <new>
#include <string>

#include <alidade/error.h>
#include <alidade/exception.hpp>
#include <alidade/version.h>

#include "host/api/guard.hpp"

struct alidade_error {
  alidade_status status;
  std::string message;
};

namespace alidade::host {
namespace {

/// Made ahead, since it is needed just when no other can be made.
alidade_error out_of_memory{ALIDADE_OUT_OF_MEMORY, "the host is out of memory"};

alidade_status report(alidade_error** error, alidade_status status, const char* message) noexcept {
  if (error == nullptr) return status;
  try {
    *error = new alidade_error{status, message};
  } catch (const std::bad_alloc&) {
    *error = &out_of_memory;
  }
  return (*error)->status;
}

}  // namespace

alidade_status report_current_exception(alidade_error** error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return report(error, failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return report(error, out_of_memory.status, out_of_memory.message.c_str());
  } catch (const std::exception& failure) {
    return report(error, ALIDADE_INTERNAL_ERROR, failure.what());
  } catch (...) {
    return report(error, ALIDADE_INTERNAL_ERROR, "an exception of unknown type was thrown");
  }
}

}  // namespace alidade::host

alidade_status alidade_error_status(const alidade_error* error) {
  return error != nullptr ? error->status : ALIDADE_OK;
}

const char* alidade_error_message(const alidade_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

void alidade_error_release(alidade_error* error) {
  if (error != &alidade::host::out_of_memory) delete error;
}

const char* alidade_version() { return ALIDADE_RELEASE; }
