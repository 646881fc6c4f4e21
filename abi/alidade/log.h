/// Log messages. The library prints nothing itself.
#ifndef ALIDADE_LOG_H
#define ALIDADE_LOG_H

#include <stdint.h>

typedef uint32_t alidade_log_level;
enum { ALIDADE_LOG_DEBUG = 0, ALIDADE_LOG_INFO = 1, ALIDADE_LOG_WARNING = 2 };

/// Receives one line, without a newline, that lives until the call returns. Calls never overlap,
/// but may come from any of the context's threads. It must not call the library.
typedef void (*alidade_log_fn)(void* user, alidade_log_level level, const char* message);

#endif
