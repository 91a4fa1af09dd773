/* POST /command, answered at its end or as a stream. */

#include "commands/dispatch.h"
#include "frontend/envelope.h"
#include "frontend/http/reply.h"
#include "frontend/http/routes.h"

typedef struct Call {
        HttpPeer *peer; /* nullptr once it has left */
        EventListener listener;
} Call;

static bool is_last(const Event *event) {
        return STR_IN_SET(event->type, "done", "error");
}

/* The caller gets what the summary leaves out. */
static void add_details(json_t *data, const Event *event, const Request *source) {
        bool ends_step = json_object_get(data, "result");

        if (ends_step)
                json_object_set(data, "result", source->data);
        if (is_last(event))
                json_object_update_new(data, request_envelope(source));
        if ((ends_step || is_last(event)) && source->error.code)
                json_set_string(data, "message", source->error.message);
}

static void on_event(EventListener *listener, const Event *event, const Request *source) {
        HttpPeer *peer = listener->userdata;

        if (!source || request_root(source) != peer->request)
                return;

        _cleanup_json_ json_t *data = json_copy(event->data);
        add_details(data, event, source);
        http_stream_send(peer, 0, event->type, data);
}

static void on_close(HttpPeer *peer) {
        Call *call = peer->userdata;

        call->peer = nullptr;
        event_listener_remove(&call->listener);
        request_interrupt(peer->request, ERROR_CANCELLED, "The caller has left.");
}

static void call_finish(Request *request) {
        _cleanup_free_ Call *call = request->userdata;

        event_listener_remove(&call->listener);
        if (call->peer && call->peer->wants_events)
                http_peer_finish(call->peer);
        else if (call->peer)
                http_reply_envelope(call->peer, request);
}

static int read_body(HttpPeer *peer, Request *request, char **ret_method) {
        if (strlen(text_string(&peer->body)) < peer->body.length)
                return request_fail(request, ERROR_INVALID_PARAMS, "The request holds a NUL. Send JSON in UTF-8.");
        return envelope_parse(request, text_string(&peer->body), ret_method);
}

void http_serve_command(HttpPeer *peer) {
        _cleanup_(request_freep) Request *request = request_new(nullptr, nullptr);
        _cleanup_free_ char *method = nullptr;

        if (read_body(peer, request, &method) < 0) {
                http_reply_envelope(peer, request);
                return;
        }
        text_clear(&peer->body);

        Call *call = request->userdata = peer->userdata = NEW(Call);
        *call = (Call){ .peer = peer, .listener = { .on_event = on_event, .userdata = peer } };
        peer->request = request;
        peer->on_close = on_close;
        if (peer->wants_events) {
                http_stream_begin(peer);
                event_log_listen(&peer->instance->events, &call->listener);
        }
        dispatch(peer->instance, method, TAKE_PTR(request), TIMEOUT_DEFAULT_MS, call_finish);
}
