#pragma once

/* Where a running instance keeps its socket and locks. The daemon and its client must agree on this. */

#include "base/error.h"

/* Makes the instance's private directory if need be, and refuses one that another user could have prepared. */
int runtime_directory(unsigned port, bool system, char **ret, Error *error);

/* The path of the peer-to-peer socket, whether or not it exists. */
char *runtime_socket_path(unsigned port, bool system);

/* Takes an exclusive lock on a file in that directory, and returns the descriptor that holds it. Without waiting,
 * a lock that somebody else holds is BROWSER_BUSY. */
int runtime_lock(const char *directory, const char *name, bool wait, Error *error);
