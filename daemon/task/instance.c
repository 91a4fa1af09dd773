#include "task/instance.h"

#include "browser/discover.h"
#include "config/runtime.h"
#include "config/secrets.h"

int instance_new(unsigned port, bool system, Instance **ret, Error *error) {
        _cleanup_(instance_freep) Instance *instance = NEW(Instance);

        TAILQ_INIT(&instance->tasks);

        int r = config_load(port, system, &instance->config, error);
        if (r < 0)
                return r;
        config_adapt_to_snap(instance->config);
        secrets_learn(instance->config);
        r = runtime_directory(port, system, &instance->config->runtime_dir, error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(instance);
        return 0;
}

void instance_free(Instance *instance) {
        if (!instance)
                return;
        TAILQ_FOREACH_SAFE(task, &instance->tasks, instance_link)
                task_unref(task);
        if (instance->browser)
                instance->browser->on_state = NULL;
        browser_unref(instance->browser);
        json_decref(instance->kept_tabs);
        event_log_clear(&instance->events);
        json_decref(instance->tickets);
        free(instance->http_token);
        free(instance->http_problem);
        config_free(instance->config);
        free(instance);
}

Task *instance_lookup_task(const Instance *instance, const char *id) {
        Task *task;

        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                if (streq(task->id, id))
                        break;
        return task;
}

int instance_find_task(Request *request, Instance *instance, Task **ret) {
        Task *task = instance_lookup_task(instance, request->task_id);

        if (isempty(request->task_id))
                return request_fail(request, ERROR_TASK_NOT_FOUND,
                                    "The call names no task. Give the id that start returned.");
        if (!task) {
                _cleanup_free_ char *id = quote(request->task_id);
                return request_fail(request, ERROR_TASK_NOT_FOUND,
                                    "There is no task %s. Open it with start; list_tasks shows the open ones.", id);
        }
        *ret = task;
        return 0;
}

size_t instance_count_tasks(const Instance *instance, const Task *except) {
        const Task *task;
        size_t n = 0;

        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                n += task != except && !task->ended.code;
        return n;
}

void instance_notify(Instance *instance) {
        Browser *browser = instance->browser;
        usec_t timeout = instance->config->idle_timeout;

        if (browser) {
                bool expires = timeout > 0 && browser->plan.headless && instance_count_tasks(instance, NULL) == 0;
                browser_set_expiry(browser, expires ? MIN(browser->expiry, now() + timeout) : FOREVER);
        }
        condition_signal(&instance->changed);
        if (instance->on_change)
                instance->on_change(instance);
}

void instance_remove_task(Instance *instance, Task *task, ErrorCode code, const char *message) {
        TAILQ_REMOVE(&instance->tasks, task, instance_link);
        task->listed = false;
        task_end(task, code, message);
        instance_notify(instance);
}

static char *describe_work(const Instance *instance) {
        const Browser *browser = instance->browser;
        size_t n = instance_count_tasks(instance, NULL);
        const char *plural = n == 1 ? "" : "s";

        if (!browser || browser->state != BROWSER_RUNNING)
                return xasprintf("%s, %zu task%s",
                                 !browser                             ? "No browser"
                                 : browser->state == BROWSER_STARTING ? "Browser starting"
                                                                      : "Browser closing",
                                 n, plural);

        const Plan *plan = &browser->plan;
        return xasprintf("%s (%s), %zu task%s", plan->type->title,
                         plan->mode == MODE_ATTACHED ? "attached"
                         : plan->mode == MODE_LOGIN  ? "login window"
                         : plan->headless            ? "headless"
                                                     : "window",
                         n, plural);
}

char *instance_status(const Instance *instance) {
        _cleanup_free_ char *work = describe_work(instance);

        return instance->http_problem ? xasprintf("%s; HTTP is off: %s", work, instance->http_problem) : TAKE_PTR(work);
}
