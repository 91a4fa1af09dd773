#include <libwebsockets.h>
#include <netdb.h>

#include "base/loop.h"
#include "base/worker.h"
#include "wire/transport.h"

#define PROTOCOL "wire"

typedef struct Outgoing {
        Text text; /* begins with the LWS_PRE bytes that libwebsockets needs for the header */
        TAILQ_ENTRY(Outgoing) link;
} Outgoing;

typedef struct WebSocket {
        Wire wire;
        struct lws *wsi;
        bool established;
        char *failure;
        unsigned status;
        Condition changed;
        Text in;
        TAILQ_HEAD(, Outgoing) out;
} WebSocket;

static void drop_outgoing(WebSocket *socket, Outgoing *outgoing) {
        TAILQ_REMOVE(&socket->out, outgoing, link);
        text_clear(&outgoing->text);
        free(outgoing);
}

static int flush(WebSocket *socket) {
        TAILQ_FOREACH_SAFE(outgoing, &socket->out, link) {
                if (lws_partial_buffered(socket->wsi))
                        return lws_callback_on_writable(socket->wsi) < 0 ? -1 : 0;
                if (lws_write(socket->wsi, (unsigned char *) outgoing->text.data + LWS_PRE,
                              outgoing->text.length - LWS_PRE, LWS_WRITE_TEXT) < 0)
                        return -1;
                drop_outgoing(socket, outgoing);
        }
        return 0;
}

static int receive(WebSocket *socket, const char *bytes, size_t n) {
        if (socket->in.length + n > WIRE_MESSAGE_MAX)
                return -1;
        if (n > 0)
                text_add_bytes(&socket->in, bytes, n);
        if (lws_is_final_fragment(socket->wsi) && socket->in.length > 0) {
                wire_receive(&socket->wire, socket->in.data, socket->in.length);
                text_clear(&socket->in);
        }
        return 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length) {
        WebSocket *socket = wsi ? lws_get_opaque_user_data(wsi) : NULL;

        if (!socket)
                return 0;
        switch (reason) {
        case LWS_CALLBACK_CLIENT_RECEIVE:
                return receive(socket, in, length);
        case LWS_CALLBACK_CLIENT_WRITEABLE:
                return flush(socket);
        case LWS_CALLBACK_CLIENT_ESTABLISHED:
                socket->established = true;
                break;
        case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
                socket->status = lws_http_client_http_response(wsi);
                break;
        case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
                replace_string(&socket->failure, in);
                __attribute__((fallthrough));
        case LWS_CALLBACK_CLIENT_CLOSED:
        case LWS_CALLBACK_WSI_DESTROY:
                lws_set_opaque_user_data(wsi, NULL);
                socket->wsi = NULL;
                wire_lost(&socket->wire);
                break;
        default:
                return 0;
        }
        condition_signal(&socket->changed);
        return 0;
}

static void websocket_send(Wire *wire, const json_t *message) {
        static const char header[LWS_PRE];
        WebSocket *socket = (WebSocket *) wire;
        Outgoing *outgoing = NEW(Outgoing);

        text_add_bytes(&outgoing->text, header, sizeof(header));
        text_add_json(&outgoing->text, message);
        TAILQ_INSERT_TAIL(&socket->out, outgoing, link);
        lws_callback_on_writable(socket->wsi);
}

static void websocket_free(Wire *wire) {
        WebSocket *socket = (WebSocket *) wire;

        if (socket->wsi) {
                flush(socket);
                lws_set_opaque_user_data(socket->wsi, NULL);
                lws_set_timeout(socket->wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
        }
        TAILQ_FOREACH_SAFE(outgoing, &socket->out, link)
                drop_outgoing(socket, outgoing);
        text_clear(&socket->in);
        free(socket->failure);
        free(socket);
}

static struct lws_vhost *client_vhost(bool tls) {
        static const struct lws_protocols protocols[] = {
                { .name = PROTOCOL, .callback = on_event, .rx_buffer_size = 65536 },
                {},
        };
        static struct lws_vhost *vhosts[2];
        struct lws_context_creation_info info = {
                .vhost_name = tls ? "wire-tls" : "wire",
                .port = CONTEXT_PORT_NO_LISTEN,
                .protocols = protocols,
                .options = tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
                .http_proxy_address = "", /* else $http_proxy would get to see the session */
        };

        if (!vhosts[tls])
                vhosts[tls] = lws_create_vhost(loop_websockets(), &info);
        return vhosts[tls];
}

static int await_handshake(Request *request, WebSocket *socket) {
        while (socket->wsi && !socket->established) {
                /* A browser may hold the handshake until a person allows it; only the request's deadline counts. */
                lws_set_timeout(socket->wsi, NO_PENDING_TIMEOUT, 0);

                int r = request_wait(request, &socket->changed, now() + SEC, "the browser to accept the connection");
                if (r < 0)
                        return r;
        }
        return 0;
}

static int connect_to(Request *request, const WireAddress *address, const char *ip, Wire **ret) {
        static const Transport transport = { websocket_send, websocket_free };
        static const lws_retry_bo_t no_pings = {};
        _cleanup_free_ char *host =
                xasprintf(strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host, address->port);
        WebSocket *socket = NEW(WebSocket);
        _cleanup_(wire_freep) Wire *wire = &socket->wire;

        wire_init(wire, &transport);
        TAILQ_INIT(&socket->out);
        socket->wsi = lws_client_connect_via_info(&(struct lws_client_connect_info){
                .context = loop_websockets(),
                .vhost = client_vhost(address->tls),
                .address = ip,
                .port = (int) address->port,
                .host = host,
                .path = address->path,
                .ssl_connection = (address->tls ? LCCSCF_USE_SSL : 0) | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
                .alpn = "http/1.1",
                .local_protocol_name = PROTOCOL,
                .opaque_user_data = socket,
                .retry_and_idle_policy = &no_pings,
        });

        int r = await_handshake(request, socket);
        if (r < 0)
                return r;
        if (socket->status == HTTP_STATUS_FORBIDDEN)
                return request_fail(request, ERROR_POLICY_DENIED, "The browser at %s refused the connection.", host);
        if (!socket->established)
                return request_fail(request, ERROR_BROWSER_GONE, "Cannot connect to the browser at %s: %s.", host,
                                    socket->failure ?: "the connection was closed");
        *ret = TAKE_PTR(wire);
        return 0;
}

typedef struct Lookup {
        const char *host;
        struct addrinfo *result;
} Lookup;

static int look_up(Worker *worker, Error *error) {
        Lookup *lookup = worker->userdata;

        int r = getaddrinfo(lookup->host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &lookup->result);
        return r == 0 ? 0
                      : error_set(error, ERROR_BROWSER_GONE, "Cannot find the host %s: %s.", lookup->host,
                                  gai_strerror(r));
}

/* libwebsockets would look the name up on the loop, and block it. */
int wire_connect(Request *request, const WireAddress *address, Wire **ret) {
        Lookup lookup = { .host = address->host };

        int r = worker_run(request, &(Worker){ .work = look_up, .userdata = &lookup }, "the browser's address");
        if (r < 0)
                return r;

        for (const struct addrinfo *info = lookup.result; info; info = info->ai_next) {
                char ip[NI_MAXHOST] = "";

                getnameinfo(info->ai_addr, info->ai_addrlen, ip, sizeof(ip), NULL, 0, NI_NUMERICHOST);
                error_clear(&request->error);
                r = connect_to(request, address, ip, ret);
                if (r != -ERROR_BROWSER_GONE)
                        break;
        }
        freeaddrinfo(lookup.result);
        return r;
}
