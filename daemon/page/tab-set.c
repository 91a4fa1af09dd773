#include "base/files.h"
#include "page/emulation.h"
#include "page/journal.h"
#include "page/refs.h"
#include "page/routes.h"
#include "page/script.h"
#include "page/storage.h"

#define CLOSE_WAIT (2 * SEC)
/* Long enough to gather a burst of actions, and to let their responses set cookies. */
#define SAVE_DELAY (250 * MSEC)

int tab_open(Request *request, TabSet *set) {
        _cleanup_(surface_unrefp) Surface *surface = nullptr;
        _cleanup_json_ json_t *open = tab_set_describe(set);

        if (json_array_size(open) >= TABS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A task may have %d tabs. Close some with close_tab.", TABS_MAX);

        int r = set->engine->ops->open_tab(request, set->engine, set->context, &surface);
        if (r < 0)
                return r;
        tab_unref(set->current);
        set->current = tab_ref(tab_new(set, surface));
        return future_await(request, emulation_send(set->current), "the new tab to take the settings", nullptr);
}

int tab_set_new(Request *request, Engine *engine, const Config *config, bool private, TabSet **ret) {
        _cleanup_(tab_set_freep) TabSet *set = NEW(TabSet);

        set->engine = engine_ref(engine);
        set->config = config;
        set->refs = ref_table_new();
        set->permissions = json_object();
        set->journal = journal_new(engine);
        set->routes = routes_new();
        set->origins = json_object();
        set->password_names = json_object();
        set->password_pairs = json_object();
        set->download_log = json_array();
        set->new_tabs = json_array();
        set->downloads = json_object();
        set->errors = json_array();
        TAILQ_INIT(&set->tabs);

        int r = private ? engine->ops->open_context(request, engine, &set->context) : 0;
        if (r >= 0)
                r = tab_open(request, set);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(set);
        return 0;
}

static void save_logins(TabSet *set) {
        if (!set->context && !TAILQ_EMPTY(&set->tabs))
                set->engine->ops->save_logins(TAILQ_FIRST(&set->tabs)->surface);
}

static int on_save_timer(sd_event_source *source, uint64_t time, void *userdata) {
        TabSet *set = userdata;

        set->save_timer = sd_event_source_disable_unref(set->save_timer);
        save_logins(set);
        return 0;
}

void tab_set_save_logins_soon(TabSet *set) {
        if (!set->save_timer && sd_event_add_time_relative(loop_event(), &set->save_timer, CLOCK_MONOTONIC, SAVE_DELAY,
                                                           10 * MSEC, on_save_timer, set) < 0)
                save_logins(set);
}

static void save_logins_if_due(TabSet *set) {
        if (set->save_timer)
                on_save_timer(nullptr, 0, set);
}

json_t *tab_set_release(TabSet *set) {
        json_t *ids = json_array();

        permissions_revoke(set);
        save_logins_if_due(set);
        TAILQ_FOREACH_SAFE(tab, &set->tabs, set_link) {
                json_array_append_new(ids, json_string(tab->surface->id));
                set->engine->ops->release_tab(tab->surface);
        }
        return ids;
}

static void ask_to_close(TabSet *set) {
        Tab *tab;

        permissions_revoke(set);
        save_logins_if_due(set);
        TAILQ_FOREACH(tab, &set->tabs, set_link)
                future_unref(engine_close_tab(set->engine, tab->surface->id));
        if (set->context)
                future_unref(set->engine->ops->close_context(set->engine, set->context));
        replace_string(&set->context, nullptr);
}

void tab_set_close(Request *request, TabSet *set) {
        usec_t until = now() + CLOSE_WAIT;

        ask_to_close(set);
        while (!TAILQ_EMPTY(&set->tabs) && now() < MIN(until, request->deadline)) {
                _cleanup_(surface_unrefp) Surface *surface = surface_ref(TAILQ_FIRST(&set->tabs)->surface);

                condition_wait(&surface->changed, MIN(until, request->deadline));
        }
}

void tab_set_free(TabSet *set) {
        if (!set)
                return;
        ask_to_close(set);
        json_decref(tab_set_release(set));
        if (set->upload_dir)
                directory_remove(set->upload_dir);
        free(set->upload_dir);
        tab_unref(set->current);
        ref_table_free(set->refs);
        json_decref(set->emulation);
        json_decref(set->permissions);
        journal_free(set->journal);
        routes_free(set->routes);
        json_decref(set->origins);
        json_decref(set->password_names);
        json_decref(set->password_pairs);
        json_decref(set->download_log);
        json_decref(set->new_tabs);
        json_decref(set->downloads);
        json_decref(set->errors);
        engine_unref(set->engine);
        free(set);
}

int tab_set_send(Request *request, TabSet *set, Future *(*send)(Tab *tab), const char *what) {
        _cleanup_free_ Future **futures = nullptr;
        size_t n = 0;
        int r = 0;
        Tab *tab;

        TAILQ_FOREACH(tab, &set->tabs, set_link) {
                Future *future = send(tab);

                /* Such a page answers only once it runs again. */
                if ((tab->surface->dialog.type || tab->surface->crashed) && !future_is_done(future))
                        future_unref(future);
                else
                        *ARRAY_APPEND(futures, n) = future;
        }
        for (size_t i = 0; i < n; i++) {
                if (r >= 0)
                        r = future_wait_until(request, futures[i], FOREVER, what);
                if (script_lost_document(request, r)) /* a tab or frame has just gone */
                        r = 0;
                future_unref(futures[i]);
        }
        return MIN(r, 0);
}

Tab *tab_set_find(const TabSet *set, const char *id) {
        Tab *tab;

        TAILQ_FOREACH(tab, &set->tabs, set_link)
                if (streq(tab->id, id))
                        break;
        return tab;
}

json_t *tab_set_describe(const TabSet *set) {
        json_t *list = json_array();
        const Tab *tab;

        TAILQ_FOREACH(tab, &set->tabs, set_link)
                json_array_append_new(list, tab_describe(tab));
        return list;
}

bool tab_set_has_news(const TabSet *set) {
        return json_array_size(set->new_tabs) > 0 || json_object_size(set->downloads) > 0;
}

static bool is_arriving(const Frame *top) {
        return !top->url || frame_is_navigating(top) || (top->n_commits > 0 && top->phase < LOAD_PARSED);
}

bool tab_set_news_pending(const TabSet *set) {
        const char *key;
        json_t *download;

        JSON_FOREACH(id, set->new_tabs) {
                const Tab *tab = tab_set_find(set, json_string_value(id));

                if (tab && !tab->surface->dialog.type && is_arriving(tab->surface->top))
                        return true;
        }
        json_object_foreach(set->downloads, key, download)
                if (streq(json_get_string(download, "state"), "running"))
                        return true;
        return false;
}

static void report_list(json_t *data, const char *key, json_t *list) {
        if (json_array_size(list) > 0)
                json_object_set(data, key, list);
}

void tab_set_report(TabSet *set, json_t *data) {
        _cleanup_json_ json_t *tabs = json_array(), *downloads = json_array(), *errors = json_copy(set->errors);
        const char *key;
        json_t *download;

        JSON_FOREACH(id, set->new_tabs) {
                const Tab *tab = tab_set_find(set, json_string_value(id));

                if (tab)
                        json_array_append_new(tabs, tab_describe(tab));
        }
        json_object_foreach(set->downloads, key, download)
                json_array_append(downloads, download);

        storage_note_visit(set, set->current ? set->current->surface->top->url : nullptr);
        report_list(data, "newTabs", tabs);
        report_list(data, "downloads", downloads);
        report_list(data, "errors", errors);
        json_array_clear(set->new_tabs);
        json_object_clear(set->downloads);
        json_array_clear(set->errors);
}
