#include "task/news.h"

#include "base/redact.h"
#include "page/capture.h"
#include "page/navigate.h"
#include "task/instance.h"

#define TITLE_PATIENCE (30 * SEC)

void news_observe(Instance *instance, Observer *observer) {
        LIST_INSERT_HEAD(&instance->observers, observer, link);
}

void observer_remove(Observer *observer) {
        LIST_REMOVE(observer, link);
}

void news_of_change(Instance *instance) {
        const Observer *observer;

        LIST_FOREACH(observer, &instance->observers, link)
                if (observer->on_change)
                        observer->on_change(observer->userdata);
}

void news_publish(Task *task, const char *topic, const char *event, json_t *data) {
        _cleanup_json_ json_t *redacted = redact_json(data);
        const Observer *observer;

        LIST_FOREACH(observer, &task->instance->observers, link)
                if (observer->on_news)
                        observer->on_news(observer->userdata, &(News){ task, topic, event, redacted });
}

static void publish_download(Task *task, const json_t *facts) {
        json_t *data = json_object();

        STRV_FOREACH(key, STRV("name", "path", "bytes"))
                json_object_set(data, key, json_object_get(facts, key));
        news_publish(task, "DownloadChanged", json_get_text(facts, "state"), data);
}

static void on_tab_event(void *userdata, Tab *tab, const SurfaceEvent *event) {
        Task *task = userdata;

        if (event->type == SURFACE_DIALOG_OPENED || event->type == SURFACE_DIALOG_CLOSING)
                news_publish(task, "DialogChanged", event->type == SURFACE_DIALOG_OPENED ? "opened" : "closed",
                             json_pack("{ss ss}", "tab", tab->id, "type", tab->surface->dialog.type));
        else if (event->type == SURFACE_DOWNLOAD)
                publish_download(task, event->download->facts);
        else if (tab == tab->set->current && (event->type == SURFACE_COMMITTED || event->type == SURFACE_CLOSED)) {
                task->title_is_stale = true;
                news_of_change(task->instance);
        }
}

void news_follow_tabs(Task *task) {
        task->tabs->listener = on_tab_event;
        task->tabs->userdata = task;
}

static int read_title(Request *request, Tab *tab) {
        _cleanup_json_ json_t *place = nullptr;

        int r = navigate_await_phase(request, tab, LOAD_PARSED, FOREVER);
        return r < 0 || tab_check_usable(request, tab) < 0 ? 0 : capture_place(request, tab, &place);
}

/* As a reader of the task, so that the task's end interrupts it and waits for it. */
static int refresh_title(Request *request, void *userdata) {
        _cleanup_(task_unrefp) Task *task = userdata;

        if (!task->ended.code && task->tabs->current) {
                _cleanup_(tab_unrefp) Tab *tab = tab_ref(task->tabs->current);

                task->reader = request;
                read_title(request, tab);
                task->reader = nullptr;
        }
        task->title_is_due = false;
        condition_signal(&task->changed);
        news_of_change(task->instance);
        return 0;
}

void news_refresh_title(Task *task) {
        if (task->title_is_due || !TAKE(task->title_is_stale, false))
                return;
        task->title_is_due = true;
        request_spawn(TITLE_PATIENCE, refresh_title, task_ref(task));
}
