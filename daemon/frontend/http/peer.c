#include "frontend/http/peer.h"

#include <libwebsockets.h>
#include <unistd.h>

#include "base/loop.h"
#include "frontend/envelope.h"
#include "frontend/http/admit.h"
#include "frontend/http/reply.h"

#define STALL_TIME (10 * SEC) /* to send a request, or to take more of a reply */
#define IDLE_TIME (60 * SEC)  /* between requests */
#define KEEP_ALIVE_TIME (10 * SEC)
#define BACKLOG_MAX ((size_t) 16 << 20)
#define WRITE_SIZE ((size_t) 64 << 10)

typedef struct HttpChunk {
        STAILQ_ENTRY(HttpChunk) link;
        enum lws_write_protocol kind;
        size_t size, n_sent;
        unsigned char bytes[]; /* the first LWS_PRE are room for a frame's header */
} HttpChunk;

/* One timer replaces the several of libwebsockets, which a client can put off by trickling. */
static void set_timer(HttpPeer *peer, usec_t duration) {
        lws_set_timeout(peer->wsi, NO_PENDING_TIMEOUT, 0);
        lws_set_timer_usecs(peer->wsi, (lws_usec_t) duration);
}

static void enqueue(HttpPeer *peer, enum lws_write_protocol kind, const char *bytes, size_t n) {
        HttpChunk *chunk = xmalloc(sizeof(*chunk) + LWS_PRE + n);

        *chunk = (HttpChunk){ .kind = kind, .size = n };
        memcpy(chunk->bytes + LWS_PRE, bytes, n);
        STAILQ_INSERT_TAIL(&peer->queue, chunk, link);
        peer->n_queued += n;
}

static void dequeue(HttpPeer *peer) {
        _cleanup_free_ HttpChunk *chunk = STAILQ_FIRST(&peer->queue);

        STAILQ_REMOVE_HEAD(&peer->queue, link);
        peer->n_queued -= chunk->size;
}

/* A reload can take an origin off the list while its stream or WebSocket is open. */
static bool is_unwelcome(const HttpPeer *peer) {
        return peer->origin && strv_index(strv_view(&peer->instance->config->http_origins), peer->origin) < 0;
}

static void send_as(HttpPeer *peer, enum lws_write_protocol kind, const char *bytes, size_t n) {
        /* What a call sends is as bounded as its reply, and may come all at once. */
        if (!peer->request && (peer->n_queued > BACKLOG_MAX || is_unwelcome(peer)))
                http_peer_drop(peer);
        if (peer->state == HTTP_DROPPED)
                return;
        enqueue(peer, kind, bytes, n);
        lws_callback_on_writable(peer->wsi);
}

void http_peer_send(HttpPeer *peer, const char *bytes, size_t n) {
        send_as(peer, peer->state == HTTP_WEBSOCKET ? LWS_WRITE_TEXT : LWS_WRITE_HTTP, bytes, n);
}

void http_peer_send_binary(HttpPeer *peer, const char *bytes, size_t n) {
        send_as(peer, LWS_WRITE_BINARY, bytes, n);
}

void http_peer_finish(HttpPeer *peer) {
        peer->on_close = peer->on_drained = nullptr;
        peer->request = nullptr;
        if (peer->state == HTTP_DROPPED)
                return;
        peer->state = HTTP_FINISHING;
        set_timer(peer, STALL_TIME);
        lws_callback_on_writable(peer->wsi);
}

void http_peer_drop(HttpPeer *peer) {
        while (!STAILQ_EMPTY(&peer->queue))
                dequeue(peer);
        peer->state = HTTP_DROPPED;
        set_timer(peer, 1);
}

static void forget_request(HttpPeer *peer) {
        free(TAKE_PTR(peer->path));
        free(TAKE_PTR(peer->origin));
        text_clear(&peer->body);
        closep(&peer->file);
        peer->file = -1;
        peer->authorized = peer->head_only = false;
        peer->n_strays = 0;
}

static void peer_free(HttpPeer *peer) {
        if (peer->on_close)
                peer->on_close(peer);
        lws_set_opaque_user_data(peer->wsi, nullptr);
        TAILQ_REMOVE(peer->list, peer, link);
        while (!STAILQ_EMPTY(&peer->queue))
                dequeue(peer);
        forget_request(peer);
        free(peer);
}

/* libwebsockets copies what the socket does not take, so a large reply goes in pieces. A message cannot. */
static int write_queue(HttpPeer *peer) {
        for (HttpChunk *chunk; (chunk = STAILQ_FIRST(&peer->queue)) && !lws_partial_buffered(peer->wsi);) {
                size_t n = chunk->kind == LWS_WRITE_HTTP ? MIN(chunk->size - chunk->n_sent, WRITE_SIZE) : chunk->size;

                if (lws_write(peer->wsi, chunk->bytes + LWS_PRE + chunk->n_sent, n, chunk->kind) < 0)
                        return -1;
                chunk->n_sent += n;
                if (chunk->n_sent == chunk->size)
                        dequeue(peer);
        }
        return 0;
}

static int read_file(HttpPeer *peer) {
        _cleanup_free_ char *bytes = xmalloc(WRITE_SIZE);
        ssize_t n = read(peer->file, bytes, MIN(peer->file_rest, WRITE_SIZE));

        if (n <= 0)
                return -1;
        peer->file_rest -= n;
        enqueue(peer, LWS_WRITE_HTTP, bytes, n);
        return 0;
}

static int on_writable(HttpPeer *peer) {
        if ((peer->n_queued == 0 && peer->file_rest > 0 && read_file(peer) < 0) || write_queue(peer) < 0)
                return -1;
        if (peer->state == HTTP_FINISHING)
                set_timer(peer, STALL_TIME);
        if (peer->n_queued > 0 || peer->file_rest > 0 || lws_partial_buffered(peer->wsi))
                return lws_callback_on_writable(peer->wsi) < 0 ? -1 : 0;
        if (peer->on_drained)
                peer->on_drained(peer);
        if (peer->state != HTTP_FINISHING)
                return 0;
        if (peer->closes)
                return -1;

        forget_request(peer);
        peer->state = HTTP_IDLE;
        set_timer(peer, IDLE_TIME);
        return lws_http_transaction_completed(peer->wsi) ? -1 : 0;
}

static void serve(HttpPeer *peer, HttpState state) {
        peer->state = state;
        set_timer(peer, KEEP_ALIVE_TIME);
        peer->route->serve(peer);
}

static int on_timer(HttpPeer *peer) {
        static const char comment[] = ": keep-alive\n\n";

        if (peer->state == HTTP_RECEIVED) {
                serve(peer, HTTP_SERVING);
                return 0;
        }
        if (peer->state != HTTP_STREAMING)
                return peer->state == HTTP_SERVING || peer->state == HTTP_WEBSOCKET ? 0 : -1;
        http_peer_send(peer, comment, strlen(comment));
        set_timer(peer, KEEP_ALIVE_TIME);
        return 0;
}

static int on_head(HttpPeer *peer) {
        size_t length;

        if (peer->state != HTTP_IDLE)
                return -1;
        if (!http_admit(peer, nullptr, &length))
                return 0;
        if (length == 0 && !peer->chunked) {
                serve(peer, HTTP_SERVING);
                return 0;
        }
        peer->state = HTTP_RECEIVING;
        set_timer(peer, STALL_TIME);
        return 0;
}

/* libwebsockets passes a chunked body on as it is, and does not see its end. So it sets a timeout of its own after this
 * callback, which only a later one can lift. */
static void on_chunks(HttpPeer *peer, const char *bytes, size_t n) {
        ChunksState state = chunks_decode(&peer->chunks, bytes, n, &peer->body);

        if (peer->body.length > REQUEST_SIZE_MAX)
                http_refuse_size(peer);
        else if (state == CHUNKS_MALFORMED)
                http_reply_error(peer, HTTP_STATUS_BAD_REQUEST, ERROR_INVALID_PARAMS,
                                 "The body is not in chunks, though Transfer-Encoding says so.");
        else if (state == CHUNKS_ENDED) {
                peer->state = HTTP_RECEIVED;
                set_timer(peer, 1);
        }
}

static void on_body(HttpPeer *peer, const char *bytes, size_t n) {
        if (peer->state == HTTP_RECEIVING && peer->chunked)
                on_chunks(peer, bytes, n);
        else if (peer->state == HTTP_RECEIVING)
                text_add_bytes(&peer->body, bytes, n);
}

/* libwebsockets takes a request that is sent ahead of the previous reply for the end of a body, again and again. */
static int on_body_end(HttpPeer *peer) {
        if (peer->state == HTTP_RECEIVING)
                serve(peer, HTTP_SERVING);
        else if (peer->n_strays++ > 0)
                return -1;
        return 0;
}

static int on_upgrade(HttpPeer *peer, char *protocol) {
        size_t length;

        /* HTTP/2 is only an offer. libwebsockets looks at the header again, and without a name stays with HTTP/1.1. */
        if (strcasecmp(protocol, "h2c") == 0) {
                protocol[0] = '\0';
                return 0;
        }
        peer->closes = true;
        if (peer->state == HTTP_IDLE && http_admit(peer, protocol, &length))
                return 0;
        write_queue(peer);
        return -1;
}

static int on_fragment(HttpPeer *peer, const char *bytes, size_t n) {
        if (peer->body.length + n > REQUEST_SIZE_MAX || is_unwelcome(peer))
                return -1;
        text_add_bytes(&peer->body, bytes ?: "", n);
        if (!lws_is_final_fragment(peer->wsi))
                return 0;
        if (peer->state == HTTP_WEBSOCKET)
                peer->route->on_message(peer, peer->body.data, peer->body.length);
        text_clear(&peer->body);
        return 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length) {
        HttpPeer *peer = wsi ? lws_get_opaque_user_data(wsi) : nullptr;

        if (!peer)
                return 0;
        switch (reason) {
        case LWS_CALLBACK_HTTP:
                return on_head(peer);
        case LWS_CALLBACK_HTTP_BODY:
                on_body(peer, in, length);
                return 0;
        case LWS_CALLBACK_HTTP_BODY_COMPLETION:
                return on_body_end(peer);
        case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
                return on_upgrade(peer, in);
        case LWS_CALLBACK_ESTABLISHED:
                serve(peer, HTTP_WEBSOCKET);
                return 0;
        case LWS_CALLBACK_RECEIVE:
                return on_fragment(peer, in, length);
        case LWS_CALLBACK_HTTP_WRITEABLE:
        case LWS_CALLBACK_SERVER_WRITEABLE:
                return on_writable(peer);
        case LWS_CALLBACK_TIMER:
                return on_timer(peer);
        case LWS_CALLBACK_RAW_ADOPT: /* what it makes of CONNECT */
        case LWS_CALLBACK_RAW_RX:
                return -1;
        case LWS_CALLBACK_CLOSED:
        case LWS_CALLBACK_CLOSED_HTTP:
        case LWS_CALLBACK_WSI_DESTROY:
                peer_free(peer);
                return 0;
        default:
                return 0;
        }
}

struct lws_vhost *http_vhost_new() {
        static const struct lws_protocols protocols[] = {
                { .name = "browseruse", .callback = on_event, .rx_buffer_size = WRITE_SIZE },
                {},
        };
        struct lws_context_creation_info info = {
                .vhost_name = "server",
                .port = CONTEXT_PORT_NO_LISTEN_SERVER,
                .protocols = protocols,
                .keepalive_timeout = IDLE_TIME / SEC,
                .timeout_secs_ah_idle = IDLE_TIME / SEC,
        };

        return lws_create_vhost(loop_websockets(), &info);
}

void http_peer_adopt(Instance *instance, struct lws_vhost *vhost, int fd, HttpPeers *list) {
        struct lws *wsi = lws_adopt_socket_vhost(vhost, fd);

        if (!wsi)
                return;

        HttpPeer *peer = NEW(HttpPeer);
        *peer = (HttpPeer){ .instance = instance, .wsi = wsi, .file = -1, .list = list };
        STAILQ_INIT(&peer->queue);
        TAILQ_INSERT_TAIL(list, peer, link);
        lws_set_opaque_user_data(wsi, peer);
        set_timer(peer, STALL_TIME);
}

void http_peer_close(HttpPeer *peer) {
        struct lws *wsi = peer->wsi;

        write_queue(peer);
        peer_free(peer);
        lws_set_timeout(wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
}
