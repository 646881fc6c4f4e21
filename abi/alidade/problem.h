/// Problem files, held in host memory and tied to no context.
#ifndef ALIDADE_PROBLEM_H
#define ALIDADE_PROBLEM_H

#include <stdint.h>

#include <alidade/graph.h>

typedef struct alidade_problem alidade_problem;

typedef struct alidade_problem_info {
  uint32_t struct_size;
  const char* format;  ///< Static: "bal".
  int64_t variable_count;
  int64_t factor_count;
} alidade_problem_info;

/// Reads a problem, which the caller releases. A fault in the file is ALIDADE_BAD_FILE, with the
/// file, the line and the cause. [any thread]
ALIDADE_API alidade_status alidade_problem_read(const char* path, alidade_problem** problem,
                                                alidade_error** error);

/// [one thread per problem]
ALIDADE_API void alidade_problem_release(alidade_problem* problem);

/// [one thread per problem]
ALIDADE_API alidade_status alidade_problem_describe(const alidade_problem* problem,
                                                    alidade_problem_info* info,
                                                    alidade_error** error);

/// Makes the problem's graph, which the caller releases and may add to. In a BAL problem's,
/// variable set 0 is the cameras and set 1 the points. [one thread per problem and context]
ALIDADE_API alidade_status alidade_problem_make_graph(const alidade_problem* problem,
                                                      alidade_context* context,
                                                      alidade_graph** graph, alidade_error** error);

/// Takes the state of a graph that was made from this problem. On failure the problem is unchanged.
/// [one thread per problem and context]
ALIDADE_API alidade_status alidade_problem_update(alidade_problem* problem, alidade_graph* graph,
                                                  alidade_error** error);

/// Writes the problem in the format that it was read in; every number reads back to the same bits.
/// The file appears whole or not at all. [one thread per problem]
ALIDADE_API alidade_status alidade_problem_write(const alidade_problem* problem, const char* path,
                                                 alidade_error** error);

#endif
