/* Tabs and the processes of their frames: which are ours, and what a session on one is set up for. */

#include "engine/cdp/cdp.h"

static void set_up_session(Session *session) {
        cdp_follow_page(session);
        cdp_post(session, "Network.enable",
                 json_pack("{si si si}", "maxTotalBufferSize", 16 * BODY_MAX, "maxResourceBufferSize", BODY_MAX,
                           "maxPostDataSize", POSTED_MAX));
        cdp_post(session, "Log.enable", nullptr);
        /* A service worker that is held at its start and then let go never runs. */
        cdp_post(session, "Target.setAutoAttach",
                 json_pack("{sb sb sb s[{ss sb} {}]}", "autoAttach", true, "waitForDebuggerOnStart", true, "flatten",
                           true, "filter", "type", "service_worker", "exclude", true));
        future_unref(cdp_hold_requests(session));
        /* Also keeps a tab in the background from being throttled. */
        cdp_post(session, "Emulation.setFocusEmulationEnabled", json_pack("{sb}", "enabled", true));
}

/* A popup is adopted before it runs, so that its task's settings hold from its first script on. */
static void follow_tab(Cdp *cdp, const char *session_id, const char *target_id, Surface *opener) {
        Surface *surface = surface_new(&cdp->engine, target_id);
        Session *session = session_new(cdp, session_id, surface, target_id);

        surface->top->link = session;
        set_up_session(session);
        cdp_guard_certificates(session);
        if (cdp->engine.options.viewport.width > 0)
                future_unref(cdp_resize(surface, cdp->engine.options.viewport));
        if (opener)
                surface_adopt_popup(opener, surface);
        cdp_post(session, "Runtime.runIfWaitingForDebugger", nullptr);
}

static void follow_frame(Session *parent, const char *session_id, const char *target_id) {
        Session *session = session_new(parent->cdp, session_id, parent->surface, target_id);

        session->parent = parent;
        set_up_session(session);
        cdp_emulate_in(session);
        cdp_post(session, "Runtime.runIfWaitingForDebugger", nullptr);
}

static void let_go(Session *parent, const char *session_id) {
        cdp_post(&(Session){ .cdp = parent->cdp, .id = (char *) session_id }, "Runtime.runIfWaitingForDebugger",
                 nullptr);
        cdp_post(parent, "Target.detachFromTarget", json_pack("{ss}", "sessionId", session_id));
}

static Surface *find_opener(Cdp *cdp, const json_t *info) {
        const char *id = json_get_string(info, "openerId");

        return id ? engine_find_surface(&cdp->engine, id) : engine_find_link_opener(&cdp->engine);
}

static void place_tab(Cdp *cdp, const json_t *attachment) {
        const json_t *info = json_object_get(attachment, "targetInfo");
        const char *session_id = json_get_text(attachment, "sessionId");
        Surface *opener = json_get_bool(attachment, "waitingForDebugger") ? find_opener(cdp, info) : nullptr;

        if (opener && !json_get_string(info, "subtype"))
                follow_tab(cdp, session_id, json_get_text(info, "targetId"), opener);
        else
                let_go(&cdp->browser, session_id);
}

static void on_attached(Session *session, json_t *params) {
        const json_t *info = json_object_get(params, "targetInfo");
        const char *target_id = json_get_text(info, "targetId");
        Cdp *cdp = session->cdp;

        if (session->surface && streq(json_get_string(info, "type"), "iframe"))
                follow_frame(session, json_get_text(params, "sessionId"), target_id);
        else if (session->surface)
                let_go(session, json_get_text(params, "sessionId"));
        else if (cdp->n_opening > 0 && !json_get_string(info, "openerId"))
                json_object_set(cdp->strangers, target_id, params);
        else
                place_tab(cdp, params);
}

static void forget_tab(Session *session) {
        surface_close(session->surface);
        session_free(session);
}

static void on_detached(Session *parent, json_t *params) {
        Session *session = session_find(parent->cdp, json_get_text(params, "sessionId"));

        if (!session)
                json_object_del(parent->cdp->strangers, json_get_text(params, "targetId"));
        else if (!session->parent)
                forget_tab(session);
        else
                session_free(session);
}

static void on_crashed(Session *session, json_t *params) {
        Frame *root = surface_find_frame(session->surface, session->root_id);

        if (root == session->surface->top)
                surface_crash(session->surface);
        else if (root) {
                frame_remove_children(root);
                frame_set_document(root, false);
        }
        wire_abandon(session->cdp->engine.wire, session);
}

static void on_revived(Session *session, json_t *params) {
        session->surface->crashed = false;
}

const EventHandler cdp_target_events[] = {
        { "Target.attachedToTarget", on_attached },
        { "Target.detachedFromTarget", on_detached },
        { "Inspector.targetCrashed", on_crashed },
        { "Inspector.targetReloadedAfterCrash", on_revived },
        {},
};

typedef struct Opening {
        Cdp *cdp;
        Future *future;
} Opening;

/* Runs also if the request has given up, in which case nobody else holds the future and the tab is not wanted. */
static void on_created(void *userdata, json_t *reply) {
        _cleanup_free_ Opening *opening = userdata;
        Cdp *cdp = opening->cdp;
        const char *id = json_get_string(json_object_get(reply, "result"), "targetId"), *key;
        json_t *attachment = json_object_get(cdp->strangers, id);

        if (!attachment)
                future_reject(opening->future, ERROR_BROWSER_GONE,
                              "The browser did not open a tab. Close it and start again.");
        else {
                if (opening->future->n_ref > 1)
                        follow_tab(cdp, json_get_text(attachment, "sessionId"), id, nullptr);
                else
                        future_unref(engine_close_tab(&cdp->engine, id));
                future_resolve(opening->future, json_string(id));
                json_object_del(cdp->strangers, id);
        }

        if (--cdp->n_opening > 0 || cdp->engine.gone)
                return;
        json_object_foreach(cdp->strangers, key, attachment)
                place_tab(cdp, attachment);
        json_object_clear(cdp->strangers);
}

int cdp_open_tab(Request *request, Engine *engine, const char *context, Surface **ret) {
        Cdp *cdp = (Cdp *) engine;
        Opening *opening = NEW(Opening);
        _cleanup_future_ Future *future = future_new();

        *opening = (Opening){ cdp, future_expect(future) };
        cdp->n_opening++;
        cdp_send_raw(&cdp->browser, "Target.createTarget",
                     json_pack("{ss ss*}", "url", "about:blank", "browserContextId", context), on_created, opening);

        int r = future_wait_until(request, future, FOREVER, "a new tab");
        if (r < 0) {
                if (future->value)
                        future_unref(engine_close_tab(engine, json_string_value(future->value)));
                return r;
        }

        Surface *surface = engine_find_surface(engine, json_string_value(future->value));
        if (!surface)
                return request_fail(request, ERROR_BROWSER_GONE, "The new tab was closed at once. Start again.");
        *ret = surface_ref(surface);
        return 0;
}

static void decode_absence(Future *future, json_t *reply) {
        future_resolve(future, json_boolean(reply_error(reply)));
}

Future *cdp_try_closing(Engine *engine, const char *id) {
        return cdp_send(browser_session(engine), "Target.closeTarget", json_pack("{ss}", "targetId", id),
                        decode_absence);
}

void cdp_release_tab(Surface *surface) {
        Session *session = surface->top->link;

        if (!session)
                return;
        cdp_post(&session->cdp->browser, "Target.detachFromTarget", json_pack("{ss}", "sessionId", session->id));
        forget_tab(session);
}

int cdp_open_context(Request *request, Engine *engine, char **ret_id) {
        _cleanup_json_ json_t *result = nullptr;

        int r = cdp_call(request, browser_session(engine), "Target.createBrowserContext",
                         json_pack("{sb}", "disposeOnDetach", true), &result);
        if (r < 0)
                return r;
        *ret_id = xstrdup(json_get_text(result, "browserContextId"));
        json_set_bool(((Cdp *) engine)->contexts, *ret_id, true);
        if (engine->options.download_dir)
                future_unref(cdp_catch_downloads(engine, *ret_id));
        return 0;
}

Future *cdp_close_context(Engine *engine, const char *id) {
        json_object_del(((Cdp *) engine)->contexts, id);
        return cdp_send(browser_session(engine), "Target.disposeBrowserContext",
                        json_pack("{ss}", "browserContextId", id), nullptr);
}
