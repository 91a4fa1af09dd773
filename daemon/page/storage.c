#include "page/storage.h"

#include "config/url.h"

void storage_visit_clear(StorageVisit *visit) {
        Engine *engine = visit->set->engine;

        if (visit->spare)
                future_unref(engine_close_tab(engine, visit->spare->id));
        surface_unref(TAKE_PTR(visit->spare));
}

void storage_note_visit(TabSet *set, const char *url) {
        _cleanup_free_ char *origin = startswith(url, "http") ? url_origin(url) : nullptr;

        if (!origin)
                return;
        json_object_del(set->origins, origin); /* members keep the order in which they came */
        if (json_object_size(set->origins) >= STORAGE_ORIGINS_MAX)
                json_object_del(set->origins, json_object_iter_key(json_object_iter(set->origins)));
        json_set_bool(set->origins, origin, true);
}

static bool shows(const Tab *tab, const char *origin) {
        const Surface *surface = tab ? tab->surface : nullptr;

        if (!surface || !surface->top->document || surface->top->failure || surface->dialog.type)
                return false;

        _cleanup_free_ char *own = url_origin(surface->top->url ?: "");
        return streq(own, origin);
}

/* Only a top frame will do: the storage of a frame within another site is kept apart. */
static Frame *find_document(const TabSet *set, const char *origin, bool only_current) {
        const Tab *tab;

        if (shows(set->current, origin))
                return set->current->surface->top;
        TAILQ_FOREACH(tab, &set->tabs, set_link)
                if (!only_current && shows(tab, origin))
                        return tab->surface->top;
        return nullptr;
}

/* The icon keeps the browser from asking the server for one. */
static void serve_empty(void *userdata, const SurfaceEvent *event) {
        if (event->type == SURFACE_HELD)
                json_object_update_new(event->verdict,
                                       json_pack("{si ss s{ss}}", "status", 200, "body", "<link rel=icon href=data:,>",
                                                 "headers", "Content-Type", "text/html"));
}

static int open_spare(Request *request, StorageVisit *visit) {
        Engine *engine = visit->set->engine;

        int r = engine->ops->open_tab(request, engine, visit->set->context, &visit->spare);
        if (r < 0)
                return r;
        visit->spare->listener = serve_empty;
        visit->spare->interception = json_pack("{s[s] s[] sb}", "patterns", "*", "origins", "workerless", true);
        return future_await(request, engine->ops->intercept(visit->spare), "the browser to answer", nullptr);
}

static bool has_arrived(const Frame *frame, const char *origin) {
        _cleanup_free_ char *own = url_origin(frame->url ?: "");

        return frame->document && frame->phase == LOAD_FINISHED && !frame_is_navigating(frame) && streq(own, origin);
}

static int open_document(Request *request, StorageVisit *visit, const char *origin) {
        _cleanup_free_ char *url = xasprintf("%s/.browseruse-storage", origin);
        _cleanup_json_ json_t *failure = nullptr;

        int r = visit->spare ? 0 : open_spare(request, visit);
        if (r < 0 || has_arrived(visit->spare->top, origin))
                return r;

        r = future_await(request, visit->set->engine->ops->navigate(visit->spare, url), "a document of the origin",
                         &failure);
        if (json_is_string(failure))
                return request_fail(request, ERROR_ACTION_FAILED, "Cannot reach the storage of %s: %s.", origin,
                                    json_string_value(failure));
        while (r >= 0 && visit->spare->engine && !has_arrived(visit->spare->top, origin))
                r = request_wait(request, &visit->spare->changed, FOREVER, "a document of the origin");
        return MIN(r, 0);
}

static int send_order(Request *request, Engine *engine, Frame *frame, const char *origin, json_t *order, json_t **ret) {
        _cleanup_json_ json_t *result = nullptr;

        int r = future_await(request, engine->ops->call(frame, "useStorage", json_pack("[sO]", origin, order)),
                             "the page's storage", &result);
        if (r < 0)
                return r;
        if (streq(json_get_string(result, "problem"), "full"))
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "The storage of %s is full. Clear some of it.",
                                    origin);
        if (json_get_string(result, "problem"))
                return request_fail(request, ERROR_ACTION_FAILED, "The browser gives no access to the storage of %s.",
                                    origin);
        if (ret)
                *ret = json_incref(json_object_get(result, "items"));
        return 0;
}

int storage_use(Request *request, StorageVisit *visit, const char *origin, json_t *order, json_t **ret) {
        bool session = json_get_bool(order, "session"), writes = !json_get_bool(order, "read");
        Frame *frame = find_document(visit->set, origin, session);

        if (!frame && session)
                return request_fail(
                        request, ERROR_INVALID_PARAMS,
                        "sessionStorage belongs to a tab, and the current one does not show %s. Go there first.",
                        origin);

        int r = frame ? 0 : open_document(request, visit, origin);
        if (r < 0)
                return r;
        if (writes) {
                request->status = ACTION_UNKNOWN;
                storage_note_visit(visit->set, origin);
        }
        return send_order(request, visit->set->engine, frame ?: visit->spare->top, origin, order, ret);
}
