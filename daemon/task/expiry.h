#pragma once

/* Ends the tasks that nobody has used for taskIdleMinutes. */

#include "task/instance.h"

/* After a change to the tasks or the configuration. */
void expiry_schedule(Instance *instance);

/* Whether the last task with this id has expired. */
bool expiry_took(const Instance *instance, const char *id);
