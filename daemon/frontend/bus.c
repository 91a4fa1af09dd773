#include "frontend/bus.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"
#include "config/runtime.h"
#include "frontend/notifier.h"
#include "frontend/object.h"
#include "schema/names.h"

#define PEERS_MAX 512
/* These get a moment to be told of the limit. Beyond them, or without descriptors, peers wait in the backlog. */
#define SURPLUS_MAX 64
#define SURPLUS_TIME (2 * SEC)
#define REJOIN_DELAY (20 * MSEC)
#define FLUSH_TIME (2 * SEC)

typedef struct Connection {
        BusServer *server;
        sd_bus *bus;
        Object *object;
        Notifier *notifier;
        sd_bus_slot *connected, *disconnected;
        sd_event_source *backlog;
        sd_event_source *dismissal; /* of a surplus peer */
        TAILQ_ENTRY(Connection) link;
} Connection;

struct BusServer {
        Instance *instance;
        char *socket_path; /* once it is bound */
        sd_event_source *listener;
        TAILQ_HEAD(Connections, Connection) connections;
        char *bus_address; /* once it has been joined */
        sd_event_source *rejoin_timer;
        unsigned n_rejoins; /* since the name was last ours */
};

static void rejoin_soon(BusServer *server);

static void connection_free(Connection *connection) {
        BusServer *server = connection->server;

        TAILQ_REMOVE(&server->connections, connection, link);
        if (server->listener)
                sd_event_source_set_enabled(server->listener, SD_EVENT_ON);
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

        if (sd_bus_is_bus_client(connection->bus) > 0)
                rejoin_soon(connection->server);
        connection_free(connection);
        return 0;
}

static int on_backlog(sd_event_source *source, void *bus) {
        return sd_bus_process(bus, NULL) > 0 ? 0 : sd_event_source_set_enabled(source, SD_EVENT_OFF);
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
        return sd_bus_message_is_signal(message, "org.freedesktop.DBus", NULL) > 0 &&
               !streq(sd_bus_message_get_sender(message), "org.freedesktop.DBus");
}

static int serve(BusServer *server, sd_bus *bus) {
        _cleanup_(connection_freep) Connection *connection = NEW(Connection);

        *connection = (Connection){ .server = server, .bus = sd_bus_ref(bus) };
        TAILQ_INSERT_TAIL(&server->connections, connection, link);

        /* sd-bus would flush at exit without a bound, so that one stalled peer could hold the daemon. */
        sd_bus_set_close_on_exit(bus, false);
        int r = sd_bus_attach_event(bus, loop_event(), SD_EVENT_PRIORITY_NORMAL);
        if (r < 0)
                return r;
        r = sd_bus_match_signal_async(bus, &connection->disconnected, "org.freedesktop.DBus.Local", NULL,
                                      "org.freedesktop.DBus.Local", "Disconnected", on_disconnected, NULL, connection);
        if (r >= 0)
                r = sd_bus_match_signal_async(bus, &connection->connected, "org.freedesktop.DBus.Local", NULL,
                                              "org.freedesktop.DBus.Local", "Connected", on_connected, NULL,
                                              connection);
        if (r >= 0)
                r = sd_bus_add_filter(bus, NULL, drop_forgery, NULL);
        if (r < 0)
                return r;
        r = object_new(server->instance, bus, &connection->object);
        if (r < 0)
                return r;
        if (sd_bus_is_bus_client(bus) > 0 && !server->instance->config->system)
                connection->notifier = notifier_new(server->instance, bus);
        TAKE_PTR(connection);
        return 0;
}

/* busctl and gdbus take every address for a bus, and greet it first. */
static int on_greeting(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        if (sd_bus_message_is_method_call(message, "org.freedesktop.DBus", "Hello") <= 0)
                return 0;
        return sd_bus_reply_method_return(message, "s", ":1.1");
}

static int serve_peer(BusServer *server, int *fd) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = NULL;
        sd_id128_t id;

        int r = sd_bus_new(&bus);
        if (r >= 0)
                r = sd_bus_set_fd(bus, *fd, *fd);
        if (r < 0)
                return r;
        TAKE_FD(*fd);

        r = sd_id128_randomize(&id);
        if (r >= 0)
                r = sd_bus_set_server(bus, true, id);
        if (r >= 0)
                r = sd_bus_set_connected_signal(bus, true);
        if (r >= 0)
                r = sd_bus_add_object(bus, NULL, "/org/freedesktop/DBus", on_greeting, NULL);
        if (r >= 0)
                r = sd_bus_start(bus);
        return r < 0 ? r : serve(server, bus);
}

static size_t count_peers(const BusServer *server, bool surplus) {
        const Connection *connection;
        size_t n = 0;

        TAILQ_FOREACH(connection, &server->connections, link)
                n += sd_bus_is_server(connection->bus) > 0 && !!connection->dismissal == surplus;
        return n;
}

static int on_dismissal(sd_event_source *source, uint64_t time, void *connection) {
        connection_free(connection);
        return 0;
}

static void dismiss_soon(Connection *connection) {
        object_refuse(connection->object, "The instance's socket has too many connections. Close some, and try again.");
        if (sd_event_add_time_relative(loop_event(), &connection->dismissal, CLOCK_MONOTONIC, SURPLUS_TIME, 0,
                                       on_dismissal, connection) < 0)
                connection_free(connection);
}

static int on_peer(sd_event_source *source, int listener, uint32_t events, void *userdata) {
        _cleanup_close_ int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        BusServer *server = userdata;

        if (fd < 0)
                return errno == EMFILE && count_peers(server, false) > 0
                               ? sd_event_source_set_enabled(source, SD_EVENT_OFF)
                               : 0;
        if (!runtime_peer_is_self(fd)) {
                log_warning("Refused another user on the private socket.");
                return 0;
        }

        int r = serve_peer(server, &fd);
        if (r < 0)
                log_debug("Cannot serve a peer: %s.", strerror(-r));
        else if (count_peers(server, false) > PEERS_MAX)
                dismiss_soon(TAILQ_LAST(&server->connections, Connections));
        return count_peers(server, true) < SURPLUS_MAX ? 0 : sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int listen_privately(BusServer *server, unsigned port, bool system, Error *error) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        struct sockaddr_un address;

        int r = runtime_socket_address(port, system, &address, error);
        if (r < 0)
                return r;

        unlink(address.sun_path);
        if (fd < 0 || bind(fd, (struct sockaddr *) &address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0 ||
            sd_event_add_io(loop_event(), &server->listener, fd, EPOLLIN, on_peer, server) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot listen on %s: %m.", address.sun_path);
        sd_event_source_set_io_fd_own(server->listener, true);
        TAKE_FD(fd);
        server->socket_path = xstrdup(address.sun_path);
        return 0;
}

/* The system bus's policy knows all instances by this name: it counts those who wait for it too. */
static int request_common_name(const BusServer *server, sd_bus *bus) {
        if (!server->instance->config->system)
                return 0;
        return sd_bus_request_name_async(bus, NULL, "org.browseruse.Instance", SD_BUS_NAME_QUEUE, NULL, NULL);
}

static int on_name_requested(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        BusServer *server = userdata;

        if (sd_bus_message_is_method_error(reply, NULL)) {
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
        _cleanup_(sd_bus_unrefp) sd_bus *bus = NULL;
        _cleanup_free_ char *name = bus_name(server->instance->config->port);

        if (sd_bus_new(&bus) < 0 || sd_bus_set_address(bus, server->bus_address) < 0 ||
            sd_bus_set_bus_client(bus, true) < 0 || sd_bus_set_watch_bind(bus, true) < 0 || sd_bus_start(bus) < 0 ||
            request_common_name(server, bus) < 0 ||
            sd_bus_request_name_async(bus, NULL, name, SD_BUS_NAME_QUEUE, on_name_requested, server) < 0 ||
            serve(server, bus) < 0) {
                sd_bus_close(bus);
                rejoin_soon(server);
        }
        return 0;
}

/* Only what cannot be watched is tried more than once, such as a bus that turns us away, and ever more rarely. */
static void rejoin_soon(BusServer *server) {
        if (!server->listener)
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
        _cleanup_(sd_bus_unrefp) sd_bus *bus = NULL;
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
                r = serve(server, bus);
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
        TAILQ_INIT(&server->connections);

        int r = listen_privately(server, port, system, error);
        if (r < 0)
                return r;
        r = join_bus(server, port, system, error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(server);
        return 0;
}

void bus_server_stop(BusServer *server) {
        Connection *connection;

        if (server->listener)
                unlink(server->socket_path);
        server->listener = sd_event_source_disable_unref(server->listener);
        server->rejoin_timer = sd_event_source_disable_unref(server->rejoin_timer);
        TAILQ_FOREACH(connection, &server->connections, link)
                object_free(TAKE_PTR(connection->object));
}

static void flush(sd_bus *bus, usec_t until) {
        uint64_t n;

        for (usec_t time = now(); time < until && sd_bus_get_n_queued_write(bus, &n) >= 0 && n > 0; time = now())
                if (sd_bus_wait(bus, until - time) < 0 || sd_bus_process(bus, NULL) < 0)
                        return;
}

void bus_server_free(BusServer *server) {
        usec_t until = now() + FLUSH_TIME;

        bus_server_stop(server);
        TAILQ_FOREACH_SAFE(connection, &server->connections, link) {
                connection->disconnected = sd_bus_slot_unref(connection->disconnected);
                sd_bus_detach_event(connection->bus);
                notifier_free(TAKE_PTR(connection->notifier));
                if (sd_bus_is_ready(connection->bus) > 0)
                        flush(connection->bus, until);
                connection_free(connection);
        }
        free(server->socket_path);
        free(server->bus_address);
        free(server);
}
