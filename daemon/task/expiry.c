#include "task/expiry.h"

#include "base/log.h"
#include "task/present.h"

#define EXPIRED_KEPT 1024
#define CLOSE_TIMEOUT (5 * SEC)

static bool is_in_use(const Task *task) {
        const Tab *tab;

        if (task->tabs)
                TAILQ_FOREACH(tab, &task->tabs->tabs, set_link)
                        if (!LIST_EMPTY(&tab->surface->spectators))
                                return true;
        return task->n_queued > 0 || task->takeover;
}

static Task *find_due(Instance *instance) {
        usec_t timeout = instance->config->task_timeout;
        Task *task;

        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                if (is_in_use(task))
                        task->last_used = now();
                else if (timeout > 0 && task->last_used + timeout <= now())
                        break;
        return task;
}

static int expire_due(Request *request, void *userdata) {
        Instance *instance = userdata;
        Task *task = find_due(instance);

        if (!task) {
                expiry_schedule(instance);
                return 0;
        }
        log_fields(LOG_INFO, STRV("BROWSERUSE_TASK", task->id), "A task has expired.");
        json_set_bounded(instance->expired, task->id, json_true(), EXPIRED_KEPT);
        /* A person may be at work in the window, which the service would not know. */
        if (!task->ended.code && task_has_window(task) && !task->tabs->context)
                json_decref(tab_set_release(task->tabs));
        /* This schedules the next. */
        return instance_close_task(request, instance, task, false);
}

static int on_timer(sd_event_source *source, uint64_t time, void *instance) {
        request_spawn(CLOSE_TIMEOUT, expire_due, instance);
        return 0;
}

/* Use only puts a task's time off, so a timer that comes early is all the cost. */
void expiry_schedule(Instance *instance) {
        usec_t timeout = instance->config->task_timeout, first = FOREVER;
        const Task *task;

        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                first = MIN(first, task->last_used + timeout);
        instance->expiry_timer = sd_event_source_disable_unref(instance->expiry_timer);
        if (timeout > 0 && first != FOREVER)
                sd_event_add_time(loop_event(), &instance->expiry_timer, CLOCK_MONOTONIC, first, 0, on_timer, instance);
}

bool expiry_took(const Instance *instance, const char *id) {
        return json_object_get(instance->expired, id);
}
