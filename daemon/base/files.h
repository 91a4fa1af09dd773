#pragma once

#include "base/error.h"
#include "base/json.h"

/* Makes a directory and its missing parents, with mode 0700. */
int directory_make(const char *path, Error *error);

/* Removes a directory with all that is in it, following no link. Returns a negative errno. */
int directory_remove(const char *path);

/* Whether a path is the directory or lies below it. Both are absolute and resolved. */
bool path_is_within(const char *path, const char *directory);

/* Replaces a file whole or not at all, also if the power fails. Its mode is 0600. */
int json_save(const char *path, const json_t *value, Error *error);
