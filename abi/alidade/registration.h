/// Finding the rigid motion that lays a source cloud on a target, by iterative closest points.
/// Clouds are on the host or the context's device, and only their x, y and z are read.
#ifndef ALIDADE_REGISTRATION_H
#define ALIDADE_REGISTRATION_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/context.h>

/// Options, and a target that serves any number of sources. It counts as part of its context.
typedef struct alidade_registration alidade_registration;

typedef uint32_t alidade_ending;
enum {
  ALIDADE_ALIGNED = 0,
  ALIDADE_STILL_MOVING = 1,  ///< After max_iterations.
  ALIDADE_NO_OVERLAP = 2,    ///< Too little of the source lies on the target.
  ALIDADE_DEGENERATE = 3     ///< What does leaves a motion free, as one plane or a corridor does.
};

/// All of it describes `transform`, whatever the ending. Points are counted after thinning.
typedef struct alidade_alignment {
  uint32_t struct_size;
  alidade_ending ending;
  const char* ending_name;  ///< Static, such as "aligned" or "no_overlap".
  const char* reason;       ///< Static: a sentence on the ending, with the cure.
  double transform[16];     ///< target_from_source, by rows.
  double pose[7];           ///< The same as a value of the variable type "se3".
  /// The inverse covariance of that pose, as a factor "se3.between" from the target to the source
  /// takes it. It assumes that the pairs' errors are independent.
  double information[36];
  int64_t points;   ///< Of the source.
  int64_t inliers;  ///< Those with a point of the target within `max_distance`.
  double rmse;      ///< Of the inliers' distances to those; 0 if there are none.
  double overlap;   ///< The points that lie flat on the target, over those of the smaller cloud.
  /// How firmly those hold the freest motion: from 0, not at all, to 1/3.
  double constraint;
  double leaf, max_distance;  ///< As given or chosen.
  int64_t iterations;
} alidade_alignment;

/// `options` are those of the owner "registration", and may be NULL. The caller releases the
/// result. [one thread per context]
ALIDADE_API alidade_status alidade_registration_create(alidade_context* context,
                                                       const alidade_options* options,
                                                       alidade_registration** registration,
                                                       alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_registration_release(alidade_registration* registration);

/// Replaces the target by a copy of `cloud`. On failure it is unchanged. [one thread per context]
ALIDADE_API alidade_status alidade_registration_set_target(alidade_registration* registration,
                                                           const alidade_cloud_view* cloud,
                                                           alidade_error** error);

/// `guess` is 16 numbers like `transform`, or NULL for no motion. An ending other than
/// ALIDADE_ALIGNED is no failure of the call, so look at it. [one thread per context]
ALIDADE_API alidade_status alidade_register(alidade_registration* registration,
                                            const alidade_cloud_view* source, const double* guess,
                                            alidade_alignment* alignment, alidade_error** error);

/// Copies the last alignment's inliers to a matrix of reals with a row for each: x, y and z in the
/// source's frame, and those of its partner in the target's. [one thread per context]
ALIDADE_API alidade_status alidade_registration_read_inliers(alidade_registration* registration,
                                                             const alidade_array* pairs,
                                                             alidade_error** error);

#endif
