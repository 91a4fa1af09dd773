#pragma once

#include "config/config.h"

/* The program that `path` names, or else the first on PATH or in the vendor's usual places. Fails with
 * BROWSER_NOT_FOUND. */
int browser_discover(const Config *config, const BrowserType *type, char **ret, Error *error);
bool browser_is_installed(const Config *config, const BrowserType *type);

/* What `auto` means where no profile decides: Chrome if it is installed or configured, else Chromium. */
const BrowserType *browser_preferred(const Config *config);

/* A snap is confined: of the home, it can use only what is not hidden. */
bool program_is_snap(const char *path);
bool snap_can_reach(const char *directory);

/* Where the browser in use is a snap, moves the default directories to where it can reach them. */
void config_adapt_to_snap(Config *config);
