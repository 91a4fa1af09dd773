#include "frontend/signals.h"

#include "schema/names.h"
#include "schema/variant.h"

/* A peer that is this many messages behind misses events. */
#define BACKLOG_MAX 4096
/* A page chooses the name of a download, and a bus drops whoever sends too much. */
#define EVENT_SIZE_MAX ((size_t) 64 << 10)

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

        int r = signals->subscribers ? 0 : sd_bus_track_new(signals->bus, &signals->subscribers, nullptr, nullptr);
        return r < 0 ? r : sd_bus_track_add_sender(signals->subscribers, message);
}

bool signals_are_heard(const Signals *signals) {
        return signals->to_all || sd_bus_track_count(signals->subscribers) > 0;
}

static void emit(sd_bus *bus, const char *destination, const Signal *signal) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = nullptr;
        uint64_t backlog;

        if (sd_bus_is_ready(bus) > 0 && sd_bus_get_n_queued_write(bus, &backlog) >= 0 && backlog < BACKLOG_MAX &&
            sd_bus_message_new_signal(bus, &message, signal->path, signal->interface, signal->member) >= 0 &&
            (!destination || sd_bus_message_set_destination(message, destination) >= 0) &&
            signal->append(message, signal->userdata) >= 0)
                sd_bus_send(nullptr, message, nullptr);
}

void signals_emit(const Signals *signals, const Signal *signal, sd_bus_message *call) {
        const char *caller = call && sd_bus_is_bus_client(signals->bus) > 0 ? sd_bus_message_get_sender(call) : nullptr;

        if (signals->to_all) {
                emit(signals->bus, nullptr, signal);
                return;
        }
        for (const char *name = sd_bus_track_first(signals->subscribers); name;
             name = sd_bus_track_next(signals->subscribers))
                emit(signals->bus, name, signal);
        if (call && !(caller && sd_bus_track_contains(signals->subscribers, caller)))
                emit(signals->bus, caller, signal);
}

typedef struct EventArguments {
        const char *task, *event;
        json_t *data;
} EventArguments;

static int append_event(sd_bus_message *message, const void *userdata) {
        _cleanup_(error_clear) Error error = {};
        const EventArguments *arguments = userdata;

        int r = sd_bus_message_append(message, "ss", arguments->task, arguments->event);
        return r < 0 ? r : variant_append(message, EVENT_SIZE_MAX, arguments->data, &error);
}

void signals_emit_event(const Signals *signals, const char *member, const char *task, const char *event, json_t *data,
                        sd_bus_message *call) {
        EventArguments arguments = { task, event, data };

        signals_emit(signals, &(Signal){ BUS_OBJECT, BUS_INTERFACE, member, append_event, &arguments }, call);
}
