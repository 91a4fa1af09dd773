#pragma once

/* Moves a tab to another page and waits as the request's waitUntil says. The reply gets the HTTP status. */

#include "page/tab.h"

int navigate_to(Request *request, Tab *tab, const char *url);
int navigate_reload(Request *request, Tab *tab);
int navigate_history(Request *request, Tab *tab, int delta);

/* Waits for a navigation that is under way, whoever started it, and for the new page to load. Settling goes on until
 * *bound, which is moved to suit the new page. Fails with NETWORK_ERROR if an error page arrives. */
int navigate_await_arrival(Request *request, Tab *tab, usec_t *bound);
/* Waits for a document that has come so far, and returns 1; or 0 if it has not by that time. The time does not bound
 * the wait for a server. It leaves an action on the tab undisturbed. */
int navigate_await_phase(Request *request, const Tab *tab, LoadPhase phase, usec_t until);
