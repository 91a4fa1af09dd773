/* Opening tasks, and the browser for them. Only one request at a time starts a browser, since the browser is in its
 * place before the first wait; the others wait until it runs or has ended, and look again. */

#include "base/random.h"
#include "browser/backoff.h"
#include "task/instance.h"

#define EXIT_PATIENCE (10 * SEC)

/* Tasks that are still starting hold nothing of this browser, and get the next. */
static void on_browser_state(Browser *browser) {
        Instance *instance = browser->userdata;
        const char *reason = browser->hung
                                     ? "The browser has stopped answering, and is given up with the task's tabs. "
                                       "Start the task again."
                                     : "The browser has exited, and the task's tabs with it. Start the task again.";
        Task *task;

        if (browser->state == BROWSER_STOPPING) {
                json_decref(TAKE_PTR(instance->kept_tabs));
                TAILQ_FOREACH(task, &instance->tasks, instance_link)
                        if (task->tabs && !task->ended.code)
                                task_end(task, ERROR_BROWSER_GONE, reason);
        }
        if (browser->state == BROWSER_ENDED)
                browser_unref(TAKE_PTR(instance->browser));
        instance_notify(instance);
}

/* Waits until the browser is running, or there is none. */
static int await_rest(Request *request, Instance *instance) {
        for (;;) {
                const Browser *browser = instance->browser;

                if (instance->exiting)
                        return request_fail(request, ERROR_BROWSER_GONE,
                                            "The instance is stopping. Start again once it is back.");
                if (instance->n_closings == 0 &&
                    (!browser || (browser->state == BROWSER_RUNNING && !(browser->engine && browser->engine->gone))))
                        break;

                int r = request_wait(request, &instance->changed, FOREVER, "the browser to finish starting or closing");
                if (r < 0)
                        return r;
        }
        if (instance->browser && instance->browser->plan.mode == MODE_LOGIN)
                return request_fail(request, ERROR_PROFILE_IN_USE,
                                    "The profile %s is in use by a login window. Try again once that is closed.",
                                    instance->browser->plan.profile_dir);
        return 0;
}

/* The same, and if there is none, all is ready for planning one. */
static int await_turn(Request *request, Instance *instance, const Wish *wish) {
        int r = await_rest(request, instance);
        if (r < 0 || instance->browser)
                return r;
        r = plan_prepare(request, instance->config, wish);
        return r < 0 ? r : await_rest(request, instance);
}

static int open_browser(Request *request, Instance *instance, const Wish *wish, Browser **ret) {
        _cleanup_(plan_clear) Plan plan = {};

        int r = plan_make(instance->config, wish, &plan, &request->error);
        if (r >= 0)
                r = backoff_check(&plan, &request->error);
        if (r < 0)
                return r;

        _cleanup_(browser_unrefp) Browser *browser = browser_new(&plan);
        browser->on_state = on_browser_state;
        browser->userdata = instance;
        instance->browser = browser_ref(browser);
        instance_notify(instance);
        r = browser_open(request, browser, instance->config);
        backoff_note(&browser->plan, &request->error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(browser);
        return 0;
}

/* One that is exiting, as Firefox does after its last window, refuses tabs for a while before it is gone. */
static bool turns_out_gone(Request *request, Browser *browser) {
        usec_t until = request_bound(request, now() + EXIT_PATIENCE);

        while (browser->state == BROWSER_RUNNING && !browser->engine->gone)
                if (request_wait(request, &browser->changed, until, "the browser to exit") <= 0)
                        return false;
        return true;
}

/* Returns 0 if a browser that was running turns out to be gone, so that another should be tried. */
static int open_tabs(Request *request, Instance *instance, Task *task, const Wish *wish) {
        _cleanup_(tab_set_freep) TabSet *tabs = nullptr;

        int r = await_turn(request, instance, wish);
        if (r < 0)
                return r;

        bool reused = instance->browser;
        _cleanup_(browser_unrefp) Browser *browser = reused ? browser_ref(instance->browser) : nullptr;
        r = reused ? plan_check_wish(&browser->plan, instance->config, wish, &request->error)
                   : open_browser(request, instance, wish, &browser);
        if (r < 0)
                return r;

        r = tab_set_new(request, browser->engine, instance->config, wish_is_private(instance->config, wish), &tabs);
        if (task->ended.code)
                return request_fail(request, task->ended.code, "%s", task->ended.message);
        if (r >= 0 && browser->state != BROWSER_RUNNING)
                r = request_fail(request, ERROR_BROWSER_GONE, "The browser exited while opening a tab. Start again.");
        if (r == -ERROR_BROWSER_GONE && reused && turns_out_gone(request, browser)) {
                request_recover(request);
                return 0;
        }
        if (r < 0)
                return r;

        task->tabs = TAKE_PTR(tabs);
        json_set_string(request->data, "id", task->id);
        browser_fill_receipt(browser, instance->config, wish, request->data);
        return 1;
}

/* Random, so that an id from before a restart does not name somebody else's task. */
static char *make_id() {
        return xasprintf("task-%08x", (uint32_t) random_number());
}

static void discard(Instance *instance, Task *task, ErrorCode code, const char *message) {
        instance_remove_task(instance, task, code, message);
        task_unref(task);
}

/* A task that has lost its browser gives way: to a start with its id, and to any start when room is short. */
static int make_room(Request *request, Instance *instance, const char *id) {
        size_t n = 0;

        TAILQ_FOREACH_SAFE(task, &instance->tasks, instance_link)
                if (!task->ended.code && streq(task->id, id)) {
                        _cleanup_free_ char *quoted = quote(id);
                        return request_fail(request, ERROR_TASK_EXISTS,
                                            "The task %s is already open. Use it, close it, or choose another id.",
                                            quoted);
                } else if (task->ended.code && (streq(task->id, id) || ++n >= TASKS_MAX))
                        discard(instance, task, ERROR_BROWSER_GONE, "The browser has exited.");
        if (instance_count_tasks(instance, nullptr) >= TASKS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The instance already has %d tasks. Close some, or use another port.", TASKS_MAX);
        return 0;
}

int instance_start_task(Request *request, Instance *instance, const Wish *wish) {
        _cleanup_free_ char *id = isempty(request->task_id) ? make_id() : xstrdup(request->task_id);

        int r = make_room(request, instance, id);
        if (r < 0)
                return r;

        _cleanup_(task_unrefp) Task *task = task_new(instance, id);
        task_ref(task);
        TAILQ_INSERT_TAIL(&instance->tasks, task, instance_link);
        task->listed = true;
        task_occupy(task, request);
        instance_notify(instance);
        do
                r = open_tabs(request, instance, task, wish);
        while (r == 0);
        task_leave(task, request, false);
        if (r < 0 && task->listed)
                discard(instance, task, request->error.code, request->error.message);
        return MIN(r, 0);
}

int instance_login(Request *request, Instance *instance, const Wish *wish) {
        _cleanup_(plan_clear) Plan trial = {};
        _cleanup_(browser_unrefp) Browser *browser = nullptr;

        int r = plan_prepare(request, instance->config, wish);
        if (r < 0)
                return r;

        /* An idle browser is not closed for a wish that cannot be met. */
        r = plan_make(instance->config, wish, &trial, &request->error);
        while (r >= 0 && (r = await_rest(request, instance)) >= 0 && instance->browser)
                r = instance_close_task(request, instance, nullptr, true);
        if (r < 0)
                return r;
        r = open_browser(request, instance, wish, &browser);
        if (r < 0)
                return r;

        request->status = ACTION_UNKNOWN;
        request_progress(request, "Sign in, then close the window");
        r = browser_wait_ended(request, browser, "the login window to close");
        if (r < 0)
                return r;
        request->status = ACTION_COMPLETED;
        if (browser->failure)
                return request_fail(request, ERROR_BROWSER_GONE, "%s", browser->failure);
        json_object_set_new(request->data, "browser", browser_describe(browser));
        return 0;
}
