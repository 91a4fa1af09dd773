#include "engine/cdp/cdp.h"

static void deliver(Cdp *cdp, const EventHandler *handler, json_t *message) {
        Session *session = session_find(cdp, json_get_string(message, "sessionId"));

        if (!session)
                return;
        /* Only these domains speak for the browser as a whole. */
        if (session->surface)
                condition_signal(&session->surface->changed);
        else if (!startswith(handler->method, "Target.") && !startswith(handler->method, "Browser.") &&
                 !startswith(handler->method, "Fetch."))
                return;
        handler->handle(session, json_object_get(message, "params"));
}

static void on_event(void *userdata, json_t *message) {
        static const EventHandler *const tables[] = {
                cdp_console_events, cdp_exchange_events, cdp_network_events, cdp_frame_events,     cdp_page_events,
                cdp_target_events,  cdp_guard_events,    cdp_film_events,    cdp_intercept_events, cdp_dialog_events,
        };
        const char *method = json_get_string(message, "method");

        for (size_t i = 0; i < ELEMENTSOF(tables); i++)
                for (const EventHandler *handler = tables[i]; handler->method; handler++)
                        if (streq(handler->method, method))
                                deliver(userdata, handler, message);
}

static void cdp_free(Engine *engine) {
        Cdp *cdp = (Cdp *) engine;

        while (!TAILQ_EMPTY(&cdp->sessions))
                session_free(TAILQ_FIRST(&cdp->sessions));
        json_decref(cdp->strangers);
        json_decref(cdp->contexts);
        free(cdp);
}

static void cdp_quit(Engine *engine) {
        cdp_post(browser_session(engine), "Browser.close", nullptr);
}

static const EngineOps ops = {
        .free = cdp_free,
        .quit = cdp_quit,
        .save_logins = cdp_save_logins,
        .open_context = cdp_open_context,
        .close_context = cdp_close_context,
        .open_tab = cdp_open_tab,
        .try_closing = cdp_try_closing,
        .release_tab = cdp_release_tab,
        .activate_tab = cdp_activate_tab,
        .resize = cdp_resize,
        .emulate = cdp_emulate,
        .permit = cdp_permit,
        .get_cookies = cdp_get_cookies,
        .set_cookies = cdp_set_cookies,
        .delete_cookies = cdp_delete_cookies,
        .navigate = cdp_navigate,
        .reload = cdp_reload,
        .traverse = cdp_traverse,
        .stop_loading = cdp_stop_loading,
        .call = cdp_call_script,
        .evaluate = cdp_evaluate,
        .abort_script = cdp_abort_script,
        .share_node = cdp_share_node,
        .list_listeners = cdp_list_listeners,
        .link_frame = cdp_link_frame,
        .find_roots = cdp_find_roots,
        .expose_roots = cdp_expose_roots,
        .read_body = cdp_read_body,
        .film = cdp_film,
        .intercept = cdp_intercept,
        .screenshot = cdp_screenshot,
        .print = cdp_print,
        .input = cdp_input,
        .set_files = cdp_set_files,
        .catch_chooser = cdp_catch_chooser,
        .answer_chooser = cdp_answer_chooser,
        .answer_dialog = cdp_answer_dialog,
};

/* Takes the future. A browser that refuses a setting is still of use. */
static int note_setting(Request *request, Engine *engine, Future *future, const char *setting) {
        int r = future_await(request, future, "the browser's settings", nullptr);
        if (r < 0 && r != -ERROR_ACTION_FAILED)
                return r;

        _cleanup_free_ char *note =
                r < 0 ? xasprintf("%s: failed. %s", setting, request->error.message) : xstrdup(setting);
        json_array_append_new(json_object_get(engine->description, "notes"), json_text(note));
        request_recover(request);
        return 0;
}

static int set_up(Request *request, Engine *engine) {
        Session *browser = browser_session(engine);
        Future *asked = cdp_send(browser, "Browser.getVersion", nullptr, nullptr);
        /* Every new tab is held at its start, so that a popup is followed from its first script on. */
        _cleanup_future_ Future *attaching =
                cdp_send(browser, "Target.setAutoAttach",
                         json_pack("{sb sb sb s[{ss}]}", "autoAttach", true, "waitForDebuggerOnStart", true, "flatten",
                                   true, "filter", "type", "page"),
                         nullptr);
        _cleanup_future_ Future *downloads =
                engine->options.download_dir ? cdp_catch_downloads(engine, nullptr) : nullptr;
        _cleanup_future_ Future *guarding = engine->options.attached ? future_new() : cdp_hold_requests(browser);
        _cleanup_json_ json_t *version = nullptr;

        int r = future_await(request, asked, "the browser to start", &version);
        if (r >= 0)
                r = future_await(request, TAKE_PTR(guarding), "the browser to take the policy", nullptr);
        if (r < 0)
                return r;
        json_set_string(engine->description, "product", json_get_text(version, "product"));
        json_set_string(engine->description, "protocolVersion", json_get_text(version, "protocolVersion"));
        json_object_set_new(engine->description, "notes", json_array());

        r = note_setting(request, engine, TAKE_PTR(attaching), "Popups are followed");
        if (r < 0 || !downloads)
                return r;
        return note_setting(request, engine, TAKE_PTR(downloads), "Downloads go to the instance's directory");
}

int engine_new_cdp(Request *request, Wire *wire, const EngineOptions *options, Engine **ret) {
        static const WireHandlers handlers = { on_event, engine_on_closed };
        Cdp *cdp = NEW(Cdp);
        _cleanup_(engine_unrefp) Engine *engine = &cdp->engine;

        engine_init(engine, &ops, wire, &handlers, options);
        cdp->browser.cdp = cdp;
        cdp->strangers = json_object();
        cdp->contexts = json_object();
        TAILQ_INIT(&cdp->sessions);

        int r = set_up(request, engine);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(engine);
        return 0;
}
