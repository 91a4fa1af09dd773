#pragma once

#include "client/client.h"

/* Has the user's browser open a link to the viewer, if there is a display. The link is printed too, so a failure is
 * only mentioned. */
void view_open(Client *client, const char *link);
