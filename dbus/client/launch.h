#pragma once

#include "client/client.h"

/* In the runtime directory: the output of a daemon that was spawned. */
#define LAUNCH_LOG "daemon.log"

/* Connects, first starting the instance if need be: through systemd where the unit is installed, else by spawning
 * the daemon that lies beside this program. */
int launch_and_connect(Client *client);
