/// A context is one device with its threads, its pool of memory and its plugins.
/// Separate contexts may be used from separate threads at once.
#ifndef ALIDADE_CONTEXT_H
#define ALIDADE_CONTEXT_H

#include <stdint.h>

#include <alidade/device.h>
#include <alidade/error.h>
#include <alidade/log.h>
#include <alidade/options.h>

typedef struct alidade_context alidade_context;

/// The strings live as long as the context. Bytes are those of the pool on the context's device.
typedef struct alidade_context_info {
  uint32_t struct_size;
  alidade_device_kind device_kind;
  int32_t device_index;
  int32_t threads;
  const char* device;        ///< "cpu" or "cuda:N".
  const char* device_model;  ///< Such as "NVIDIA H100 80GB HBM3".
  const char* cuda_failure;  ///< Why the device "auto" could not use CUDA; else "".
  int64_t bytes_in_use;
  int64_t bytes_reserved;       ///< In use, or kept for reuse.
  int64_t peak_bytes_reserved;  ///< Since the context was made or last trimmed.
  int64_t allocations;          ///< How often the pool has had to grow.
} alidade_context_info;

/// Makes a context, which the caller releases. `options` are those of the owner "context".
/// A request for CUDA fails where it cannot be met; it never falls back. [any thread]
ALIDADE_API alidade_status alidade_context_create(const alidade_options* options,
                                                  alidade_context** context, alidade_error** error);

/// The device is given up once the context's graphs are released too. [one thread per context]
ALIDADE_API void alidade_context_release(alidade_context* context);

/// [one thread per context]
ALIDADE_API alidade_status alidade_context_describe(const alidade_context* context,
                                                    alidade_context_info* info,
                                                    alidade_error** error);

/// Sends messages of `least` and above to `log`, or nowhere if it is NULL, until the next such call
/// or the context's release. [one thread per context]
ALIDADE_API alidade_status alidade_context_set_log(alidade_context* context,
                                                   alidade_log_level least, alidade_log_fn log,
                                                   void* user, alidade_error** error);

/// Puts all later work on the caller's `cudaStream_t`, so that it is ordered after the work that
/// fills the caller's device arrays. NULL returns to the context's own stream, which waits for the
/// legacy default stream. The stream must stay valid until it is replaced, or the context and its
/// graphs are released. Fails on a CPU context. [one thread per context]
ALIDADE_API alidade_status alidade_context_set_stream(alidade_context* context, void* stream,
                                                      alidade_error** error);

/// Gives the pool's unused memory back to the system. [one thread per context]
ALIDADE_API alidade_status alidade_context_trim(alidade_context* context, alidade_error** error);

#endif
