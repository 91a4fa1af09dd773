#pragma once

/* -o FILE, for the commands that make a file. */

#include "client/client.h"

/* As client_call(), with the file at the given path in the end. A failed call leaves that path alone. */
int output_call(Client *client, const char *method, json_t *params, const char *path, char **reply);

/* The daemon may be another user, so it is handed a file in memory to write to. Returns the descriptor, which stays
 * the client's. */
int output_offer(Client *client, json_t *params);
