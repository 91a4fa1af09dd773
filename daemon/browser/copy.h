#pragma once

/* Copies a tree of files, on a worker's thread. It only reads the source, and follows no link in it. */

#include "base/worker.h"

typedef struct Copy {
        const atomic_bool *stop;
        _Atomic uint64_t n_bytes, n_files;
        uint64_t n_links; /* that were left out */
} Copy;

/* Copies the entry `name` of one directory to `new_name` in another. Of a directory's own entries, those in
 * `except` are left out. */
int copy_entry(Copy *copy, int from, const char *name, int to, const char *new_name, const char *const *except,
               Error *error);
