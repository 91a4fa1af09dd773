#pragma once

/* The instance as a D-Bus object, on one connection: a method for each command, Call and CallWithFiles. */

#include <systemd/sd-bus.h>

#include "task/instance.h"

typedef struct Object Object;

/* Returns a negative errno. */
int object_new(Instance *instance, sd_bus *bus, Object **ret);

/* From now on each command fails with LIMIT_EXCEEDED and this literal. */
void object_refuse(Object *object, const char *reason);

/* Cancels the calls under way. They are still answered, if the connection lasts. */
void object_free(Object *object);
