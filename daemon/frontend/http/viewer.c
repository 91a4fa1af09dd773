/* The connection of a viewer page. task/viewer.h has what is said on it. */

#include "task/viewer.h"

#include <libwebsockets.h>

#include "frontend/http/reply.h"
#include "frontend/http/routes.h"
#include "task/ticket.h"

void http_serve_ticket(HttpPeer *peer) {
        _cleanup_json_ json_t *pass = ticket_redeem(peer->instance, strrchr(peer->path, '/') + 1);

        if (pass)
                http_reply_json(peer, HTTP_STATUS_OK, pass);
        else
                http_reply_error(peer, HTTP_STATUS_UNAUTHORIZED, ERROR_POLICY_DENIED,
                                 "The link is used up or too old. Get another with `browserusectl view`.");
}

static void send_next(HttpPeer *peer) {
        _cleanup_json_ json_t *message = peer->n_queued == 0 ? viewer_next(peer->userdata) : nullptr;
        _cleanup_(text_clear) Text text = {};

        if (!message)
                return;
        text_add_json(&text, message);
        http_peer_send(peer, text.data, text.length);
}

static void on_news(void *peer) {
        send_next(peer);
}

static void on_close(HttpPeer *peer) {
        viewer_free(peer->userdata);
}

void http_serve_viewer(HttpPeer *peer) {
        peer->userdata = viewer_new(peer->instance, on_news, peer);
        peer->on_drained = send_next;
        peer->on_close = on_close;
}

void http_hear_viewer(HttpPeer *peer, char *bytes, size_t n) {
        _cleanup_json_ json_t *message = json_parse_repairing(bytes, n, nullptr);

        if (!viewer_receive(peer->userdata, message))
                http_peer_drop(peer);
}
