/// Writes matches as CSV with the header `query,train,distance`, one result after another, so that
/// a file may hold more of them than memory does. A whole distance is written as an integer, and
/// any other with the fewest digits that read back to the same float.
#ifndef ALIDADE_MATCH_WRITER_H
#define ALIDADE_MATCH_WRITER_H

#include <stdint.h>

#include <alidade/match.h>

typedef struct alidade_match_writer alidade_match_writer;

/// Makes a writer to `path`, or to standard output if that is NULL. The caller releases it.
/// Unless `names` is NULL, it has a name for each of `set_count` sets, and the rows lead with the
/// columns `query_set,train_set`. A name that a spreadsheet would take for a formula, or that
/// begins with an apostrophe, gets an apostrophe in front. `threads` is the most to use; 0 is one
/// for each core. [any thread]
ALIDADE_API alidade_status alidade_match_writer_create(const char* path, const char* const* names,
                                                       int32_t set_count, int32_t threads,
                                                       alidade_match_writer** writer,
                                                       alidade_error** error);

/// Without a finish, this leaves the file as it was before. [one thread per writer]
ALIDADE_API void alidade_match_writer_release(alidade_match_writer* writer);

/// Adds a row for each match. They must be on the host. After a failure, the writer can only be
/// released. [one thread per writer]
ALIDADE_API alidade_status alidade_match_writer_add(alidade_match_writer* writer,
                                                    const alidade_matches_info* matches,
                                                    alidade_error** error);

/// Makes the file appear, whole. After that the writer can only be released.
/// [one thread per writer]
ALIDADE_API alidade_status alidade_match_writer_finish(alidade_match_writer* writer,
                                                       alidade_error** error);

#endif
