/// The sets of descriptors in a folder of `.npy` files, and which pairs of them to match.
#ifndef ALIDADE_PAIR_LIST_H
#define ALIDADE_PAIR_LIST_H

#include <stdint.h>

#include <alidade/error.h>

typedef struct alidade_pair_list alidade_pair_list;

/// The pointers live as long as the list.
typedef struct alidade_pair_list_info {
  uint32_t struct_size;
  int32_t set_count;
  const char* const* names;  ///< As the text first spells them, or else the files' without ".npy".
  const char* const* files;  ///< From the folder, unless the text gave an absolute path.
  int64_t pair_count;
  const int32_t* pairs;  ///< The query set and the train set of each line.
} alidade_pair_list_info;

/// Reads the text `path`, which has two names a line, and finds their files in `folder`. The sets
/// are numbered as they are first named. With NULL for `path` there are no pairs, and the sets are
/// the folder's own `.npy` files in natural order: "2" comes before "10". No `.npy` file is opened.
/// The caller releases the list. [any thread]
ALIDADE_API alidade_status alidade_pair_list_read(const char* folder, const char* path,
                                                  alidade_pair_list** list, alidade_error** error);

/// [one thread per list]
ALIDADE_API void alidade_pair_list_release(alidade_pair_list* list);

/// [any thread]
ALIDADE_API alidade_status alidade_pair_list_describe(const alidade_pair_list* list,
                                                      alidade_pair_list_info* info,
                                                      alidade_error** error);

#endif
