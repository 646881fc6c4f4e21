/// What a variable type's values and steps are. Plugins declare it and callers can read it.
#ifndef ALIDADE_VARIABLE_SHAPE_H
#define ALIDADE_VARIABLE_SHAPE_H

#include <stdint.h>

enum { ALIDADE_MAX_VARIABLE_SIZE = 128 };

/// The variable type whose values are plain vectors of any size, moved by addition.
#define ALIDADE_VECTOR "vector"

typedef struct alidade_variable_shape {
  uint32_t struct_size;
  int32_t size;          ///< The doubles of a value.
  int32_t tangent_size;  ///< The doubles of a step; at most `size`.
  /// So many leading coordinates are *additive*: a step adds its own coordinate to each, as to a
  /// pose's position.
  int32_t additive_size;
  const double* identity;  ///< A value to start from where none is known; NULL if there is none.
  /// The word that begins its lines in a g2o file, before an id and the value; NULL for none.
  const char* g2o_tag;
} alidade_variable_shape;

#endif
