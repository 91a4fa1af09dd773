
#include "engine/bidi/bidi.h"

/* The frames of tabs that are not ours can go without a word. */
#define EARLY_CONTEXTS_MAX 256

static const BidiHandler *const tables[] = { bidi_network_events, bidi_frame_events, bidi_page_events };

static const BidiHandler *find_handler(const char *method) {
        for (size_t i = 0; i < ELEMENTSOF(tables); i++)
                for (const BidiHandler *handler = tables[i]; handler->method; handler++)
                        if (streq(handler->method, method))
                                return handler;
        return nullptr;
}

static void keep_early(Bidi *bidi, const char *context, const char *method, json_t *params) {
        if (json_object_size(bidi->early) >= EARLY_CONTEXTS_MAX)
                json_object_del(bidi->early, json_object_iter_key(json_object_iter(bidi->early)));
        if (!json_object_get(bidi->early, context))
                json_object_set_new(bidi->early, context, json_object());

        json_t *events = json_object_get(bidi->early, context);
        json_object_del(events, method); /* members keep the order in which they came */
        json_object_set(events, method, params);
}

static void handle(Bidi *bidi, const char *method, json_t *params) {
        const char *context = json_get_string(json_object_get(params, "source") ?: params, "context");
        Frame *frame = engine_find_frame(&bidi->engine, context);
        const BidiHandler *handler = find_handler(method);

        if (frame)
                condition_signal(&frame->surface->changed);
        for (const BidiHandler *recorder = bidi_record_events; frame && recorder->method; recorder++)
                if (streq(recorder->method, method))
                        recorder->handle(frame, params);
        if (streq(method, "browsingContext.contextCreated"))
                bidi_on_created(bidi, params);
        else if (streq(method, "browsingContext.contextDestroyed"))
                bidi_on_destroyed(bidi, context);
        else if (startswith(method, "browsingContext.download"))
                bidi_on_download(&bidi->engine, frame, params);
        else if (handler && frame)
                handler->handle(frame, params);
        else if (handler && context)
                keep_early(bidi, context, method, params);
}

static void on_event(void *userdata, json_t *message) {
        json_t *params = json_object_get(message, "params");

        handle(userdata, json_get_string(message, "method"), params);
        if (json_get_bool(params, "isBlocked"))
                bidi_on_blocked(userdata, params);
}

void bidi_replay_early(Bidi *bidi, const char *context) {
        _cleanup_json_ json_t *events = json_incref(json_object_get(bidi->early, context));
        const char *method;
        json_t *params;

        json_object_del(bidi->early, context);
        json_object_foreach(events, method, params)
                handle(bidi, method, params);
}

static void bidi_free(Engine *engine) {
        Bidi *bidi = (Bidi *) engine;

        future_unref(bidi->collectors[0]);
        future_unref(bidi->collectors[1]);
        json_decref(bidi->early);
        json_decref(bidi->windows);
        free(bidi->home);
        free(bidi->home_window);
        free(bidi->front);
        free(bidi);
}

static void bidi_quit(Engine *engine) {
        bidi_post(engine, "browser.close", nullptr);
}

/* No command stops a script. */
static void let_script_run(Frame *frame) {
}

static const EngineOps ops = {
        .free = bidi_free,
        .quit = bidi_quit,
        .save_logins = bidi_save_logins,
        .open_context = bidi_open_context,
        .close_context = bidi_close_context,
        .open_tab = bidi_open_tab,
        .try_closing = bidi_try_closing,
        .release_tab = bidi_release_tab,
        .activate_tab = bidi_activate_tab,
        .resize = bidi_resize,
        .emulate = bidi_emulate,
        .permit = bidi_permit,
        .get_cookies = bidi_get_cookies,
        .set_cookies = bidi_set_cookies,
        .delete_cookies = bidi_delete_cookies,
        .navigate = bidi_navigate,
        .reload = bidi_reload,
        .traverse = bidi_traverse,
        .stop_loading = bidi_stop_loading,
        .call = bidi_call_script,
        .evaluate = bidi_evaluate,
        .abort_script = let_script_run,
        .share_node = bidi_share_node,
        .list_listeners = bidi_list_listeners,
        .link_frame = bidi_link_frame,
        .find_roots = bidi_find_roots,
        .expose_roots = bidi_expose_roots,
        .read_body = bidi_read_body,
        .film = bidi_film,
        .intercept = bidi_intercept,
        .screenshot = bidi_screenshot,
        .print = bidi_print,
        .input = bidi_input,
        .set_files = bidi_set_files,
        .catch_chooser = surface_expect_chooser, /* no chooser ever opens */
        .answer_chooser = bidi_answer_chooser,
        .answer_dialog = bidi_answer_dialog,
};

static int open_session(Request *request, Engine *engine) {
        _cleanup_json_ json_t *session = nullptr;
        json_t *wanted = json_pack("{s{s{s{ss ss}}}}", "capabilities", "alwaysMatch", "unhandledPromptBehavior",
                                   "default", "ignore", "file", "dismiss");

        int r = future_await(request, bidi_send(engine, "session.new", wanted), "the browser to start", &session);
        if (r < 0)
                return r;

        const json_t *capabilities = json_object_get(session, "capabilities");
        json_object_set_new(engine->description, "product",
                            json_sprintf("Firefox/%s", json_get_text(capabilities, "browserVersion")));
        json_set_string(engine->description, "userAgent", json_get_text(capabilities, "userAgent"));
        ((Bidi *) engine)->headless = json_get_bool(capabilities, "moz:headless");
        return 0;
}

static Future *subscribe(Engine *engine) {
        json_t *events = json_pack("[ssss]", "browsingContext.contextCreated", "browsingContext.contextDestroyed",
                                   "browsingContext.downloadWillBegin", "browsingContext.downloadEnd");

        for (size_t i = 0; i < ELEMENTSOF(tables); i++)
                for (const BidiHandler *handler = tables[i]; handler->method; handler++)
                        json_array_append_new(events, json_string(handler->method));
        return bidi_send(engine, "session.subscribe", json_pack("{so}", "events", events));
}

static Future *catch_downloads(Engine *engine) {
        if (!engine->options.download_dir)
                return future_new();
        return bidi_send(engine, "browser.setDownloadBehavior",
                         json_pack("{s{ss so}}", "downloadBehavior", "type", "allowed", "destinationFolder",
                                   json_text(engine->incoming.path)));
}

static int set_up(Request *request, Engine *engine) {
        Future *settings[] = { subscribe(engine), bidi_preload_scripts(engine), catch_downloads(engine),
                               bidi_size_new_tabs(engine, "default") };
        int r = 0;

        bidi_collect_bodies(engine);
        bidi_hear_challenges(engine);
        for (size_t i = 0; i < ELEMENTSOF(settings); i++) {
                if (r >= 0)
                        r = future_wait_until(request, settings[i], FOREVER, "the browser's settings");
                future_unref(settings[i]);
        }
        return MIN(r, 0);
}

int engine_new_bidi(Request *request, Wire *wire, const EngineOptions *options, Engine **ret) {
        static const WireHandlers handlers = { on_event, engine_on_closed };
        Bidi *bidi = NEW(Bidi);
        _cleanup_(engine_unrefp) Engine *engine = &bidi->engine;

        engine_init(engine, &ops, wire, &handlers, options);
        engine->lag = 120 * MSEC; /* requests are noticed in the parent process, once they are under way */
        engine->has_deaf_lists = engine->crops_scrollbars = true;
        bidi->early = json_object();
        bidi->windows = json_object();
        wire_set_farewell(wire, bidi_message("browser.close", nullptr));

        int r = open_session(request, engine);
        if (r >= 0)
                r = set_up(request, engine);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(engine);
        return 0;
}
