#pragma once

/* Shows each open handoff as a desktop notification, where the session bus has somebody to show it. */

#include <systemd/sd-bus.h>

#include "task/instance.h"

typedef struct Notifier Notifier;

/* The connection must outlive it. */
Notifier *notifier_new(Instance *instance, sd_bus *bus);
/* Withdraws what it shows. */
void notifier_free(Notifier *notifier);
