#pragma once

/* A service can be older than the desktop session, or outlive it. The session tells the user's service manager of its
 * display, so a daemon that this manager runs asks there. */

#include "base/request.h"
#include "base/strv.h"

/* Call once, at the start. A display that the unit itself names is never replaced. */
void display_init(bool system);

bool display_is_under_manager();

/* Asks the manager again. If that does not answer, its previous answer stands. */
int display_refresh(Request *request);
/* Adds NAME=value for each variable that names the display and, as of the last refresh, differs from our own. */
void display_add_changes(Strv *environment);
