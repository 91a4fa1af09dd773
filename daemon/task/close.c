/* Ending tasks and the browser. A task leaves the list before the first wait, so each is ended only once. */

#include "task/instance.h"

static bool is_attached(const Instance *instance) {
        return instance->browser && instance->browser->plan.mode == MODE_ATTACHED;
}

/* Nobody can see or close the tabs of a headless browser, so they must not pile up. */
static void keep_tabs(Instance *instance, TabSet *tabs) {
        _cleanup_json_ json_t *earlier = TAKE_PTR(instance->kept_tabs);
        Engine *engine = instance->browser->engine;

        instance->kept_tabs = tab_set_release(tabs);
        JSON_FOREACH(id, instance->browser->plan.headless ? earlier : nullptr)
                future_unref(engine_close_tab(engine, json_string_value(id)));
}

/* Takes the reference of a removed task. Returns whether its pages stay open. */
static bool finish_task(Request *request, Instance *instance, Task *removed, bool browser_closes) {
        _cleanup_(task_unrefp) Task *task = removed;

        task_drain(task);

        _cleanup_(tab_set_freep) TabSet *tabs = TAKE_PTR(task->tabs);
        const Browser *browser = instance->browser;
        if (!tabs || !browser || browser->state != BROWSER_RUNNING || tabs->engine != browser->engine)
                return false;
        if (browser_closes && !is_attached(instance)) {
                json_decref(tab_set_release(tabs));
                return false;
        }
        if (is_attached(instance) || tabs->context || instance_count_tasks(instance, nullptr) > 0) {
                tab_set_close(request, tabs);
                return false;
        }
        keep_tabs(instance, tabs);
        return true;
}

/* Takes the references of the removed tasks. */
static int close_browser(Request *request, Instance *instance, Task **tasks, size_t n) {
        _cleanup_(browser_unrefp) Browser *browser = instance->browser ? browser_ref(instance->browser) : nullptr;

        request->status = ACTION_UNKNOWN;
        instance->n_closings++;
        for (size_t i = 0; i < n; i++)
                finish_task(request, instance, tasks[i], true);
        if (browser)
                browser_stop(browser);
        instance->n_closings--;
        instance_notify(instance);
        json_set_bool(request->data, "browserClosed", browser && browser->plan.mode != MODE_ATTACHED);
        return browser ? browser_wait_ended(request, browser, "the browser to exit") : 0;
}

int instance_close_task(Request *request, Instance *instance, Task *task, bool with_browser) {
        size_t n_others = instance_count_tasks(instance, task);

        if (with_browser && n_others > 0)
                return request_fail(request, ERROR_BROWSER_BUSY,
                                    "%zu %stask%s the browser, so nothing was closed. Close each task that list_tasks "
                                    "shows, or end them all with shutdown.",
                                    n_others, task ? "other " : "", n_others == 1 ? " still uses" : "s still use");
        if (task)
                instance_remove_task(instance, task, ERROR_CANCELLED, "The task was closed.");
        if (with_browser)
                return close_browser(request, instance, &task, task ? 1 : 0);
        json_set_bool(request->data, "pagesKept", task && finish_task(request, instance, task, false));
        json_set_bool(request->data, "browserClosed", false);
        return 0;
}

int instance_shutdown(Request *request, Instance *instance, bool exiting) {
        _cleanup_free_ Task **tasks = nullptr;
        size_t n = 0;

        instance->exiting |= exiting;
        TAILQ_FOREACH_SAFE(task, &instance->tasks, instance_link) {
                instance_remove_task(instance, task, ERROR_CANCELLED, "The instance was shut down.");
                *ARRAY_APPEND(tasks, n) = task;
        }
        json_set_integer(request->data, "tasksClosed", (json_int_t) n);
        return close_browser(request, instance, tasks, n);
}
