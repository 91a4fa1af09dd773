#pragma once

/* The D-Bus properties of the instance and of a task, as JSON objects, which are easy to compare. */

#include <systemd/sd-bus.h>

#include "task/instance.h"

json_t *properties_of_instance(const Instance *instance);
json_t *properties_of_task(const Task *task);

/* These return a negative errno. The first appends a bare value, the second a{sv}. */
int property_append(sd_bus_message *message, const json_t *value);
int properties_append(sd_bus_message *message, json_t *properties);
