#pragma once

/* What the tabs of a task are made to believe, and what it has permitted to sites. */

#include "page/tab.h"

/* Gives a tab the settings of its set. */
Future *emulation_send(Tab *tab);
/* Replaces the settings (see EngineOps.emulate) in all tabs, or in none. */
int emulation_change(Request *request, TabSet *set, json_t *settings);

/* Replaces the permissions that the task has granted to an origin by an array of names. */
int permissions_grant(Request *request, TabSet *set, const char *origin, json_t *names);
/* Takes all of them back, without waiting. */
void permissions_revoke(TabSet *set);
