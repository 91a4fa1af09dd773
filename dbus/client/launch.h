#pragma once

#include "client/client.h"

/* Connects, first starting the instance if need be: through systemd where the unit is installed, else by spawning
 * the daemon that lies beside this program. */
int launch_and_connect(Client *client);

/* Starts a program that outlives this one, and whose output is discarded. */
int launch_detached(Client *client, const char *const *argv);
