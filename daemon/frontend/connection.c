#include "frontend/connection.h"

#include "base/loop.h"

void connection_free(Connection *connection) {
        TAILQ_REMOVE(&connection->owner->list, connection, link);
        object_free(connection->object);
        notifier_free(connection->notifier);
        sd_event_source_disable_unref(connection->dismissal);
        sd_event_source_disable_unref(connection->backlog);
        sd_bus_slot_unref(connection->connected);
        sd_bus_slot_unref(connection->disconnected);
        sd_bus_close_unref(connection->bus);
        free(connection);
}
DEFINE_CLEANUP(Connection *, connection_free)

static int on_disconnected(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        Connection *connection = userdata;
        const Connections *owner = connection->owner;

        connection_free(connection);
        owner->on_lost(owner->userdata);
        return 0;
}

static int on_backlog(sd_event_source *source, void *bus) {
        return sd_bus_process(bus, nullptr) > 0 ? 0 : sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

/* A call that sd-bus has read along with the end of the handshake lies in its buffer, and no event tells of it. */
static int on_connected(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        Connection *connection = userdata;

        if (sd_event_add_defer(loop_event(), &connection->backlog, on_backlog, connection->bus) >= 0)
                sd_event_source_set_enabled(connection->backlog, SD_EVENT_ON);
        return 0;
}

/* Anybody on a bus may send us a signal, and sd-bus would take it for the bus's word that a caller has left. */
static int drop_forgery(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        return sd_bus_message_is_signal(message, "org.freedesktop.DBus", nullptr) > 0 &&
               !streq(sd_bus_message_get_sender(message), "org.freedesktop.DBus");
}

void connections_init(Connections *connections, Instance *instance, void (*on_lost)(void *userdata), void *userdata) {
        *connections = (Connections){ .instance = instance, .on_lost = on_lost, .userdata = userdata };
        TAILQ_INIT(&connections->list);
}

int connections_serve(Connections *connections, sd_bus *bus) {
        _cleanup_(connection_freep) Connection *connection = NEW(Connection);

        *connection = (Connection){ .owner = connections, .bus = sd_bus_ref(bus) };
        TAILQ_INSERT_TAIL(&connections->list, connection, link);

        /* sd-bus would flush at exit without a bound, so that one stalled peer could hold the daemon. */
        sd_bus_set_close_on_exit(bus, false);
        int r = sd_bus_attach_event(bus, loop_event(), SD_EVENT_PRIORITY_NORMAL);
        if (r < 0)
                return r;
        r = sd_bus_match_signal_async(bus, &connection->disconnected, "org.freedesktop.DBus.Local", nullptr,
                                      "org.freedesktop.DBus.Local", "Disconnected", on_disconnected, nullptr,
                                      connection);
        if (r >= 0)
                r = sd_bus_match_signal_async(bus, &connection->connected, "org.freedesktop.DBus.Local", nullptr,
                                              "org.freedesktop.DBus.Local", "Connected", on_connected, nullptr,
                                              connection);
        if (r >= 0)
                r = sd_bus_add_filter(bus, nullptr, drop_forgery, nullptr);
        if (r < 0)
                return r;
        r = object_new(connections->instance, bus, &connection->object);
        if (r < 0)
                return r;
        if (sd_bus_is_bus_client(bus) > 0 && !connections->instance->config->system)
                connection->notifier = notifier_new(connections->instance, bus);
        TAKE_PTR(connection);
        return 0;
}

void connections_stop(Connections *connections) {
        Connection *connection;

        TAILQ_FOREACH(connection, &connections->list, link)
                object_free(TAKE_PTR(connection->object));
}

static void flush(sd_bus *bus, usec_t until) {
        uint64_t n;

        for (usec_t time = now(); time < until && sd_bus_get_n_queued_write(bus, &n) >= 0 && n > 0; time = now())
                if (sd_bus_wait(bus, until - time) < 0 || sd_bus_process(bus, nullptr) < 0)
                        return;
}

void connections_close(Connections *connections, usec_t until) {
        TAILQ_FOREACH_SAFE(connection, &connections->list, link) {
                connection->disconnected = sd_bus_slot_unref(connection->disconnected);
                sd_bus_detach_event(connection->bus);
                notifier_free(TAKE_PTR(connection->notifier));
                if (sd_bus_is_ready(connection->bus) > 0)
                        flush(connection->bus, until);
                connection_free(connection);
        }
}
