#pragma once

/* Making and deleting named profiles. Either happens whole or not at all: the work is done in a hidden directory,
 * with one rename before or after it. */

#include "base/request.h"
#include "config/config.h"

/* The source may be nullptr where the user has only one browser of their own, and so may the person within it.
 * Describes the clone in request->data. */
int profile_clone(Request *request, const Config *config, const char *name, const char *source, const char *person);

int profile_delete(Request *request, const Config *config, const char *name);
