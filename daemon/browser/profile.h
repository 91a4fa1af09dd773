#pragma once

/* Where profiles are. All paths that come out of here have their links resolved. */

#include "config/config.h"

/* The instance's own profile for a browser. It need not exist. */
char *profile_default_path(const Config *config, const BrowserType *type);

/* Checks the name. The directory need not exist. */
int profile_named_path(const Config *config, const char *name, char **ret, Error *error);
/* The same, failing with PROFILE_NOT_FOUND unless it does. */
int profile_find_named(const Config *config, const char *name, char **ret, Error *error);

/* Checks a directory that a caller gave in the named parameter: it is a browser's data directory, or empty. */
int profile_find_given(const Config *config, const char *parameter, const char *path, char **ret, Error *error);

/* A Chromium data directory holds one directory for each person. Checks the wanted one; without a wish, gives the
 * one that was last used. */
int profile_choose_person(const char *directory, const char *wanted, char **ret, Error *error);
/* Its "Local State", or nullptr. */
json_t *profile_read_state(const char *directory);

/* Whether it holds anything but our own files. */
bool profile_has_content(const char *directory);

/* The sorted names of the directories in a directory, hidden ones left out. */
Strv list_subdirectories(const char *directory);

/* An array with each managed and named profile, and each one of the user's own browsers. */
json_t *profiles_describe(const Config *config);
