#pragma once

#include "base/error.h"

typedef struct IniEntry {
        const char *section, *name;
        const char *value;  /* without its comment */
        const char *origin; /* FILE:LINE */
} IniEntry;

typedef int (*IniHandler)(void *userdata, const IniEntry *entry, Error *error);

/* Returns 1, or 0 if there is no such file. Errors, also the handler's, open with the file and the line. */
int ini_read(const char *path, IniHandler handler, void *userdata, Error *error);
