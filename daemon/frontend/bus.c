#include "frontend/bus.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"
#include "config/runtime.h"
#include "frontend/object.h"
#include "schema/names.h"

/* Beyond this, or without descriptors, peers wait in the backlog until a connection ends. */
#define CONNECTIONS_MAX 512
#define FLUSH_TIME (2 * SEC)

typedef struct Connection {
        BusServer *server;
        sd_bus *bus;
        Object *object;
        sd_bus_slot *connected, *disconnected;
        sd_event_source *backlog;
        TAILQ_ENTRY(Connection) link;
} Connection;

struct BusServer {
        Instance *instance;
        char *socket_path; /* once it is bound */
        sd_event_source *listener;
        TAILQ_HEAD(, Connection) connections;
        size_t n_connections;
};

static void connection_free(Connection *connection) {
        BusServer *server = connection->server;

        TAILQ_REMOVE(&server->connections, connection, link);
        server->n_connections--;
        if (server->listener)
                sd_event_source_set_enabled(server->listener, SD_EVENT_ON);
        object_free(connection->object);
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
                log_warning("The bus is gone. Only the private socket is served now.");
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

static int serve(BusServer *server, sd_bus *bus) {
        _cleanup_(connection_freep) Connection *connection = NEW(Connection);

        *connection = (Connection){ .server = server, .bus = sd_bus_ref(bus) };
        TAILQ_INSERT_TAIL(&server->connections, connection, link);
        server->n_connections++;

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
        if (r < 0)
                return r;
        r = object_new(server->instance, bus, &connection->object);
        if (r < 0)
                return r;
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

static int on_peer(sd_event_source *source, int listener, uint32_t events, void *userdata) {
        _cleanup_close_ int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        BusServer *server = userdata;

        if (fd < 0)
                return errno == EMFILE && server->n_connections > 1 ? sd_event_source_set_enabled(source, SD_EVENT_OFF)
                                                                    : 0;
        if (!runtime_peer_is_self(fd)) {
                log_warning("Refused another user on the private socket.");
                return 0;
        }

        int r = serve_peer(server, &fd);
        if (r < 0)
                log_debug("Cannot serve a peer: %s.", strerror(-r));
        return server->n_connections < CONNECTIONS_MAX ? 0 : sd_event_source_set_enabled(source, SD_EVENT_OFF);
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

static int join_bus(BusServer *server, unsigned port, bool system, Error *error) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = NULL;
        _cleanup_free_ char *name = bus_name(port);

        int r = system ? sd_bus_open_system(&bus) : sd_bus_open_user(&bus);
        if (r >= 0)
                r = sd_bus_request_name(bus, name, 0);
        if (r >= 0)
                r = serve(server, bus);
        if (r >= 0)
                return 0;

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
                flush(connection->bus, until);
                connection_free(connection);
        }
        free(server->socket_path);
        free(server);
}
