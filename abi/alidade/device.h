/// Where memory lives and work runs.
#ifndef ALIDADE_DEVICE_H
#define ALIDADE_DEVICE_H

#include <stdint.h>

#include <alidade/error.h>

typedef uint32_t alidade_device_kind;
enum { ALIDADE_CPU = 0, ALIDADE_CUDA = 1 };

/// Counts the CUDA devices, which starts the driver. Where there are none, `*count` is 0 and the
/// call fails with ALIDADE_DEVICE_ERROR to say why. [any thread]
ALIDADE_API alidade_status alidade_count_cuda_devices(int32_t* count, alidade_error** error);

#endif
