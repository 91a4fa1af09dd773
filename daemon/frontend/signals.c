#include "frontend/signals.h"

#include "schema/names.h"
#include "schema/variant.h"

/* A peer that is this many messages behind misses events. */
#define BACKLOG_MAX 4096

struct Signals {
        sd_bus *bus;
        bool to_all;               /* who are on the connection */
        sd_bus_track *subscribers; /* on the system bus */
};

Signals *signals_new(sd_bus *bus, bool system) {
        Signals *signals = NEW(Signals);

        *signals = (Signals){ .bus = bus, .to_all = !system && sd_bus_is_bus_client(bus) > 0 };
        return signals;
}

void signals_free(Signals *signals) {
        sd_bus_track_unref(signals->subscribers);
        free(signals);
}

int signals_subscribe(Signals *signals, sd_bus_message *message) {
        signals->to_all |= sd_bus_is_bus_client(signals->bus) <= 0;
        if (signals->to_all)
                return 0;

        int r = signals->subscribers ? 0 : sd_bus_track_new(signals->bus, &signals->subscribers, NULL, NULL);
        return r < 0 ? r : sd_bus_track_add_sender(signals->subscribers, message);
}

static void emit(sd_bus *bus, const char *destination, const Event *event) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *signal = NULL;
        _cleanup_(error_clear) Error error = {};
        uint64_t backlog;

        if (sd_bus_get_n_queued_write(bus, &backlog) >= 0 && backlog < BACKLOG_MAX &&
            sd_bus_message_new_signal(bus, &signal, BUS_OBJECT, BUS_INTERFACE, "Progress") >= 0 &&
            (!destination || sd_bus_message_set_destination(signal, destination) >= 0) &&
            sd_bus_message_append(signal, "ss", json_get_text(event->data, "task"), event->type) >= 0 &&
            variant_append(signal, SIZE_MAX, event->data, &error) >= 0)
                sd_bus_send(NULL, signal, NULL);
}

void signals_emit(const Signals *signals, const Event *event, sd_bus_message *call) {
        const char *caller = call && sd_bus_is_bus_client(signals->bus) > 0 ? sd_bus_message_get_sender(call) : NULL;

        if (signals->to_all) {
                emit(signals->bus, NULL, event);
                return;
        }
        for (const char *name = sd_bus_track_first(signals->subscribers); name;
             name = sd_bus_track_next(signals->subscribers))
                emit(signals->bus, name, event);
        if (call && !(caller && sd_bus_track_contains(signals->subscribers, caller)))
                emit(signals->bus, caller, event);
}
