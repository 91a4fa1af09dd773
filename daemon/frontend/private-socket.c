#include "frontend/private-socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"
#include "config/runtime.h"

#define PEERS_MAX 512
/* These get a moment to be told of the limit. Beyond them, or without descriptors, peers wait in the backlog. */
#define SURPLUS_MAX 64
#define SURPLUS_TIME (2 * SEC)

/* busctl and gdbus take every address for a bus, and greet it first. */
static int on_greeting(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        if (sd_bus_message_is_method_call(message, "org.freedesktop.DBus", "Hello") <= 0)
                return 0;
        return sd_bus_reply_method_return(message, "s", ":1.1");
}

static int serve_peer(PrivateSocket *server, int *fd) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = nullptr;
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
                r = sd_bus_add_object(bus, nullptr, "/org/freedesktop/DBus", on_greeting, nullptr);
        if (r >= 0)
                r = sd_bus_start(bus);
        return r < 0 ? r : connections_serve(&server->peers, bus);
}

static size_t count_peers(const PrivateSocket *server, bool surplus) {
        const Connection *connection;
        size_t n = 0;

        TAILQ_FOREACH(connection, &server->peers.list, link)
                n += !!connection->dismissal == surplus;
        return n;
}

static void on_room(void *userdata) {
        const PrivateSocket *server = userdata;

        if (server->listener)
                sd_event_source_set_enabled(server->listener, SD_EVENT_ON);
}

static int on_dismissal(sd_event_source *source, uint64_t time, void *userdata) {
        Connection *connection = userdata;

        on_room(connection->owner->userdata);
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
        _cleanup_close_ int fd = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
        PrivateSocket *server = userdata;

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
                dismiss_soon(TAILQ_LAST(&server->peers.list, ConnectionList));
        return count_peers(server, true) < SURPLUS_MAX ? 0 : sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

int private_socket_open(PrivateSocket *server, Instance *instance, Error *error) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        struct sockaddr_un address;

        connections_init(&server->peers, instance, on_room, server);

        int r = runtime_socket_address(instance->config->port, instance->config->system, &address, error);
        if (r < 0)
                return r;

        unlink(address.sun_path);
        if (fd < 0 || bind(fd, (struct sockaddr *) &address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0 ||
            sd_event_add_io(loop_event(), &server->listener, fd, EPOLLIN, on_peer, server) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot listen on %s: %m.", address.sun_path);
        sd_event_source_set_io_fd_own(server->listener, true);
        TAKE_FD(fd);
        server->path = xstrdup(address.sun_path);
        return 0;
}

void private_socket_stop(PrivateSocket *server) {
        if (server->path)
                unlink(server->path);
        free(TAKE_PTR(server->path));
        server->listener = sd_event_source_disable_unref(server->listener);
        connections_stop(&server->peers);
}
