/// Alidade's C API. These rules hold for every header.
///
/// - A call that can fail returns a status and takes `alidade_error** error` last (error.h).
/// - A struct starts with `struct_size`, which whoever makes the struct sets to its `sizeof`.
///   Structs only grow at the end, and never end in padding. In an array of structs,
///   `struct_size` is also the stride.
/// - Strings are UTF-8 and end with a zero. Arguments are borrowed for the call unless it says so.
/// - A `_release` call accepts NULL, and handles may be released in any order.
/// - [any thread] calls may run at any time. [one thread per X] calls must not overlap with other
///   calls on the same X. A graph counts as part of its context.
#ifndef ALIDADE_ALIDADE_H
#define ALIDADE_ALIDADE_H

#include <alidade/array.h>
#include <alidade/batch.h>
#include <alidade/blocks.h>
#include <alidade/cloud.h>
#include <alidade/cloud_file.h>
#include <alidade/collection.h>
#include <alidade/context.h>
#include <alidade/derivatives.h>
#include <alidade/device.h>
#include <alidade/dlpack.h>
#include <alidade/error.h>
#include <alidade/factors.h>
#include <alidade/filter.h>
#include <alidade/graph.h>
#include <alidade/log.h>
#include <alidade/match.h>
#include <alidade/match_writer.h>
#include <alidade/model.h>
#include <alidade/neighbours.h>
#include <alidade/npy.h>
#include <alidade/options.h>
#include <alidade/pair_list.h>
#include <alidade/plugins.h>
#include <alidade/problem.h>
#include <alidade/reduce.h>
#include <alidade/registration.h>
#include <alidade/solve.h>
#include <alidade/variables.h>
#include <alidade/version.h>

#endif
