#pragma once

/* browserused --sweep: the last step of the unit. systemd would kill the browser in the moment that the daemon dies,
 * with its latest logins unsaved, so the unit leaves the rest of its processes to this. */

#include "base/error.h"

/* Kills all other processes of the instance's unit. After a failure, they first get the time that a warden needs. */
int sweep_unit(unsigned port, Error *error);
