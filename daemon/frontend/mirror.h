#pragma once

/* The state of the instance on one connection: its properties, an object for each task, and their object manager.
 *
 * Changes are gathered for a moment and then told as one, which keeps them off the path of a command. A read first has
 * all changes told, so that what it returns is what later signals build on. It also subscribes the reader, so that a
 * stock proxy works on the system bus. */

#include "frontend/signals.h"
#include "task/instance.h"

#define TASK_INTERFACE "org.browseruse.Task1"

typedef struct Mirror Mirror;

/* The connection and the signals must outlive it. Returns a negative errno. */
int mirror_new(Instance *instance, sd_bus *bus, Signals *signals, Mirror **ret);
void mirror_free(Mirror *mirror);
DEFINE_CLEANUP(Mirror *, mirror_free)

/* Returns a negative errno. */
int mirror_subscribe(Mirror *mirror, sd_bus_message *message);
