/// What a factor type takes and gives. Plugins declare it and callers can read it.
#ifndef ALIDADE_FACTOR_SHAPE_H
#define ALIDADE_FACTOR_SHAPE_H

#include <stdint.h>

#include <alidade/array.h>

enum {
  ALIDADE_MAX_SLOTS = 16,           ///< Variables of one factor.
  ALIDADE_MAX_VARIABLE_SIZE = 128,  ///< Coordinates of one variable.
  ALIDADE_MAX_RESIDUAL_SIZE = 1024  ///< Residuals of one factor.
};

/// The variable type whose values are plain vectors of any size, moved by addition.
#define ALIDADE_VECTOR "vector"

/// One of a factor's variables.
typedef struct alidade_slot {
  uint32_t struct_size;
  int32_t size;  ///< The doubles that hold a value.
  const char* variable_type;
} alidade_slot;

/// One of a factor's constants: `count` packed elements, `offset` bytes into the factor's record.
typedef struct alidade_field {
  uint32_t struct_size;
  alidade_element_type type;
  const char* name;
  int32_t offset;
  int32_t count;
} alidade_field;

typedef struct alidade_factor_shape {
  uint32_t struct_size;
  int32_t residual_size;
  int32_t slot_count;
  int32_t field_count;
  const alidade_slot* slots;
  const alidade_field* fields;
  int32_t record_size;  ///< The bytes of one factor's constants, padding included.
  /// What a record holds outside its fields; NULL for zeros.
  const void* default_record;
} alidade_factor_shape;

#endif
