/* GET /events: the event log as a stream. */

#include "frontend/http/reply.h"
#include "frontend/http/routes.h"

static void on_event(EventListener *listener, const Event *event, const Request *source) {
        http_stream_send(listener->userdata, event->id, event->type, event->data);
}

static void on_close(HttpPeer *peer) {
        event_listener_remove(peer->userdata);
        free(peer->userdata);
}

void http_serve_events(HttpPeer *peer) {
        EventLog *log = &peer->instance->events;

        http_stream_begin(peer);
        if (peer->head_only) {
                http_peer_finish(peer);
                return;
        }

        EventListener *listener = peer->userdata = NEW(EventListener);
        *listener = (EventListener){ .on_event = on_event, .userdata = peer };
        peer->on_close = on_close;
        for (const Event *event = event_log_after(log, peer->last_event_id); event;
             event = event_log_after(log, event->id))
                on_event(listener, event, nullptr);
        event_log_listen(log, listener);
}
