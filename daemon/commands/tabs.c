/* Commands on the tabs of a task. */

#include "commands/handlers.h"
#include "commands/visit.h"
#include "config/policy.h"
#include "page/observe.h"
#include "page/script.h"

/* Listing must work whatever the pages are doing. */
#define TITLE_PATIENCE (250 * MSEC)
#define SNAPSHOT_PATIENCE (5 * SEC)

typedef struct Question {
        Tab *tab;
        Future *future;
} Question;

static void refresh_titles(Request *request, TabSet *set) {
        _cleanup_free_ Question *questions = nullptr;
        usec_t until = now() + TITLE_PATIENCE;
        size_t n = 0;
        Tab *tab;

        TAILQ_FOREACH(tab, &set->tabs, set_link)
                if (!tab->surface->dialog.type)
                        *ARRAY_APPEND(questions, n) =
                                (Question){ tab_ref(tab), script_send(tab, tab->surface->top, "place", "[]") };
        for (size_t i = 0; i < n; i++) {
                if (future_wait_until(request, questions[i].future, until, "the titles of the tabs") > 0)
                        replace_string(&questions[i].tab->title, json_get_text(questions[i].future->value, "title"));
                error_clear(&request->error);
                future_unref(questions[i].future);
                tab_unref(questions[i].tab);
        }
}

static int report_tabs(Request *request, TabSet *set) {
        refresh_titles(request, set);
        if (set->current && set->current->surface->engine) {
                json_set_string(request->data, "tabId", set->current->id);
                observe_place(request, set->current);
        }
        json_object_set_new(request->data, "tabs", tab_set_describe(set));
        tab_set_report(set, request->data);
        json_object_del(request->data, "newTabs");
        return 0;
}

static int find_tab(Request *request, TabSet *set, bool required, Tab **ret) {
        const char *id = json_get_string(request->params, "tabId");
        json_t *index = json_object_get(request->params, "index");
        _cleanup_(text_clear) Text ids = {};
        json_int_t position = 0;
        Tab *tab;

        if ((id && index) || (required && !id && !index))
                return request_fail(request, ERROR_INVALID_PARAMS, "Give either tabId or index.");
        TAILQ_FOREACH(tab, &set->tabs, set_link) {
                if (id ? streq(tab->id, id) : index ? json_integer_value(index) == position++ : tab == set->current) {
                        *ret = tab;
                        return 0;
                }
                text_printf(&ids, "%s%s", ids.length ? ", " : "", tab->id);
        }
        if (tab_set_check_browser(request, set) < 0)
                return -ERROR_BROWSER_GONE;
        return request_fail(request, ERROR_TAB_NOT_FOUND, "The task has no such tab open. It has: %s.",
                            ids.data ?: "none");
}

static void make_current(TabSet *set, Tab *tab) {
        tab_unref(set->current);
        set->current = tab ? tab_ref(tab) : nullptr;
        if (tab)
                future_unref(tab_ops(tab)->activate_tab(tab->surface));
}

int command_switch_tab(Request *request, Task *task) {
        Tab *tab;

        int r = find_tab(request, task->tabs, true, &tab);
        if (r < 0)
                return r;
        make_current(task->tabs, tab);
        return report_tabs(request, task->tabs);
}

/* The tab that opened it, else the newest. */
static Tab *successor_of(const TabSet *set, const Tab *closed) {
        Tab *tab, *last = nullptr;

        TAILQ_FOREACH(tab, &set->tabs, set_link) {
                if (streq(tab->surface->id, closed->surface->opener_id))
                        return tab;
                last = tab;
        }
        return last;
}

int command_close_tab(Request *request, Task *task) {
        TabSet *set = task->tabs;
        Tab *tab;

        int r = find_tab(request, set, false, &tab);
        if (r < 0)
                return r;

        bool current = tab == set->current;
        r = tab_close(request, tab);
        if (r < 0)
                return r;
        if (current)
                make_current(set, successor_of(set, set->current));
        return report_tabs(request, set);
}

int command_new_tab(Request *request, Task *task) {
        const char *url = json_get_string(request->params, "url");
        _cleanup_free_ char *checked = nullptr;

        int r = url ? policy_check_url(task->tabs->config, url, &checked, &request->error) : 0;
        if (r >= 0)
                r = tab_open(request, task->tabs);
        if (r < 0)
                return r;

        _cleanup_(tab_unrefp) Tab *tab = tab_ref(task->tabs->current);
        request->status = ACTION_COMPLETED;
        tab->request = request;
        r = url ? visit(request, tab) : 0;
        if (tab->request == request)
                tab->request = nullptr;
        if (r == -ERROR_DIALOG_OPEN) {
                request_recover(request);
                json_object_set_new(request->data, "dialog", tab_describe_dialog(tab));
        } else if (r < 0)
                return r;
        return report_tabs(request, task->tabs);
}

/* On a request of its own, so that a page that cannot be read costs only the snapshot. */
static void add_snapshot(Request *request, Tab *current) {
        _cleanup_(request_freep) Request *step = request_new_step(request, nullptr);
        _cleanup_(tab_unrefp) Tab *tab = tab_ref(current);

        request_set_timeout(step, SNAPSHOT_PATIENCE);
        tab->request = step;
        if (tab_check_usable(step, tab) < 0 ||
            observe_snapshot(step, tab, &(View){ .budget = json_get_integer(request->params, "maxChars") }) < 0)
                json_set_string(request->data, "note", step->error.message);
        if (tab->request == step)
                tab->request = nullptr;
        json_object_update(request->data, step->data);
}

int command_get_browser_state(Request *request, Task *task) {
        if (tab_set_check_browser(request, task->tabs) < 0)
                return -ERROR_BROWSER_GONE;
        if (task->tabs->current)
                add_snapshot(request, task->tabs->current);
        return report_tabs(request, task->tabs);
}
