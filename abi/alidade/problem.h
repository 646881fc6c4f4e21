/// Problem files: BAL, Bundler, g2o and COLMAP folders. A problem is held in host memory and tied
/// to no context. docs/files.md has each format's rules.
#ifndef ALIDADE_PROBLEM_H
#define ALIDADE_PROBLEM_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/graph.h>
#include <alidade/options.h>

typedef struct alidade_problem alidade_problem;

/// The pointers in these three structs live as long as the problem.
typedef struct alidade_problem_info {
  uint32_t struct_size;
  const char* format;  ///< "bal", "bundler", "colmap" or "g2o".
  const char* notes;   ///< What else a user should know, a sentence on each line; or "".
  int32_t variable_set_count;
  int32_t factor_set_count;
  int64_t anchor_count;      ///< Poses that the reader fixed, one for each unconnected part.
  int64_t guessed_count;     ///< Variables with no value in the file, which were given a start.
  int64_t unused_count;      ///< Observations that are switched off, as their camera cannot see.
  int64_t indefinite_count;  ///< Information matrices that were projected; 0 until a graph is made.
  int64_t variable_count;
  int64_t factor_count;
} alidade_problem_info;

typedef struct alidade_problem_variables {
  uint32_t struct_size;
  int32_t count;
  const char* name;     ///< "camera", "image", "point", or a g2o tag.
  const char* type;     ///< The variable type.
  const uint64_t* ids;  ///< Each variable's id in the file, or its place there if it has none.
} alidade_problem_variables;

typedef struct alidade_problem_factors {
  uint32_t struct_size;
  int32_t count;
  const char* name;                  ///< "observation", or a g2o tag.
  const char* type;                  ///< The factor type.
  const alidade_variable_set* sets;  ///< For each column of `variables`, the set it counts in.
  const alidade_array* variables;    ///< Of int32: a row for each factor, in the file's order.
  const int64_t* lines;              ///< Each factor's line in a g2o file; else NULL.
} alidade_problem_factors;

/// Reads a problem, which the caller releases. The format is told from the path and the content.
/// `options` are those of the owner "problem". `context` supplies the plugins that declare g2o's
/// tags and is not kept; NULL stands for the plugins on the default search path. A fault in a file
/// is ALIDADE_BAD_FILE, with the file, the place and the cause. [one thread per context]
ALIDADE_API alidade_status alidade_problem_read(const char* path, alidade_context* context,
                                                const alidade_options* options,
                                                alidade_problem** problem, alidade_error** error);

/// [one thread per problem]
ALIDADE_API void alidade_problem_release(alidade_problem* problem);

/// [one thread per problem]
ALIDADE_API alidade_status alidade_problem_describe(const alidade_problem* problem,
                                                    alidade_problem_info* info,
                                                    alidade_error** error);

/// Tell what a set of the problem's graph stands for. Each fails with ALIDADE_NOT_FOUND past the
/// last set. [one thread per problem]
ALIDADE_API alidade_status alidade_problem_describe_variables(const alidade_problem* problem,
                                                              alidade_variable_set set,
                                                              alidade_problem_variables* info,
                                                              alidade_error** error);
ALIDADE_API alidade_status alidade_problem_describe_factors(const alidade_problem* problem,
                                                            alidade_factor_set set,
                                                            alidade_problem_factors* info,
                                                            alidade_error** error);

/// Makes a graph at the problem's state, which the caller releases and may add to.
/// [one thread per problem and context]
ALIDADE_API alidade_status alidade_problem_make_graph(alidade_problem* problem,
                                                      alidade_context* context,
                                                      alidade_graph** graph, alidade_error** error);

/// Takes the state of the graph that was last made from this problem. On failure the problem is
/// unchanged. [one thread per problem and context]
ALIDADE_API alidade_status alidade_problem_update(alidade_problem* problem, alidade_graph* graph,
                                                  alidade_error** error);

/// Writes the problem in the format that it was read in. What has not moved stays as it was read,
/// and every other number reads back to the same bits. The file or folder appears whole or not at
/// all, and may be the one that was read. [one thread per problem]
ALIDADE_API alidade_status alidade_problem_write(const alidade_problem* problem, const char* path,
                                                 alidade_error** error);

/// Fails where writing `problem` to `path` is bound to, so that no solve is lost to a mistyped
/// name. With NULL for `problem` it checks for one file, such as a plot. [one thread per problem]
ALIDADE_API alidade_status alidade_problem_check_output(const alidade_problem* problem,
                                                        const char* path, alidade_error** error);

/// Draws an SVG file: the problem as it was read and at the state of its graph, the curve of
/// `costs`, and a histogram of the problem's residuals in the graph. `costs` are in host memory,
/// one for the start and one for each step taken; there may be none. The file's size has a bound,
/// whatever the problem's. [one thread per problem and context]
ALIDADE_API alidade_status alidade_problem_plot(const alidade_problem* problem,
                                                alidade_graph* graph, const double* costs,
                                                int64_t cost_count, const char* path,
                                                alidade_error** error);

#endif
