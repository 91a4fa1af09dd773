#include "engine/cdp/cdp.h"

typedef struct Part {
        Future *future;
        Decoder decoder;
        const Engine *engine;
} Part;

Session *session_new(Cdp *cdp, const char *id, Surface *surface, const char *root_id) {
        Session *session = NEW(Session);

        session->cdp = cdp;
        session->id = xstrdup(id);
        session->surface = surface_ref(surface);
        session->root_id = xstrdup(root_id);
        TAILQ_INSERT_TAIL(&cdp->sessions, session, link);
        return session;
}

void session_free(Session *session) {
        Frame *frame;

        /* A frame that loses its process is reached through its parent again. */
        TAILQ_FOREACH(frame, &session->surface->frames, surface_link)
                if (frame->link == session) {
                        frame->link = frame->parent ? frame->parent->link : NULL;
                        frame_set_document(frame, false);
                }
        wire_abandon(session->cdp->engine.wire, session);
        TAILQ_REMOVE(&session->cdp->sessions, session, link);
        condition_signal(&session->surface->changed);
        surface_unref(session->surface);
        free(session->id);
        free(session->root_id);
        free(session);
}

Session *session_find(Cdp *cdp, const char *id) {
        Session *session;

        if (!id)
                return &cdp->browser;
        TAILQ_FOREACH(session, &cdp->sessions, link)
                if (streq(session->id, id))
                        break;
        return session;
}

void cdp_send_raw(Session *session, const char *method, json_t *params, WireReply callback, void *userdata) {
        json_t *message = json_pack("{ss so* ss*}", "method", method, "params", params, "sessionId",
                                    session ? session->id : NULL);

        wire_send(session ? session->cdp->engine.wire : NULL, message, session, callback, userdata);
}

void cdp_post(Session *session, const char *method, json_t *params) {
        cdp_send_raw(session, method, params, NULL, NULL);
}

const char *cdp_error_message(const json_t *reply) {
        return json_get_string(json_object_get(reply, "error"), "message") ?: json_get_string(reply, WIRE_UNREADABLE);
}

static void decode_result(Future *future, json_t *reply) {
        if (cdp_error_message(reply)) {
                _cleanup_free_ char *message = xasprintf("The browser refused: %s.", cdp_error_message(reply));
                future_reject(future, ERROR_ACTION_FAILED, message);
        } else
                future_resolve(future, json_incref(json_object_get(reply, "result")));
}

static void on_reply(void *userdata, json_t *reply) {
        _cleanup_free_ Part *part = userdata;

        if (reply)
                part->decoder(part->future, reply);
        else if (part->engine && part->engine->gone)
                future_reject(part->future, ERROR_BROWSER_GONE, "The browser is gone. Close the task and start again.");
        else
                future_reject(part->future, ERROR_STALE_ELEMENT, "The document is gone. Take a new snapshot.");
}

void cdp_send_part(Session *session, const char *method, json_t *params, Future *future, Decoder decoder) {
        Part *part = NEW(Part);

        *part = (Part){ future_expect(future), decoder ?: decode_result, session ? &session->cdp->engine : NULL };
        cdp_send_raw(session, method, params, on_reply, part);
}

Future *cdp_send(Session *session, const char *method, json_t *params, Decoder decoder) {
        Future *future = future_new();

        cdp_send_part(session, method, params, future, decoder);
        return future;
}

int cdp_call(Request *request, Session *session, const char *method, json_t *params, json_t **ret) {
        return future_await(request, cdp_send(session, method, params, NULL), "the browser to answer", ret);
}
