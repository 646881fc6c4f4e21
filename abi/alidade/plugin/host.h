/// What the host lends a plugin for the length of one call. A plugin never links the host.
#ifndef ALIDADE_PLUGIN_HOST_H
#define ALIDADE_PLUGIN_HOST_H

#include <stdint.h>

#include <alidade/device.h>
#include <alidade/log.h>

typedef struct alidade_host alidade_host;

typedef void (*alidade_range_fn)(void* user, int64_t begin, int64_t end);

struct alidade_host {
  uint32_t struct_size;
  alidade_device_kind device;
  /// On CUDA, the `cudaStream_t` for all of the call's work; its device is current. The plugin
  /// queues its work and returns: it neither allocates nor waits.
  void* stream;

  /// Memory on the device, aligned to 256 bytes, that lasts until the call's work is done; NULL if
  /// there is none left. [the calling thread]
  void* (*scratch)(const alidade_host* host, int64_t bytes);

  /// Calls `body` on the host's threads for each range [k * grain, (k + 1) * grain) cut off at
  /// `count`, and returns when all are done. `body` must not throw. [the calling thread]
  void (*parallel_for)(const alidade_host* host, int64_t count, int64_t grain,
                       alidade_range_fn body, void* user);

  /// [any thread of the call]
  void (*log)(const alidade_host* host, alidade_log_level level, const char* message);

  /// Fails the call with a copy of `message`, whatever the call returns. The result is the status
  /// to return. [any thread of the call]
  alidade_status (*fail)(const alidade_host* host, const char* message);
};

#endif
