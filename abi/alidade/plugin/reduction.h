/// A reduction: a number from the elements of one array or two. The host checks the arrays, brings
/// them to the device and divides the work.
#ifndef ALIDADE_PLUGIN_REDUCTION_H
#define ALIDADE_PLUGIN_REDUCTION_H

#include <stdint.h>

#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>
#include <alidade/reduce.h>

/// Where an array's elements are, counted by rows. Axes that follow on from each other are merged,
/// and the innermost comes first. Those from `rank` on have the extent 1. This struct never grows.
typedef struct alidade_layout {
  const void* data;
  int64_t rank;  ///< At least 1.
  int64_t extents[ALIDADE_MAX_RANK];
  int64_t strides[ALIDADE_MAX_RANK];  ///< In bytes.
} alidade_layout;

/// Result r of a task is of the elements from r * length to below (r + 1) * length.
///
/// A job is a run of one thread on the CPU, and of one block on CUDA. A task has
/// results * pieces / bunch jobs, rounded up, where `pieces` or `bunch` is 1. Both depend only on
/// the length, the type and the kind of device. This struct never grows.
typedef struct alidade_reduce_task {
  alidade_layout a;
  alidade_layout b;     ///< For a reduction of one array, a again.
  alidade_layout mask;  ///< A byte for each element. Its data are NULL if there is none.
  int64_t length;
  int64_t results;  ///< At least 1.
  int32_t pieces;   ///< The jobs that share a result.
  int32_t bunch;    ///< The results that share a job.
  int64_t first_job;
  int64_t first_result;
  int64_t first_piece;  ///< Counts the jobs of the earlier tasks that have several pieces.
} alidade_reduce_task;

/// All arrays are on the host's device.
typedef struct alidade_reduce_call {
  uint32_t struct_size;
  int32_t count;                          ///< Of tasks: at least 1.
  const alidade_reduce_task* tasks;       ///< In order of job. NULL if there is only one.
  const alidade_reduce_task* first_task;  ///< A copy on the host, which spares one task an upload.
  int64_t job_count;                      ///< Below 2^31.
  int64_t piece_count;
  int64_t result_count;
  /// On CUDA, a zero for each piece, which the call may count in and must leave as zero.
  uint32_t* tickets;
  /// The host may be watching. Each member is stored whole and once, after the result's elements
  /// have been read.
  alidade_reduced* results;
  alidade_element_type type;
  uint32_t reserved;
} alidade_reduce_call;

typedef struct alidade_reduction {
  alidade_component component;  ///< Of the kind ALIDADE_REDUCTION.
  uint32_t devices;             ///< Bit `1 << kind` for each device kind that it runs on.
  int32_t array_count;          ///< 1 or 2.
  uint64_t element_types;       ///< Bit `1 << type` for each type that it takes.
  /// Must not throw. [any thread: separate contexts may call at once]
  alidade_status (*reduce)(const alidade_host* host, const alidade_reduce_call* call);
} alidade_reduction;

#endif
