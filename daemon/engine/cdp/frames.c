/* Keeps the tree of frames, their documents and how far they have loaded. */

#include "engine/cdp/cdp.h"

static Frame *frame_of(const Session *session, const json_t *params) {
        return surface_find_frame(session->surface, json_get_string(params, "frameId"));
}

/* The session that tells of a frame's document is the one that reaches it. */
static Frame *claim_frame(Session *session, const char *id, const char *parent_id) {
        Frame *frame = surface_find_frame(session->surface, id);
        Frame *parent = surface_find_frame(session->surface, parent_id);

        if (!frame && parent && id)
                frame = frame_new(parent, id);
        if (frame && frame->link != session) {
                frame->link = session;
                frame_set_document(frame, false);
        }
        return frame;
}

static char *url_of(const json_t *info) {
        const char *unreachable = json_get_string(info, "unreachableUrl");

        return unreachable ? xstrdup(unreachable)
                           : xasprintf("%s%s", json_get_text(info, "url"), json_get_text(info, "urlFragment"));
}

static void take_tree(Session *session, const json_t *tree) {
        const json_t *info = json_object_get(tree, "frame");
        Frame *frame = claim_frame(session, json_get_string(info, "id"), json_get_string(info, "parentId"));

        /* The empty document that a frame begins with has the address ":" or none. */
        if (frame && !frame->url && strlen(json_get_text(info, "url")) > 1)
                frame->url = url_of(info);
        JSON_FOREACH(child, json_object_get(tree, "childFrames"))
                take_tree(session, child);
}

static void follow_frames_again(Session *session);

/* What an inner process told of its frames before their parent was known has been dropped. */
static void on_tree(void *userdata, json_t *reply) {
        Session *session = userdata;

        if (!reply)
                return;
        take_tree(session, json_object_get(json_object_get(reply, "result"), "frameTree"));
        SESSION_FOREACH(inner, session->surface)
                if (inner->parent == session && !surface_find_frame(session->surface, inner->root_id))
                        follow_frames_again(inner);
}

/* Enabling replays the state of each frame, so the tree must be known first. */
static void follow_frames(Session *session) {
        cdp_send_raw(session, "Page.getFrameTree", nullptr, on_tree, session);
        cdp_post(session, "Page.setLifecycleEventsEnabled", json_pack("{sb}", "enabled", true));
        cdp_post(session, "Runtime.enable", nullptr);
}

void cdp_follow_page(Session *session) {
        cdp_post(session, "Page.enable", nullptr);
        follow_frames(session);
        cdp_post(session, "Page.addScriptToEvaluateOnNewDocument",
                 json_pack("{ss ss sb}", "source", page_script, "worldName", CDP_WORLD, "runImmediately", true));
}

static void follow_frames_again(Session *session) {
        cdp_post(session, "Runtime.disable", nullptr);
        follow_frames(session);
}

static void on_attached(Session *session, json_t *params) {
        claim_frame(session, json_get_string(params, "frameId"), json_get_string(params, "parentFrameId"));
}

static void on_detached(Session *session, json_t *params) {
        Frame *frame = frame_of(session, params);

        /* On a swap the frame lives on in another process. */
        if (frame && frame->parent && !streq(json_get_string(params, "reason"), "swap"))
                frame_remove(frame);
}

/* A navigation that starts while another commits goes on afterwards, even if it is that of the page that was left. So
 * the first has not arrived for good. */
static void commit(Frame *frame, const char *id, const char *url) {
        bool overtaken =
                frame->navigating_until == FOREVER && streq(id, json_get_string(frame->notes, "earlierRequest"));

        frame_remove_children(frame);
        frame_commit(frame, url, true);
        frame_note_outcome(frame, id, !overtaken);
        json_set_bool(frame->notes, "overtaken", overtaken);
        if (overtaken)
                frame->navigating_until = FOREVER;
        else
                json_object_del(frame->notes, "request");
}

static void on_navigated(Session *session, json_t *params) {
        const json_t *info = json_object_get(params, "frame");
        Frame *frame = claim_frame(session, json_get_string(info, "id"), json_get_string(info, "parentId"));
        _cleanup_free_ char *url = url_of(info);

        if (!frame)
                return;
        commit(frame, json_get_text(info, "loaderId"), url);
        /* The close went with the old document. Now is the best time for another, before the new one can navigate. */
        if (json_object_get(session->cdp->engine.closing, frame->id))
                future_unref(cdp_try_closing(&session->cdp->engine, frame->id));
        /* Such a page brings its frames along without a word. */
        if (streq(json_get_string(params, "type"), "BackForwardCacheRestore")) {
                frame->phase = LOAD_FINISHED;
                follow_frames_again(session);
        }
}

static void on_navigated_within(Session *session, json_t *params) {
        Frame *frame = frame_of(session, params);

        if (frame)
                frame_commit(frame, json_get_text(params, "url"), false);
}

static void on_navigation_requested(Session *session, json_t *params) {
        Frame *frame = frame_of(session, params);
        const char *disposition = json_get_string(params, "disposition");

        if (STR_IN_SET(disposition, "newTab", "newWindow"))
                surface_wish_link(session->surface);
        else if (frame && streq(disposition, "currentTab"))
                frame_wish_navigation(frame);
}

static void on_lifecycle(Session *session, json_t *params) {
        Frame *frame = frame_of(session, params);
        const char *name = json_get_string(params, "name");

        if (frame && streq(name, "load"))
                frame->phase = LOAD_FINISHED;
        else if (frame && streq(name, "DOMContentLoaded"))
                frame->phase = MAX(frame->phase, LOAD_PARSED);
}

/* A document whose loading is stopped fires no load event. Nor need anything else tell that the navigation which had
 * overtaken it has come to nothing. */
static void on_stopped(Session *session, json_t *params) {
        Frame *frame = frame_of(session, params);

        if (!frame || frame->link != session)
                return;
        frame->phase = LOAD_FINISHED;
        if (json_get_bool(frame->notes, "overtaken") && frame->navigating_until == FOREVER)
                frame_abort_navigation(frame);
        json_object_del(frame->notes, "overtaken");
}

static void on_context_created(Session *session, json_t *params) {
        json_t *context = json_object_get(params, "context");
        Frame *frame = frame_of(session, json_object_get(context, "auxData"));

        if (frame && json_get_bool(json_object_get(context, "auxData"), "isDefault"))
                json_set_string(frame->notes, "ownWorld", json_get_string(context, "uniqueId"));
        if (!frame || !streq(json_get_string(context, "name"), CDP_WORLD))
                return;
        if (frame->document && json_equal(json_object_get(frame->notes, "context"), context))
                return;
        frame->link = session;
        json_object_set(frame->notes, "context", context);
        frame_set_document(frame, true);
}

/* Without an id, all of the session's contexts are gone. */
static void on_context_destroyed(Session *session, json_t *params) {
        const char *id = json_get_string(params, "executionContextUniqueId");
        Frame *frame;

        TAILQ_FOREACH(frame, &session->surface->frames, surface_link)
                if (frame->link == session &&
                    (!id || streq(id, json_get_string(json_object_get(frame->notes, "context"), "uniqueId"))))
                        frame_set_document(frame, false);
}

const EventHandler cdp_frame_events[] = {
        { "Page.frameAttached", on_attached },
        { "Page.frameDetached", on_detached },
        { "Page.frameNavigated", on_navigated },
        { "Page.navigatedWithinDocument", on_navigated_within },
        { "Page.frameRequestedNavigation", on_navigation_requested },
        { "Page.lifecycleEvent", on_lifecycle },
        { "Page.frameStoppedLoading", on_stopped },
        { "Runtime.executionContextCreated", on_context_created },
        { "Runtime.executionContextDestroyed", on_context_destroyed },
        { "Runtime.executionContextsCleared", on_context_destroyed },
        {},
};
