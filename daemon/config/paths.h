#pragma once

/* Where the user's files are. */

#include "base/text.h"

const char *home_directory();

/* A path below the XDG base directory that the variable names, or below its usual place in the home. */
char *xdg_path(const char *variable, const char *usual, const char *below);
#define xdg_config_path(below) xdg_path("XDG_CONFIG_HOME", ".config", below)

/* Expands a leading "~/", and drops trailing slashes. */
char *path_expand(const char *path);

/* Resolves the links in as much of an absolute path as exists. */
char *path_resolve(const char *path);

/* Whether the directory has an entry of that name, be it a dangling link. */
bool directory_has(const char *directory, const char *name);
bool is_directory(const char *path);
