#pragma once

/* Remembers which task ids were last started with a choice of browser or profile, so that none of them is opened anew
 * with the defaults behind its caller's back. The memory outlasts the task, and the daemon. */

#include "task/instance.h"

void choices_record(Instance *instance, const char *id, bool chose);

/* In doubt, true. */
bool choices_were_made(const Instance *instance, const char *id);
