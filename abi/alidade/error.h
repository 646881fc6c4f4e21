/// Statuses and error objects.
///
/// If a call fails and its `error` argument is not NULL, `*error` receives a new object that the
/// caller releases. A call that succeeds leaves `*error` alone.
#ifndef ALIDADE_ERROR_H
#define ALIDADE_ERROR_H

#include <stdint.h>

#include <alidade/linkage.h>

typedef int32_t alidade_status;
enum {
  ALIDADE_OK = 0,
  ALIDADE_INVALID_ARGUMENT = 1,
  ALIDADE_NOT_FOUND = 2,      ///< No such file, plugin, type or option.
  ALIDADE_BAD_FILE = 3,       ///< A file's content is damaged or ambiguous.
  ALIDADE_IO_ERROR = 4,       ///< The system refused to read or write.
  ALIDADE_PLUGIN_ERROR = 5,   ///< A plugin cannot be loaded, or one of its calls failed.
  ALIDADE_DEVICE_ERROR = 6,   ///< The device is absent or has failed.
  ALIDADE_OUT_OF_MEMORY = 7,  ///< On the host or the device. The context still works.
  ALIDADE_NOT_FINITE = 8,     ///< A factor cannot be evaluated at the starting state.
  ALIDADE_INTERNAL_ERROR = 9
};

typedef struct alidade_error alidade_error;

/// The status of the call that made `error`; ALIDADE_OK for NULL. [any thread]
ALIDADE_API alidade_status alidade_error_status(const alidade_error* error);

/// What was wrong, and the cure. It lives as long as `error`; "" for NULL. [any thread]
ALIDADE_API const char* alidade_error_message(const alidade_error* error);

/// [one thread per error]
ALIDADE_API void alidade_error_release(alidade_error* error);

#endif
