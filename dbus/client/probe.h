#pragma once

/* Looks at instances without starting them, and without hanging on one that hangs. */

#include "client/client.h"

/* Describes the running instances as {port, pid, state, browser, browserRunning, profileDir, tasks, problem,
 * httpProblem}. The state is "running", or "unresponsive", of which no more than the process is known. */
int probe_all(Client *client, json_t **ret);
/* The same for the client's own instance, whose state may also be "stopped". */
int probe_one(Client *client, json_t **ret);

/* The id of its daemon, 0 if none runs, or -1 if it cannot be told. */
pid_t probe_pid(Client *client);
