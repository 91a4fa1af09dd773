#pragma once

/* The file by which a bus starts an instance at the first call to its name. */

#include "client/client.h"

int activation_add(Client *client);
int activation_remove(Client *client);

/* Whether the bus knows of such a file, be it the package's. */
bool activation_is_known(Client *client);
