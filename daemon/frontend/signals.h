#pragma once

/* The event log as the signal Progress, on one connection. On the session bus it is broadcast. On the system bus
 * that would reach other users, and on the private socket it would slow down peers that do not care, so there it
 * goes to those who have subscribed. */

#include <systemd/sd-bus.h>

#include "task/events.h"

typedef struct Signals Signals;

/* The connection must outlive them. */
Signals *signals_new(sd_bus *bus, bool system);
void signals_free(Signals *signals);

/* Lasts until the sender leaves. Returns a negative errno. */
int signals_subscribe(Signals *signals, sd_bus_message *message);

/* The sender of the call, if one is given, hears this event even without a subscription. */
void signals_emit(const Signals *signals, const Event *event, sd_bus_message *call);
