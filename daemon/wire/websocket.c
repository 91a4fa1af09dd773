#include <netinet/tcp.h>

#include "wire/dial.h"
#include "wire/transport.h"

#define PROTOCOL "wire"
#define MASK 0x55

typedef struct Outgoing {
        Text text; /* begins with the LWS_PRE bytes that libwebsockets needs for the header */
        TAILQ_ENTRY(Outgoing) link;
} Outgoing;

typedef struct WebSocket {
        Wire wire;
        struct lws *wsi;
        const char *credentials; /* borrowed for the handshake */
        bool established;
        char *failure;
        unsigned status;
        Condition changed;
        Text in;
        bool skipping; /* the rest of a message that is too large */
        TAILQ_HEAD(, Outgoing) out;
} WebSocket;

static void drop_outgoing(WebSocket *socket, Outgoing *outgoing) {
        TAILQ_REMOVE(&socket->out, outgoing, link);
        socket->wire.backlog -= outgoing->text.length;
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

static void receive(WebSocket *socket, const char *bytes, size_t n) {
        /* Firefox holds its next message back until this one is acknowledged, which the kernel would delay 40 ms. */
        setsockopt(lws_get_socket_fd(socket->wsi), IPPROTO_TCP, TCP_QUICKACK, &(int){ 1 }, sizeof(int));

        socket->wire.n_silent_ticks = 0;
        if (socket->in.length + n > WIRE_MESSAGE_MAX) {
                wire_reject(&socket->wire, socket->in.data, socket->in.length);
                text_clear(&socket->in);
                socket->skipping = true;
        }
        if (n > 0 && !socket->skipping)
                text_add_bytes(&socket->in, bytes, n);
        if (!lws_is_final_fragment(socket->wsi))
                return;
        if (socket->in.length > 0)
                wire_receive(&socket->wire, socket->in.data, socket->in.length);
        text_clear(&socket->in);
        socket->skipping = false;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length) {
        WebSocket *socket = wsi ? lws_get_opaque_user_data(wsi) : nullptr;

        if (!socket)
                return 0;
        switch (reason) {
        case LWS_CALLBACK_CLIENT_RECEIVE:
                receive(socket, in, length);
                return 0;
        case LWS_CALLBACK_CLIENT_WRITEABLE:
                return flush(socket);
        case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
                return dial_authorize(wsi, socket->credentials, in, length);
        case LWS_CALLBACK_CLIENT_ESTABLISHED:
                socket->established = true;
                break;
        case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
                socket->status = lws_http_client_http_response(wsi);
                break;
        case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
                replace_string(&socket->failure, in);
                [[fallthrough]];
        case LWS_CALLBACK_CLIENT_CLOSED:
        case LWS_CALLBACK_WSI_DESTROY:
                lws_set_opaque_user_data(wsi, nullptr);
                socket->wsi = nullptr;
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
        wire->backlog += outgoing->text.length;
        lws_callback_on_writable(socket->wsi);
}

/* One final text frame of less than 126 bytes. Firefox refuses a mask of zeros. */
static void websocket_draft(Wire *wire, const json_t *message, Farewell *ret) {
        static const char header[] = { '\x81', '\x80', MASK, MASK, MASK, MASK };
        Text *frame = &ret->bytes;

        ret->fd = lws_get_socket_fd(((WebSocket *) wire)->wsi);
        text_add_bytes(frame, header, sizeof(header));
        text_add_json(frame, message);
        frame->data[1] = (char) (0x80 | (frame->length - sizeof(header)));
        for (size_t i = sizeof(header); i < frame->length; i++)
                frame->data[i] ^= MASK;
}

static void websocket_free(Wire *wire) {
        WebSocket *socket = (WebSocket *) wire;

        if (socket->wsi) {
                flush(socket);
                lws_set_opaque_user_data(socket->wsi, nullptr);
                lws_set_timeout(socket->wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
        }
        TAILQ_FOREACH_SAFE(outgoing, &socket->out, link)
                drop_outgoing(socket, outgoing);
        text_clear(&socket->in);
        free(socket->failure);
        free(socket);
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

static int connect_to(Request *request, const WireAddress *address, struct lws_client_connect_info *info, void *ret) {
        static const struct lws_protocols protocols[] = {
                { .name = PROTOCOL, .callback = on_event, .rx_buffer_size = 65536 },
                {},
        };
        static const Transport transport = { websocket_send, websocket_free, websocket_draft };
        static const lws_retry_bo_t no_pings = {};
        static struct lws_vhost *vhosts[2];
        const char *host = info->host;
        WebSocket *socket = NEW(WebSocket);
        _cleanup_(wire_freep) Wire *wire = &socket->wire;

        wire_init(wire, &transport);
        TAILQ_INIT(&socket->out);
        socket->credentials = address->credentials;
        info->vhost = dial_vhost(vhosts, protocols, address->tls);
        info->local_protocol_name = PROTOCOL;
        info->opaque_user_data = socket;
        info->retry_and_idle_policy = &no_pings;
        socket->wsi = lws_client_connect_via_info(info);

        int r = await_handshake(request, socket);
        if (r < 0)
                return r;
        if (socket->status == HTTP_STATUS_FORBIDDEN)
                return request_fail(request, ERROR_POLICY_DENIED, "The browser at %s refused the connection.", host);
        if (!socket->established)
                return request_fail(request, ERROR_BROWSER_GONE, "Cannot connect to the browser at %s: %s.", host,
                                    socket->failure ?: "the connection was closed");
        *(Wire **) ret = TAKE_PTR(wire);
        return 0;
}

int wire_connect(Request *request, const WireAddress *address, Wire **ret) {
        return dial(request, address, connect_to, ret);
}
