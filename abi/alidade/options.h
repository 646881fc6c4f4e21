/// Named, typed options. A set of options is a plain list; the call that takes it checks the names,
/// types and ranges against its own, and refuses what it does not know. NULL means the defaults.
#ifndef ALIDADE_OPTIONS_H
#define ALIDADE_OPTIONS_H

#include <stdint.h>

#include <alidade/error.h>

typedef struct alidade_options alidade_options;
struct alidade_context;

typedef uint32_t alidade_option_type;
enum {
  ALIDADE_OPTION_INTEGER = 0,
  ALIDADE_OPTION_REAL = 1,
  ALIDADE_OPTION_TEXT = 2,
  ALIDADE_OPTION_REALS = 3  ///< One number, or a text of any that commas or spaces part.
};

/// The strings live as long as the option's owner; those of the library's own are static.
typedef struct alidade_option_info {
  uint32_t struct_size;
  alidade_option_type type;
  const char* name;
  const char* help;
  const char* default_value;  ///< As alidade_options_set_text() reads it.
  const char* choices;        ///< The allowed texts joined by '|', or "" if any is allowed.
  double minimum;             ///< Of a number, inclusive.
  double maximum;
} alidade_option_info;

/// Makes an empty set, which the caller releases. [any thread]
ALIDADE_API alidade_status alidade_options_create(alidade_options** options, alidade_error** error);

/// [one thread per set]
ALIDADE_API void alidade_options_release(alidade_options* options);

/// Each setter copies its arguments and replaces an earlier value of that name. An integer serves
/// for a real option, and a text for any option if it reads as one in the C locale.
/// [one thread per set]
ALIDADE_API alidade_status alidade_options_set_integer(alidade_options* options, const char* name,
                                                       int64_t value, alidade_error** error);
ALIDADE_API alidade_status alidade_options_set_real(alidade_options* options, const char* name,
                                                    double value, alidade_error** error);
ALIDADE_API alidade_status alidade_options_set_text(alidade_options* options, const char* name,
                                                    const char* value, alidade_error** error);

/// Describes option number `index` of `owner`, or fails with ALIDADE_NOT_FOUND past its last.
/// The library's owners are "context", "problem", "solve", "model", "batch", "collection", "match",
/// "registration", "cloud_read" and "cloud_write", for which `context` may be NULL. Each filter is
/// an owner too. [one thread per context]
ALIDADE_API alidade_status alidade_describe_option(const struct alidade_context* context,
                                                   const char* owner, int32_t index,
                                                   alidade_option_info* info,
                                                   alidade_error** error);

/// Checks a set against `owner`'s options, as the call that takes it would.
/// [one thread per context and set]
ALIDADE_API alidade_status alidade_options_check(const alidade_options* options,
                                                 const struct alidade_context* context,
                                                 const char* owner, alidade_error** error);

#endif
