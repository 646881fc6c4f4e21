#pragma once

#include <alidade/error.h>

namespace alidade::host {

/// Turns the exception being handled into a status, and an error object if one is wanted.
alidade_status report_current_exception(alidade_error** error) noexcept;

/// Runs the body of an entry point, so that no exception crosses the C boundary.
template <class Body>
alidade_status guard(alidade_error** error, const Body& body) noexcept {
  try {
    body();
    return ALIDADE_OK;
  } catch (...) {
    return report_current_exception(error);
  }
}

}  // namespace alidade::host
