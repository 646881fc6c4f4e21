/// What a loss takes. Plugins declare it and callers can read it.
#ifndef ALIDADE_LOSS_SHAPE_H
#define ALIDADE_LOSS_SHAPE_H

#include <stdint.h>

enum { ALIDADE_MAX_LOSS_PARAMETERS = 4 };

typedef struct alidade_loss_shape {
  uint32_t struct_size;
  int32_t parameter_count;
  /// Each parameter must be above its entry here; NULL allows any that is finite.
  const double* limits;
} alidade_loss_shape;

#endif
