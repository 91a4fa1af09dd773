#pragma once

/* The files of `storage import FILE` and `storage export FILE`. They are the caller's, so the daemon sees no path. */

#include "client/client.h"

/* Reads a file, or with "-" stdin, into the parameter state. */
int state_load(Client *client, const char *path, json_t *params);

/* Saves the state in a successful reply, and makes the reply say so. With no path or "-", it becomes the
 * bare result. */
int state_save(Client *client, const char *path, char **reply);
