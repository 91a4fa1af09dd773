#pragma once

/* browserusectl server: the instance as a service, be its daemon systemd's or one that `open` has spawned. */

#include "client/verb.h"

extern const Param server_params[];

int server_run(Client *client, const Verb *verb, json_t *params, char **reply);
