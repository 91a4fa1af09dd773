/* Tabs and frames: which are ours. A tab behind another is hidden and throttled, so each of ours gets a window. */

#include "engine/bidi/bidi.h"

/* Longer than an action settles, so that the reply says so if a popup is still blank. */
#define POPUP_START_MAX (4 * SEC)

static const char *window_of(const Surface *surface) {
        return json_get_string(surface->top->notes, "window");
}

static void catch_up(Bidi *bidi, Frame *frame) {
        bidi_replay_early(bidi, frame->id);
        if (!frame->document && !frame->parent)
                bidi_install_scripts(frame);
}

static Surface *new_tab(Bidi *bidi, const char *id, const char *window) {
        Surface *surface = surface_new(&bidi->engine, id);

        replace_string(&bidi->front, id);
        replace_string(&surface->top->url, "about:blank");
        surface->top->phase = LOAD_FINISHED;
        json_set_string(surface->top->notes, "window", window);
        bidi_hear_tab(surface);
        return surface;
}

static Surface *find_opener(Bidi *bidi, const json_t *info) {
        const char *id = json_get_string(info, "originalOpener");
        Frame *frame = engine_find_frame(&bidi->engine, id);

        if (id)
                return frame ? frame->surface : nullptr;

        /* The tab might also be one that is being opened for a task, but never in another's window. */
        Surface *wishing = engine_find_link_opener(&bidi->engine);
        if (wishing && bidi->n_opening > 0 && !streq(window_of(wishing), json_get_string(info, "clientWindow")))
                return nullptr;
        return wishing;
}

static void on_popup_opened(const Errand *errand, json_t *reply) {
        Frame *top = errand->frame;

        if (top->surface && top->navigating_until != FOREVER &&
            json_get_bool(json_object_get(json_object_get(reply, "result"), "result"), "value"))
                top->navigating_until = MIN(top->navigating_until, now() + top->surface->engine->lag);
        future_resolve(errand->future, nullptr);
}

/* Every popup begins blank, and its navigation is told only once it has a process, which can take a while. One with an
 * opener has that one's process, and its timers stand still until window.open() has started any navigation. */
static void expect_navigation(Frame *top) {
        _cleanup_future_ Future *future = future_new();

        if (top->navigating_until == FOREVER || !streq(top->url, "about:blank"))
                return;
        top->navigating_until = now() + POPUP_START_MAX;
        bidi_send_errand("script.evaluate",
                         bidi_sandbox_params(top, "new Promise((done) => setTimeout(done, 0, opener !== null))"),
                         (Errand){ on_popup_opened, top, future, nullptr });
}

static void place_tab(Bidi *bidi, const char *id, const json_t *info) {
        const char *window = json_get_text(info, "clientWindow");
        Surface *opener = find_opener(bidi, info);

        if (opener) {
                Surface *popup = new_tab(bidi, id, window);

                surface_adopt_popup(opener, popup);
                catch_up(bidi, popup->top);
                expect_navigation(popup->top);
        } else if (!bidi->home_window) { /* subscribing tells of the tabs that are there */
                bidi->home = xstrdup(id);
                bidi->home_window = xstrdup(window);
        } else if (bidi->n_opening > 0)
                json_set_string(bidi->windows, id, window);
}

void bidi_on_created(Bidi *bidi, json_t *info) {
        const char *id = json_get_text(info, "context"), *parent_id = json_get_string(info, "parent");
        Frame *parent = engine_find_frame(&bidi->engine, parent_id);

        if (engine_find_frame(&bidi->engine, id))
                return;
        if (parent && parent->surface->n_frames < FRAMES_MAX) {
                condition_signal(&parent->surface->changed);
                catch_up(bidi, frame_new(parent, id));
        } else if (!parent_id)
                place_tab(bidi, id, info);
}

void bidi_on_destroyed(Bidi *bidi, const char *context) {
        Frame *frame = engine_find_frame(&bidi->engine, context);

        json_object_del(bidi->early, context ?: "");
        if (streq(context, bidi->home))
                replace_string(&bidi->home, nullptr);
        if (frame && frame->parent) {
                Surface *surface = frame->surface;

                frame_remove(frame);
                bidi_drop_orphaned_dialog(surface);
        } else if (frame)
                bidi_release_tab(frame->surface);
}

typedef struct Opening {
        Bidi *bidi;
        Future *future;
} Opening;

/* Runs also if the request has given up, in which case nobody else holds the future and the tab is not wanted. */
static void on_opened(void *userdata, json_t *reply) {
        _cleanup_free_ Opening *opening = userdata;
        Bidi *bidi = opening->bidi;
        const char *id = json_get_string(json_object_get(reply, "result"), "context");

        if (id && opening->future->n_ref > 1)
                catch_up(bidi, new_tab(bidi, id, json_get_string(bidi->windows, id))->top);
        else if (id)
                future_unref(engine_close_tab(&bidi->engine, id));
        future_resolve(opening->future, json_text(id));
        if (--bidi->n_opening == 0)
                json_object_clear(bidi->windows);
}

/* A tab opens much faster than a window does, so the first window is used whenever none of ours is in it. */
static bool home_is_free(const Bidi *bidi) {
        const Surface *surface;

        TAILQ_FOREACH(surface, &bidi->engine.surfaces, engine_link)
                if (streq(window_of(surface), bidi->home_window))
                        return false;
        return bidi->home && bidi->n_opening == 0;
}

int bidi_open_tab(Request *request, Engine *engine, const char *context, Surface **ret) {
        Bidi *bidi = (Bidi *) engine;
        Opening *opening = NEW(Opening);
        _cleanup_future_ Future *future = future_new();
        const char *beside = home_is_free(bidi) ? bidi->home : nullptr;
        json_t *params = json_pack("{ss ss* ss}", "type", beside ? "tab" : "window", "referenceContext", beside,
                                   "userContext", context ?: "default");

        *opening = (Opening){ bidi, future_expect(future) };
        bidi->n_opening++;
        wire_send(engine->wire, bidi_message("browsingContext.create", params), nullptr, on_opened, opening);

        int r = future_wait_until(request, future, FOREVER, "a new tab");
        Surface *surface = engine_find_surface(engine, json_string_value(future->value));
        if (r < 0 && surface)
                future_unref(engine_close_tab(engine, surface->id));
        if (r < 0)
                return r;
        if (!surface)
                return request_fail(request, ERROR_BROWSER_GONE,
                                    "The browser did not open a tab. Close it and start again.");
        *ret = surface_ref(surface);
        return 0;
}

static void decode_absence(Future *future, json_t *reply) {
        future_resolve(future, json_boolean(bidi_lost_document(reply)));
}

Future *bidi_try_closing(Engine *engine, const char *id) {
        Future *future = future_new();

        engine_send(engine, bidi_message("browsingContext.close", json_pack("{ss}", "context", id)), nullptr, future,
                    decode_absence);
        return future;
}

void bidi_release_tab(Surface *surface) {
        if (!surface->engine)
                return;
        bidi_stop_intercepting(surface);
        bidi_stop_hearing_tab(surface);
        surface_close(surface);
}

Future *bidi_size_new_tabs(Engine *engine, const char *context) {
        Viewport viewport = engine->options.viewport;

        if (viewport.width == 0)
                return future_new();
        return bidi_send(engine, "browsingContext.setViewport",
                         json_pack("{s[s] so}", "userContexts", context, "viewport", bidi_viewport(viewport)));
}

int bidi_open_context(Request *request, Engine *engine, char **ret_id) {
        _cleanup_json_ json_t *result = nullptr;

        int r = future_await(request, bidi_send(engine, "browser.createUserContext", nullptr), "the browser to answer",
                             &result);
        if (r < 0)
                return r;
        *ret_id = xstrdup(json_get_text(result, "userContext"));
        return future_await(request, bidi_size_new_tabs(engine, *ret_id), "the browser to answer", nullptr);
}

Future *bidi_close_context(Engine *engine, const char *id) {
        return bidi_send(engine, "browser.removeUserContext", json_pack("{ss}", "userContext", id));
}
