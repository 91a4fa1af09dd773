/* What is asked of a tab as a whole: navigation, its size, and the dialogs that it opens. */

#include "engine/bidi/bidi.h"

Future *bidi_activate_tab(Surface *surface) {
        if (surface->engine)
                replace_string(&((Bidi *) surface->engine)->front, surface->id);
        return bidi_send_to(surface->top, "browsingContext.activate", nullptr);
}

json_t *bidi_viewport(Viewport viewport) {
        return viewport.width ? json_pack("{si si}", "width", viewport.width, "height", viewport.height) : json_null();
}

Future *bidi_resize(Surface *surface, Viewport viewport) {
        return bidi_send_to(surface->top, "browsingContext.setViewport",
                            json_pack("{so}", "viewport", bidi_viewport(viewport)));
}

/* The reply comes once the navigation has committed, or has become a download; but it can overtake the news of either.
 */
static void on_navigated(const Errand *errand, json_t *reply) {
        const char *reason = startswith(reply_error(reply), "Error: ") ?: reply_error(reply);
        bool overlapped = streq(reason, "NS_BINDING_ABORTED") || startswith(reason, "A new navigation interrupted");

        if (reason)
                resolve_course(errand->future, overlapped ? COURSE_DOUBTFUL : COURSE_FAILED, reason);
        else if (bidi_is_navigation(errand->frame, json_object_get(reply, "result")))
                resolve_course(errand->future, COURSE_ENDED, nullptr);
        else
                resolve_course(errand->future, COURSE_STARTED, nullptr);
}

Future *bidi_navigate(Surface *surface, const char *url) {
        /* Firefox lets no request for a file be intercepted. */
        if (startswith(url, "file:"))
                return future_new_failed(ERROR_UNSUPPORTED,
                                         "Firefox cannot keep a file's links and frames within fileDirs. Serve the "
                                         "file over HTTP, or use a Chromium browser.");
        Future *future = future_new();

        bidi_send_errand("browsingContext.navigate", json_pack("{ss ss}", "context", surface->id, "url", url),
                         (Errand){ on_navigated, surface->top, future, nullptr });
        return future;
}

/* A reload that fails shows in the frame, as any navigation does. */
static void on_reloaded(const Errand *errand, json_t *reply) {
        future_resolve(errand->future, nullptr);
}

Future *bidi_reload(Surface *surface) {
        Future *future = future_new();

        bidi_send_errand("browsingContext.reload", json_pack("{ss}", "context", surface->id),
                         (Errand){ on_reloaded, surface->top, future, nullptr });
        return future;
}

/* Firefox also reports an error if the entry merely takes a while to load. */
static void on_traversed(const Errand *errand, json_t *reply) {
        if (streq(json_get_string(reply, "error"), "no such history entry"))
                future_reject(errand->future, ERROR_ACTION_FAILED, "The tab's history ends here.");
        else
                future_resolve(errand->future, nullptr);
}

int bidi_traverse(Request *request, Surface *surface, int delta) {
        Future *future = future_new();

        bidi_send_errand("browsingContext.traverseHistory",
                         json_pack("{ss si}", "context", surface->id, "delta", delta),
                         (Errand){ on_traversed, surface->top, future, nullptr });
        return future_await(request, future, "the browser to answer", nullptr);
}

Future *bidi_stop_loading(Surface *surface) {
        return bidi_send(surface->engine, "script.evaluate", bidi_sandbox_params(surface->top, "stop()"));
}

static void on_chooser(Frame *frame, json_t *params) {
        surface_offer_chooser(frame->surface, json_incref(params));
}

Future *bidi_answer_chooser(Surface *surface, json_t *chooser, json_t *paths) {
        return bidi_replace_files(surface_find_frame(surface, json_get_string(chooser, "context")),
                                  json_object_get(chooser, "element"), paths);
}

Future *bidi_answer_dialog(Surface *surface, bool accept, const char *text) {
        return bidi_send_to(surface->top, "browsingContext.handleUserPrompt",
                            json_pack("{sb ss*}", "accept", accept, "userText", text));
}

static void on_dialog_opened(Frame *frame, json_t *params) {
        json_set_string(frame->surface->top->notes, "asker", frame->id);
        surface_open_dialog(frame->surface, json_get_text(params, "type"), json_get_text(params, "message"),
                            json_get_text(params, "defaultValue"));
}

static void on_dialog_closed(Frame *frame, json_t *params) {
        surface_end_dialog(frame->surface, json_get_bool(params, "accepted"));
}

/* Its closing is told only after its frame has gone. */
void bidi_drop_orphaned_dialog(Surface *surface) {
        if (surface->dialog.type && !surface_find_frame(surface, json_get_string(surface->top->notes, "asker")))
                surface_close_dialog(surface);
}

static void on_log(Frame *frame, json_t *params) {
        if (streq(json_get_string(params, "type"), "javascript") && streq(json_get_string(params, "level"), "error"))
                surface_emit(frame->surface,
                             &(SurfaceEvent){ .type = SURFACE_PAGE_ERROR, .text = json_get_text(params, "text") });
        bidi_count_message(frame->surface, json_get_text(params, "text"));
}

const BidiHandler bidi_page_events[] = {
        { "browsingContext.userPromptOpened", on_dialog_opened },
        { "browsingContext.userPromptClosed", on_dialog_closed },
        { "input.fileDialogOpened", on_chooser },
        { "log.entryAdded", on_log },
        {},
};
