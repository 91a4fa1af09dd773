#pragma once

/* Who hears the signals of one connection. On the session bus they are broadcast. On the system bus that would reach
 * other users, and on the private socket it would slow down peers that do not care, so there they go to those who have
 * subscribed. That is why sd-bus's own sd_bus_emit_*() must not be used. */

#include <systemd/sd-bus.h>

#include "base/json.h"

#define EVENT_SIGNAL(member) SD_BUS_SIGNAL_WITH_NAMES(member, "ssa{sv}", "task\0event\0data\0", 0)

typedef struct Signals Signals;

typedef struct Signal {
        const char *path, *interface, *member;
        /* Runs once for each recipient. A negative result drops the signal. */
        int (*append)(sd_bus_message *message, const void *userdata);
        const void *userdata;
} Signal;

/* The connection must outlive them. */
Signals *signals_new(sd_bus *bus, bool system);
void signals_free(Signals *signals);

/* Lasts until the sender leaves. Returns a negative errno. */
int signals_subscribe(Signals *signals, sd_bus_message *message);
bool signals_are_heard(const Signals *signals);

/* The sender of the call, if one is given, hears this signal even without a subscription. */
void signals_emit(const Signals *signals, const Signal *signal, sd_bus_message *call);

/* The same for those of the instance, which all are (s task, s event, a{sv} data). */
void signals_emit_event(const Signals *signals, const char *member, const char *task, const char *event, json_t *data,
                        sd_bus_message *call);
