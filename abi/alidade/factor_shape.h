/// What a factor type takes and gives. Plugins declare it and callers can read it.
#ifndef ALIDADE_FACTOR_SHAPE_H
#define ALIDADE_FACTOR_SHAPE_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/variable_shape.h>

enum {
  ALIDADE_MAX_SLOTS = 16,            ///< Variables of one factor.
  ALIDADE_MAX_RESIDUAL_SIZE = 1024,  ///< Residuals of one factor.
  /// A size that each set of factors settles at run time. A call's shape has the settled ones.
  ALIDADE_DYNAMIC = -1
};

/// One of a factor's variables.
typedef struct alidade_slot {
  uint32_t struct_size;
  int32_t size;  ///< The doubles that hold a value. May be dynamic for a vector.
  /// A slot of vectors also takes any other type of its size.
  const char* variable_type;
  /// If 0, the Jacobian is by the value's own coordinates, as a vector's always is, and the host
  /// brings it to the tangent. Otherwise it is by the step, and this is the type's tangent size.
  int64_t tangent_size;
} alidade_slot;

/// One of a factor's constants: `count` packed elements, `offset` bytes into its record. If `count`
/// is dynamic, the host puts the field after the rest of the record.
typedef struct alidade_field {
  uint32_t struct_size;
  alidade_element_type type;
  const char* name;
  int32_t offset;
  int32_t count;
} alidade_field;

/// A struct of constants.
typedef struct alidade_record {
  uint32_t struct_size;
  int32_t size;  ///< In bytes, padding included.
  const alidade_field* fields;
  int64_t field_count;
  const void* defaults;  ///< What it holds outside its fields; NULL for zeros.
} alidade_record;

typedef struct alidade_factor_shape {
  uint32_t struct_size;
  int32_t residual_size;  ///< May be dynamic.
  const alidade_slot* slots;
  int64_t slot_count;  ///< If dynamic, `slots` has one entry, which stands for each.
  /// Each factor's own constants, and those that a set shares. NULL for none, in a plugin's table.
  const alidade_record* constants;
  const alidade_record* shared;
  /// The word that begins its lines in a g2o file; NULL for none. After it come an id for each
  /// slot, the fields of `constants` in order, and the information matrix's upper triangle by rows.
  /// Shared fields have the values in their record's `defaults`.
  const char* g2o_tag;
} alidade_factor_shape;

#endif
