#pragma once

/* The instance's units in the user's manager, the system's, or that of the other machine. */

#include "client/client.h"

/* browseruse@PORT.SUFFIX */
char *unit_name(const Client *client, const char *suffix);

bool unit_has_manager(const Client *client);

/* Gives the properties of the "service" or the "socket", as systemctl shows them. They are nullptr where there is no
 * manager or it does not know the unit. */
int unit_query(Client *client, const char *suffix, json_t **ret);

/* The variables that the manager gives its services, or nullptr. */
json_t *unit_environment(Client *client);

/* Has systemctl start, stop, reload, enable or disable the service. Returns 1, or 0 if there is none. */
int unit_control(Client *client, const char *verb);

/* Both take what unit_query() gave. */
bool unit_is_enabled(const json_t *unit);
/* Why it has failed: the daemon's last word, or else systemd's. */
const char *unit_failure(const json_t *unit);
