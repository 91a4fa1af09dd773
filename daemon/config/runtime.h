#pragma once

/* Where a running instance keeps its socket and locks. The daemon and its client must agree on this. */

#include <sys/un.h>

#include "base/error.h"

/* Makes the instance's private directory if need be, and refuses one that another user could have prepared. */
int runtime_directory(unsigned port, bool system, char **ret, Error *error);

/* The address of the peer-to-peer socket, whether or not it exists. */
int runtime_socket_address(unsigned port, bool system, struct sockaddr_un *ret, Error *error);

/* Whether this user is at the other end of a connected socket. */
bool runtime_peer_is_self(int fd);

/* Takes an exclusive lock on a file in that directory, and returns the descriptor that holds it. Without waiting,
 * a lock that somebody else holds is BROWSER_BUSY. */
int runtime_lock(const char *directory, const char *name, bool wait, Error *error);
