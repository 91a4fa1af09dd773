/* What is asked of a tab as a whole: navigation, and the file choosers and windows that it opens. */

#include "engine/cdp/cdp.h"

static Future *send_to_tab(Surface *surface, const char *method, json_t *params) {
        return cdp_send(surface->top->link, method, params, nullptr);
}

Future *cdp_activate_tab(Surface *surface) {
        return send_to_tab(surface, "Page.bringToFront", nullptr);
}

static void decode_navigation(Future *future, json_t *reply) {
        const json_t *result = json_object_get(reply, "result");
        const char *reason = reply_error(reply) ?: json_get_string(result, "errorText");
        const char *id = json_get_string(result, "loaderId");

        if (isempty(reason))
                resolve_course(future, id ? COURSE_NAMED : COURSE_STARTED, id);
        else if (json_get_bool(result, "isDownload") && streq(reason, "net::ERR_ABORTED"))
                resolve_course(future, COURSE_DOWNLOAD, nullptr);
        else
                resolve_course(future, COURSE_FAILED, reason);
}

typedef struct Departure {
        Session *session;
        const char *method;
        json_t *params;
        Future *future;
} Departure;

static void on_set_up(void *userdata, json_t *reply) {
        _cleanup_free_ Departure *departure = userdata;

        cdp_send_part(reply ? departure->session : nullptr, departure->method, departure->params, departure->future,
                      decode_navigation);
        future_resolve(departure->future, nullptr);
}

/* A navigation that overtakes the set-up of a new tab hangs or crashes its renderer, so the first one follows a
 * round trip. A popup is held until it is set up. */
static Future *depart(Surface *surface, const char *method, json_t *params) {
        Frame *top = surface->top;

        if (top->n_commits + top->n_aborts > 0 || top->navigating_until || surface->opener_id || surface->crashed)
                return cdp_send(top->link, method, params, decode_navigation);

        Future *future = future_new();
        Departure *departure = NEW(Departure);
        *departure = (Departure){ top->link, method, params, future_expect(future) };
        cdp_send_raw(top->link, "Runtime.getIsolateId", nullptr, on_set_up, departure);
        return future;
}

Future *cdp_navigate(Surface *surface, const char *url) {
        return depart(surface, "Page.navigate", json_pack("{ss}", "url", url));
}

Future *cdp_reload(Surface *surface) {
        return depart(surface, "Page.reload", nullptr);
}

int cdp_traverse(Request *request, Surface *surface, int delta) {
        _cleanup_json_ json_t *history = nullptr;

        int r = cdp_call(request, surface->top->link, "Page.getNavigationHistory", nullptr, &history);
        if (r < 0)
                return r;

        json_t *entry =
                json_array_get(json_object_get(history, "entries"), json_get_integer(history, "currentIndex") + delta);
        if (!entry)
                return request_fail(request, ERROR_ACTION_FAILED, "The tab's history ends here.");
        return cdp_call(request, surface->top->link, "Page.navigateToHistoryEntry",
                        json_pack("{sI}", "entryId", json_get_integer(entry, "id")), nullptr);
}

Future *cdp_stop_loading(Surface *surface) {
        return send_to_tab(surface, "Page.stopLoading", nullptr);
}

Future *cdp_catch_chooser(Surface *surface, bool on) {
        SESSION_FOREACH(session, surface)
                cdp_post(session, "Page.setInterceptFileChooserDialog", json_pack("{sb}", "enabled", on));
        return surface_expect_chooser(surface, on);
}

static void on_chooser(Session *session, json_t *params) {
        surface_offer_chooser(session->surface, json_pack("{sb ss sI}", "multiple",
                                                          streq(json_get_string(params, "mode"), "selectMultiple"),
                                                          "frame", json_get_text(params, "frameId"), "node",
                                                          json_get_integer(params, "backendNodeId")));
}

Future *cdp_answer_chooser(Surface *surface, json_t *chooser, json_t *paths) {
        Frame *frame = surface_find_frame(surface, json_get_string(chooser, "frame"));

        if (!json_get_integer(chooser, "node"))
                return future_new_failed(ERROR_UNSUPPORTED,
                                         "The page asks with showOpenFilePicker(), which only a person can answer. "
                                         "Look for a file input on the page, or use handoff.");
        return cdp_send(frame ? frame->link : nullptr, "DOM.setFileInputFiles",
                        json_pack("{sO sI}", "files", paths, "backendNodeId", json_get_integer(chooser, "node")),
                        nullptr);
}

static void on_window_open(Session *session, json_t *params) {
        session->surface->popup_due_until = now() + WISH_LIFETIME;
        json_set_bool(session->surface->top->notes, "opensLink", false);
}

static void on_exception(Session *session, json_t *params) {
        _cleanup_free_ char *text = cdp_describe_exception(json_object_get(params, "exceptionDetails"));

        surface_emit(session->surface, &(SurfaceEvent){ .type = SURFACE_PAGE_ERROR, .text = text });
}

const EventHandler cdp_page_events[] = {
        { "Page.fileChooserOpened", on_chooser },
        { "Page.windowOpen", on_window_open },
        { "Runtime.exceptionThrown", on_exception },
        {},
};
