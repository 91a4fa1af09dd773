#include "task/task.h"

#include "task/news.h"

Task *task_new(Instance *instance, const char *id) {
        Task *task = NEW(Task);

        task->n_ref = 1;
        task->instance = instance;
        task->id = xstrdup(id);
        task->last_used = now();
        TAILQ_INIT(&task->queue);
        TAILQ_INIT(&task->urgent);
        return task;
}

Task *task_ref(Task *task) {
        task->n_ref++;
        return task;
}

void task_unref(Task *task) {
        if (!task || --task->n_ref > 0)
                return;
        tab_set_free(task->tabs);
        error_clear(&task->ended);
        free(task->id);
        free(task);
}

int task_enter(Request *request, Task *task, bool urgent) {
        if (task->ended.code)
                return request_fail(request, task->ended.code, "%s", task->ended.message);
        if (task->n_queued >= TASK_QUEUE_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The task already has %d commands waiting. Wait for their replies, or cancel.",
                                    TASK_QUEUE_MAX);

        task->n_queued++;
        news_of_change(task->instance);
        if (urgent)
                TAILQ_INSERT_TAIL(&task->urgent, request, queue_link);
        else
                TAILQ_INSERT_TAIL(&task->queue, request, queue_link);

        while (!task->tabs || (!urgent && TAILQ_FIRST(&task->queue) != request)) {
                int r = request_wait(request, &task->changed, FOREVER, "the task's earlier commands");
                if (r < 0) {
                        task_leave(task, request, urgent);
                        return r;
                }
        }
        return 0;
}

void task_occupy(Task *task, Request *request) {
        task->n_queued++;
        TAILQ_INSERT_HEAD(&task->queue, request, queue_link);
}

void task_leave(Task *task, Request *request, bool urgent) {
        if (urgent)
                TAILQ_REMOVE(&task->urgent, request, queue_link);
        else
                TAILQ_REMOVE(&task->queue, request, queue_link);
        task->n_queued--;
        task->last_used = now();
        condition_signal(&task->changed);
        news_of_change(task->instance);
}

bool task_cancel(Task *task) {
        Request *running = TAILQ_FIRST(&task->queue) ?: TAILQ_FIRST(&task->urgent);

        if (running)
                request_interrupt(running, ERROR_CANCELLED, "The command was cancelled.");
        return running;
}

void task_end(Task *task, ErrorCode code, const char *message) {
        Request *request;

        error_format(&task->ended, code, "%s", message);
        TAILQ_FOREACH(request, &task->queue, queue_link)
                request_interrupt(request, code, message);
        TAILQ_FOREACH(request, &task->urgent, queue_link)
                request_interrupt(request, code, message);
        if (task->reader)
                request_interrupt(task->reader, code, message);
        condition_signal(&task->changed);
}

void task_drain(Task *task) {
        while (task->n_queued > 0 || task->reader)
                condition_wait(&task->changed, FOREVER);
}
