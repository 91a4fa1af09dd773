#include "engine/cdp/cdp.h"

Session *session_new(Cdp *cdp, const char *id, Surface *surface, const char *root_id) {
        Session *session = NEW(Session);

        session->cdp = cdp;
        session->id = xstrdup(id);
        session->surface = surface_ref(surface);
        session->root_id = xstrdup(root_id);
        TAILQ_INSERT_TAIL(&cdp->sessions, session, link);
        return session;
}

static Session *first_child(Session *parent) {
        Session *session = parent;

        while (session && session->parent != parent)
                session = TAILQ_NEXT(session, link);
        return session;
}

void session_free(Session *session) {
        Frame *frame;

        for (Session *child; (child = first_child(session));)
                session_free(child);
        /* A frame that loses its process is reached through its parent again. */
        TAILQ_FOREACH(frame, &session->surface->frames, surface_link)
                if (frame->link == session) {
                        frame->link = frame->parent ? frame->parent->link : nullptr;
                        frame_set_document(frame, false);
                }
        wire_abandon(session->cdp->engine.wire, session);
        TAILQ_REMOVE(&session->cdp->sessions, session, link);
        condition_signal(&session->surface->changed);
        surface_unref(session->surface);
        json_decref(session->heard);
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

static json_t *make_message(const Session *session, const char *method, json_t *params) {
        return json_pack("{ss so* ss*}", "method", method, "params", params, "sessionId",
                         session ? session->id : nullptr);
}

void cdp_send_raw(Session *session, const char *method, json_t *params, WireReply callback, void *userdata) {
        wire_send(session ? session->cdp->engine.wire : nullptr, make_message(session, method, params), session,
                  callback, userdata);
}

void cdp_post(Session *session, const char *method, json_t *params) {
        cdp_send_raw(session, method, params, nullptr, nullptr);
}

void cdp_send_part(Session *session, const char *method, json_t *params, Future *future, Decoder decoder) {
        engine_send(session ? &session->cdp->engine : nullptr, make_message(session, method, params), session, future,
                    decoder);
}

void cdp_send_setting(Session *session, const char *method, json_t *params, Future *future, Decoder decoder) {
        if (session->parent)
                cdp_post(session, method, params);
        else
                cdp_send_part(session, method, params, future, decoder);
}

Future *cdp_send(Session *session, const char *method, json_t *params, Decoder decoder) {
        Future *future = future_new();

        cdp_send_part(session, method, params, future, decoder);
        return future;
}

int cdp_call(Request *request, Session *session, const char *method, json_t *params, json_t **ret) {
        return future_await(request, cdp_send(session, method, params, nullptr), "the browser to answer", ret);
}
