#include "task/instance.h"

#include "base/files.h"
#include "browser/discover.h"
#include "config/runtime.h"
#include "config/secrets.h"
#include "task/expiry.h"

int instance_load_config(unsigned port, bool system, Config **ret, Error *error) {
        _cleanup_(config_freep) Config *config = nullptr;

        int r = config_load(port, system, &config, error);
        if (r < 0)
                return r;
        config_adapt_to_snap(config);
        secrets_learn(config);
        r = runtime_directory(port, system, &config->runtime_dir, error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(config);
        return 0;
}

/* Tasks remove their own, unless the daemon is killed. */
static void remove_old_uploads(const Config *config) {
        _cleanup_free_ char *path = xasprintf("%s/" UPLOADS_DIRECTORY, config->cache_dir);

        directory_remove(path);
}

int instance_new(unsigned port, bool system, Instance **ret, Error *error) {
        _cleanup_(instance_freep) Instance *instance = NEW(Instance);

        TAILQ_INIT(&instance->tasks);
        instance->expired = json_object();

        int r = instance_load_config(port, system, &instance->config, error);
        if (r < 0)
                return r;
        remove_old_uploads(instance->config);
        instance->reloads.first_settings = json_incref(instance->config->settings);
        *ret = TAKE_PTR(instance);
        return 0;
}

void instance_free(Instance *instance) {
        if (!instance)
                return;
        TAILQ_FOREACH_SAFE(task, &instance->tasks, instance_link)
                task_unref(task);
        if (instance->browser)
                instance->browser->on_state = nullptr;
        browser_unref(instance->browser);
        json_decref(instance->kept_tabs);
        event_log_clear(&instance->events);
        json_decref(instance->tickets);
        free(instance->http_token);
        free(instance->http_problem);
        sd_event_source_disable_unref(instance->expiry_timer);
        json_decref(instance->expired);
        reloads_clear(&instance->reloads);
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

                if (expiry_took(instance, request->task_id))
                        return request_fail(request, ERROR_TASK_NOT_FOUND,
                                            "The task %s has expired, since nobody used it for taskIdleMinutes. Open "
                                            "it again with start.",
                                            id);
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
                bool expires = timeout > 0 && browser->plan.headless && instance_count_tasks(instance, nullptr) == 0;
                browser_set_expiry(browser, expires ? MIN(browser->expiry, now() + timeout) : FOREVER);
        } else
                reload_release(instance);
        expiry_schedule(instance);
        news_of_change(instance);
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
        size_t n = instance_count_tasks(instance, nullptr);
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
        _cleanup_free_ char *work = describe_work(instance), *waiting = reload_describe_waiting(instance, nullptr);
        Text status = {};

        text_add(&status, work);
        if (instance->http_problem)
                text_printf(&status, "; HTTP is off: %s", instance->http_problem);
        if (waiting)
                text_printf(&status, ". %s", waiting);
        if (instance->reloads.failure)
                text_printf(&status, "%s The last reload failed: %s", waiting ? "" : ".", instance->reloads.failure);
        return text_take(&status);
}
