#pragma once

/* The connections on which an instance is served: one to the session or system bus, and one for each peer of the
 * private socket. A bus that restarts is joined again. */

#include "task/instance.h"

typedef struct BusServer BusServer;

/* Needs the instance's lock, since it replaces the socket. A user instance does without a bus where there is none. */
int bus_server_new(Instance *instance, unsigned port, bool system, BusServer **ret, Error *error);

/* Takes no more calls, and cancels those under way. */
void bus_server_stop(BusServer *server);

/* Gives the last replies a moment to get out. */
void bus_server_free(BusServer *server);
DEFINE_CLEANUP(BusServer *, bus_server_free)
