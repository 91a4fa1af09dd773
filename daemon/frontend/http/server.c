/* The listener belongs to sd-event, and libwebsockets adopts what it accepts. So that library is not even set up
 * before the first client comes, and a socket from systemd is no special case. */

#include "frontend/http/server.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"
#include "base/random.h"
#include "frontend/http/peer.h"

#define PEERS_MAX (HTTP_REQUESTS_MAX + 32)
#define TOKEN_LENGTH 48

struct HttpServer {
        Instance *instance;
        sd_event_source *listener;
        struct lws_vhost *vhost;
        HttpPeers peers; /* the oldest first */
};

/* Whoever has shown no token, or is between requests, gives way to a newcomer. */
static bool make_room(HttpServer *server) {
        HttpPeer *peer, *idle = nullptr;
        size_t n = 0;

        TAILQ_FOREACH(peer, &server->peers, link) {
                n++;
                if (!idle && !peer->authorized)
                        idle = peer;
        }
        if (n >= PEERS_MAX && idle)
                http_peer_close(idle);
        return n < PEERS_MAX || idle;
}

static int on_client(sd_event_source *source, int listener, uint32_t events, void *userdata) {
        _cleanup_close_ int fd = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
        HttpServer *server = userdata;

        if (fd < 0 || server->instance->http_problem || !make_room(server))
                return 0;
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
        server->vhost = server->vhost ?: http_vhost_new();
        if (server->vhost)
                http_peer_adopt(server->instance, server->vhost, TAKE_FD(fd), &server->peers);
        return 0;
}

static int listen_on_loopback(unsigned port, Error *error) {
        _cleanup_close_ int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        struct sockaddr_in address = {
                .sin_family = AF_INET,
                .sin_port = htons(port),
                .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
        };

        if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
            bind(fd, (struct sockaddr *) &address, sizeof(address)) == 0 && listen(fd, SOMAXCONN) == 0)
                return TAKE_FD(fd);
        if (errno == EADDRINUSE)
                return error_set(error, ERROR_BROWSER_BUSY,
                                 "another program has port %u; stop it and restart the instance, or use another port",
                                 port);
        return error_set(error, ERROR_INTERNAL_ERROR, "cannot listen on 127.0.0.1:%u: %m", port);
}

/* While systemd holds the port, nobody else can have collected the old token on it, so that stays good. */
static int make_token(Instance *instance, bool keep, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/token", instance->config->runtime_dir);
        _cleanup_close_ int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | (keep ? 0 : O_TRUNC), 0600);
        _cleanup_(text_clear) Text token = {};
        char old[TOKEN_LENGTH];

        if (fd >= 0 && read(fd, old, sizeof(old)) == sizeof(old)) {
                instance->http_token = xstrndup(old, sizeof(old));
                return 0;
        }
        while (token.length < TOKEN_LENGTH)
                text_printf(&token, "%016" PRIx64, random_number());
        if (fd < 0 || pwrite(fd, token.data, token.length, 0) != TOKEN_LENGTH)
                return error_set(error, ERROR_INTERNAL_ERROR, "cannot write %s: %m", path);
        instance->http_token = text_take(&token);
        return 0;
}

static int open_listener(HttpServer *server, bool inherited, Error *error) {
        _cleanup_close_ int fd =
                inherited ? SD_LISTEN_FDS_START : listen_on_loopback(server->instance->config->port, error);

        if (fd < 0)
                return fd;
        if (fcntl(fd, F_SETFL, O_NONBLOCK) < 0 ||
            sd_event_add_io(loop_event(), &server->listener, fd, EPOLLIN, on_client, server) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "cannot watch the socket: %m");
        sd_event_source_set_io_fd_own(server->listener, true);
        TAKE_FD(fd);
        /* Without descriptors accept() fails, and the socket stays readable. */
        sd_event_source_set_ratelimit(server->listener, 100 * MSEC, 1000);
        return 0;
}

/* systemd's socket takes connections even while HTTP is off, so they are still accepted, and closed. */
HttpServer *http_server_new(Instance *instance) {
        bool enabled = instance->config->http_enabled, inherited = sd_listen_fds(true) > 0;
        _cleanup_(error_clear) Error error = {};
        HttpServer *server = NEW(HttpServer);

        server->instance = instance;
        TAILQ_INIT(&server->peers);

        int r = enabled || inherited ? open_listener(server, inherited, &error) : 0;
        if (r >= 0)
                r = enabled ? make_token(instance, inherited, &error)
                            : error_set(&error, ERROR_UNSUPPORTED, "enabled is false in the section [http]");
        if (r >= 0)
                return server;
        log_fields(enabled ? LOG_WARNING : LOG_INFO, nullptr, "HTTP is off: %s.", error.message);
        instance->http_problem = TAKE_PTR(error.message);
        if (!inherited)
                http_server_stop(server);
        return server;
}

void http_server_stop(HttpServer *server) {
        server->listener = sd_event_source_disable_unref(server->listener);
        TAILQ_FOREACH_SAFE(peer, &server->peers, link)
                if (peer->request)
                        request_interrupt(peer->request, ERROR_CANCELLED, "The instance is stopping.");
                else
                        http_peer_close(peer);
}

void http_server_free(HttpServer *server) {
        sd_event_source_disable_unref(server->listener);
        TAILQ_FOREACH_SAFE(peer, &server->peers, link)
                http_peer_close(peer);
        free(server);
}
