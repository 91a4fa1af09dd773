/* Keeps each frame's document, and how far it has loaded. The herald is the first to tell of a new document. */

#include "base/strv.h"
#include "engine/bidi/bidi.h"

/* Calls to the old document are not always answered. */
static void set_document(Frame *frame, const char *token) {
        json_object_set_new(frame->notes, "token", json_string(token ?: ""));
        frame_set_document(frame, token);
        wire_abandon(engine_of(frame)->wire, frame);
}

static void commit(Frame *frame, const char *url) {
        json_object_del(frame->notes, "navigation");
        json_object_del(frame->notes, "questioned");
        json_object_del(frame->notes, "load");
        frame_commit(frame, url, true);
        bidi_recall_answer(frame);
}

static void on_document(Frame *frame, const json_t *news) {
        const char *token = json_get_text(news, "token"), *url = json_get_text(news, "url");
        bool asked = json_get_bool(news, "asked");

        /* The empty document that a frame begins with has no address. One also comes with each change of process. */
        if (streq(token, json_get_string(frame->notes, "token")) || (!asked && isempty(url) && frame->document))
                return;
        if (!asked && !isempty(url)) {
                frame_remove_children(frame);
                bidi_drop_orphaned_dialog(frame->surface);
                commit(frame, url);
                json_set_bool(frame->notes, "heralded", true);
                if (json_get_bool(news, "loaded"))
                        frame->phase = LOAD_FINISHED;
                if (!frame->failure) /* a request can succeed and still give an error page */
                        replace_string(&frame->failure, json_get_string(news, "failure"));
        }
        json_set_bool(frame->notes, "sameOrigin", json_get_bool(news, "sameOrigin"));
        set_document(frame, token);
}

static void on_message(Frame *frame, json_t *params) {
        _cleanup_free_ char *text = xstrdup(json_get_text(json_object_get(params, "data"), "value"));
        _cleanup_json_ json_t *news = json_parse_repairing(text, strlen(text), &(json_error_t){});
        const char *wish = json_get_string(news, "wish"), *traversed = json_get_string(news, "traversed");

        if (streq(wish, "tab"))
                surface_wish_link(frame->surface);
        else if (wish)
                frame_wish_navigation(frame);
        else if (json_get_bool(news, "dragging"))
                json_set_bool(frame->surface->top->notes, "dragging", true);
        else if (traversed && !streq(traversed, frame->url))
                frame_commit(frame, traversed, false);
        else if (json_get_string(news, "token"))
                on_document(frame, news);
}

/* An address that is handed to another program starts a navigation that never ends. */
static bool is_loadable(const char *url) {
        STRV_FOREACH(scheme, STRV("http:", "https:", "about:", "data:", "blob:", "file:"))
                if (startswith(url, scheme))
                        return true;
        return false;
}

static void start_navigation(Frame *frame, const json_t *params) {
        json_set_string(frame->notes, "navigation", json_get_text(params, "navigation"));
        frame_start_navigation(frame);
        frame->surface->crashed = false;
}

/* One that the page asks about is told of with the question, without an address, and not again after the answer. */
static void on_started(Frame *frame, json_t *params) {
        const char *url = json_get_string(params, "url");

        if (!url)
                json_set_string(frame->notes, "questioned", json_get_text(params, "navigation"));
        else if (is_loadable(url))
                start_navigation(frame, params);
}

void bidi_resume_navigation(Frame *frame, const json_t *params) {
        if (streq(json_get_string(frame->notes, "questioned"), json_get_text(params, "navigation"))) {
                json_object_del(frame->notes, "questioned");
                start_navigation(frame, params);
        }
}

/* A document that takes over the window of the frame's first one runs no preload script. */
static void on_committed(Frame *frame, json_t *params) {
        const char *url = json_get_text(params, "url");

        if (startswith(url, "about:tabcrashed")) {
                set_document(frame, nullptr);
                surface_crash(frame->surface);
        } else if (json_object_del(frame->notes, "heralded") < 0) {
                commit(frame, url);
                set_document(frame, nullptr);
                bidi_install_scripts(frame);
        }
}

bool bidi_is_navigation(const Frame *frame, const json_t *params) {
        return streq(json_get_string(frame->notes, "navigation"), json_get_text(params, "navigation"));
}

static void on_failed(Frame *frame, json_t *params) {
        if (bidi_is_navigation(frame, params) && frame->navigating_until == FOREVER && !frame->failure)
                frame_abort_navigation(frame);
        else if (!json_object_get(frame->notes, "navigation")) /* the document's loading was stopped */
                frame->phase = LOAD_FINISHED;
}

static void on_navigated_within(Frame *frame, json_t *params) {
        if (bidi_is_navigation(frame, params)) {
                json_object_del(frame->notes, "navigation");
                frame->navigating_until = 0;
        }
        frame_commit(frame, json_get_text(params, "url"), false);
}

static void on_parsed(Frame *frame, json_t *params) {
        frame->phase = MAX(frame->phase, LOAD_PARSED);
}

static void on_loaded(Frame *frame, json_t *params) {
        frame->phase = LOAD_FINISHED;
}

const BidiHandler bidi_frame_events[] = {
        { "script.message", on_message },
        { "browsingContext.navigationStarted", on_started },
        { "browsingContext.navigationCommitted", on_committed },
        { "browsingContext.navigationFailed", on_failed },
        { "browsingContext.fragmentNavigated", on_navigated_within },
        { "browsingContext.historyUpdated", on_navigated_within },
        { "browsingContext.domContentLoaded", on_parsed },
        { "browsingContext.load", on_loaded },
        {},
};
