#include "frontend/bus.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"
#include "frontend/private-socket.h"
#include "schema/names.h"

#define REJOIN_DELAY (20 * MSEC)
#define FLUSH_TIME (2 * SEC)

struct BusServer {
        Instance *instance;
        PrivateSocket socket;
        Connections joined; /* at most one */
        char *bus_address;  /* once it has been joined */
        sd_event_source *rejoin_timer;
        unsigned n_rejoins; /* since the name was last ours */
        bool stopped;
};

static void rejoin_soon(void *userdata);

/* The system bus's policy knows all instances by this name: it counts those who wait for it too. */
static int request_common_name(const BusServer *server, sd_bus *bus) {
        if (!server->instance->config->system)
                return 0;
        return sd_bus_request_name_async(bus, nullptr, "org.browseruse.Instance", SD_BUS_NAME_QUEUE, nullptr, nullptr);
}

static int on_name_requested(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        BusServer *server = userdata;

        if (sd_bus_message_is_method_error(reply, nullptr)) {
                log_debug("Cannot own the name again: %s", sd_bus_message_get_error(reply)->message);
                return 0;
        }
        server->n_rejoins = 0;
        log_info("The bus is back.");
        return 0;
}

/* sd-bus waits through inotify for the socket to come back. The name may have to wait for another owner to leave. */
static int on_rejoin(sd_event_source *source, uint64_t time, void *userdata) {
        BusServer *server = userdata;
        _cleanup_(sd_bus_unrefp) sd_bus *bus = nullptr;
        _cleanup_free_ char *name = bus_name(server->instance->config->port);

        if (sd_bus_new(&bus) < 0 || sd_bus_set_address(bus, server->bus_address) < 0 ||
            sd_bus_set_bus_client(bus, true) < 0 || sd_bus_set_watch_bind(bus, true) < 0 || sd_bus_start(bus) < 0 ||
            request_common_name(server, bus) < 0 ||
            sd_bus_request_name_async(bus, nullptr, name, SD_BUS_NAME_QUEUE, on_name_requested, server) < 0 ||
            connections_serve(&server->joined, bus) < 0) {
                sd_bus_close(bus);
                rejoin_soon(server);
        }
        return 0;
}

/* Only what cannot be watched is tried more than once, such as a bus that turns us away, and ever more rarely. */
static void rejoin_soon(void *userdata) {
        BusServer *server = userdata;

        if (server->stopped)
                return;
        if (server->n_rejoins == 0)
                log_warning("The bus is gone. Until it is back, only the private socket and HTTP are served.");

        /* Whom a bus has started itself belongs to that session, and would block the port in the next. */
        if (getenv("DBUS_STARTER_BUS_TYPE") && !getenv("NOTIFY_SOCKET")) {
                kill(getpid(), SIGTERM);
                return;
        }

        usec_t delay = REJOIN_DELAY << MIN(server->n_rejoins, 24);
        server->n_rejoins++;
        server->rejoin_timer = sd_event_source_disable_unref(server->rejoin_timer);
        sd_event_add_time_relative(loop_event(), &server->rejoin_timer, CLOCK_MONOTONIC, delay, MSEC, on_rejoin,
                                   server);
}

/* An address that a bus has printed names that one run of it. */
static char *without_guid(const char *address) {
        const char *guid = strstr(address, ",guid=");

        return guid ? xasprintf("%.*s%s", (int) (guid - address), address, guid + 1 + strcspn(guid + 1, ",;"))
                    : xstrdup(address);
}

static int join_bus(BusServer *server, unsigned port, bool system, Error *error) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = nullptr;
        _cleanup_free_ char *name = bus_name(port);
        const char *address;

        int r = system ? sd_bus_open_system(&bus) : sd_bus_open_user(&bus);
        if (r >= 0)
                r = sd_bus_get_address(bus, &address);
        if (r >= 0)
                r = request_common_name(server, bus);
        if (r >= 0)
                r = sd_bus_request_name(bus, name, 0);
        if (r >= 0)
                r = connections_serve(&server->joined, bus);
        if (r >= 0) {
                server->bus_address = without_guid(address);
                return 0;
        }

        sd_bus_close(bus);
        if (r == -EEXIST)
                return error_set(error, ERROR_BROWSER_BUSY, "%s already has an owner on the bus. Choose another port.",
                                 name);
        if (system)
                return error_set(error, ERROR_INTERNAL_ERROR,
                                 "Cannot own %s on the system bus: %s. Check that the bus runs, and that its policy "
                                 "org.browseruse.conf is installed.",
                                 name, strerror(-r));
        log_info("There is no session bus (%s), so only the private socket is served.", strerror(-r));
        return 0;
}

int bus_server_new(Instance *instance, unsigned port, bool system, BusServer **ret, Error *error) {
        _cleanup_(bus_server_freep) BusServer *server = NEW(BusServer);

        server->instance = instance;
        connections_init(&server->joined, instance, rejoin_soon, server);

        int r = private_socket_open(&server->socket, instance, error);
        if (r < 0)
                return r;
        r = join_bus(server, port, system, error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(server);
        return 0;
}

void bus_server_stop(BusServer *server) {
        server->stopped = true;
        server->rejoin_timer = sd_event_source_disable_unref(server->rejoin_timer);
        private_socket_stop(&server->socket);
        connections_stop(&server->joined);
}

void bus_server_free(BusServer *server) {
        usec_t until = now() + FLUSH_TIME;

        bus_server_stop(server);
        connections_close(&server->joined, until);
        connections_close(&server->socket.peers, until);
        free(server->bus_address);
        free(server);
}
