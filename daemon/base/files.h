#pragma once

#include <dirent.h>

#include "base/error.h"
#include "base/json.h"

DEFINE_CLEANUP(DIR *, closedir)

/* Fails with "Cannot VERB PATH" and the reason in errno. A full disk is LIMIT_EXCEEDED. */
int file_fail(Error *error, const char *verb, const char *path);

#define DISK_RESERVE_MIB 32
bool disk_is_nearly_full(const char *path);
/* For what pages and clients bring, which must leave the profile a wide margin: this much, or a tenth of a small disk.
 */
#define DISK_MARGIN_MIB 512
bool disk_can_spare(const char *path, uint64_t bytes);

/* Returns false with errno set. */
bool write_all(int fd, const void *bytes, size_t n);

/* Makes a directory and its missing parents, with mode 0700. */
int directory_make(const char *path, Error *error);

/* Removes a directory with all that is in it, following no link. Returns a negative errno. */
int directory_remove(const char *path);

/* Whether a path is the directory or lies below it. Both are absolute and resolved. */
bool path_is_within(const char *path, const char *directory);

/* Replaces a file whole or not at all, also if the power fails. Its mode is 0600. */
int file_save(const char *path, const void *bytes, size_t n, Error *error);
int json_save(const char *path, const json_t *value, Error *error);
/* Does not wait for the disk, so a power failure can leave the file empty. */
int file_save_unsynced(const char *path, const void *bytes, size_t n, Error *error);
