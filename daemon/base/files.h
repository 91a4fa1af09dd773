#pragma once

#include "base/error.h"

/* Makes a directory and its missing parents, with mode 0700. */
int directory_make(const char *path, Error *error);

/* Removes a directory with all that is in it, following no link. Returns a negative errno. */
int directory_remove(const char *path);

/* Whether a path is the directory or lies below it. Both are absolute and resolved. */
bool path_is_within(const char *path, const char *directory);
