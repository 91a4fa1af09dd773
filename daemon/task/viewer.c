#include "task/viewer.h"

#include "base/redact.h"
#include "engine/film.h"
#include "page/passwords.h"
#include "page/script.h"
#include "task/takeover.h"

/* A title changes without an event, so the state is looked at this often. */
#define TICK (200 * MSEC)
#define LABEL_MAX 2000

struct Viewer {
        Spectator spectator;
        Instance *instance;
        void (*on_news)(void *userdata);
        void *userdata;
        sd_event_source *timer;
        EventListener listener;
        uint64_t last_event; /* that was looked at */

        char *task_id, *tab_id; /* as asked for */
        Tab *tab;               /* as shown */
        Future *place;          /* the question for its title */

        json_t *state; /* as last sent */
        bool state_due, picture_due, picture_unseen;
};

static Task *watched_task(const Viewer *viewer) {
        Task *task = viewer->task_id ? instance_lookup_task(viewer->instance, viewer->task_id) : nullptr;

        return task && task->tabs && !task->ended.code ? task : nullptr;
}

static Tab *choose_tab(const Viewer *viewer, const TabSet *tabs) {
        Tab *current = tabs->current && tabs->current->surface->engine ? tabs->current : TAILQ_FIRST(&tabs->tabs);

        return tab_set_find(tabs, viewer->tab_id) ?: current;
}

static void show_tab(Viewer *viewer, Tab *tab) {
        if (tab == viewer->tab)
                return;
        future_unref(TAKE_PTR(viewer->place));
        tab_unref(viewer->tab);
        viewer->tab = tab ? tab_ref(tab) : nullptr;
        spectator_watch(&viewer->spectator, tab ? tab->surface : nullptr);
}

static void follow_title(Viewer *viewer, Tab *tab) {
        if (viewer->place && !future_is_done(viewer->place))
                return;
        if (viewer->place && viewer->place->value) {
                replace_string(&tab->title, json_get_text(viewer->place->value, "title"));
                news_of_change(viewer->instance);
        }
        future_unref(viewer->place);
        viewer->place = tab->surface->dialog.type ? nullptr : script_send(tab, tab->surface->top, "place", "[]");
}

static void refresh(Viewer *viewer) {
        Task *task = watched_task(viewer);

        if (task)
                task->last_used = now();
        viewer->state_due = true;
        show_tab(viewer, task ? choose_tab(viewer, task->tabs) : nullptr);
        viewer->on_news(viewer->userdata);
}

static int on_tick(sd_event_source *source, uint64_t time, void *userdata) {
        Viewer *viewer = userdata;

        refresh(viewer);
        if (viewer->tab)
                follow_title(viewer, viewer->tab);
        sd_event_source_set_time_relative(source, TICK);
        return sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
}

static void on_picture(Spectator *spectator) {
        Viewer *viewer = (Viewer *) spectator;

        viewer->picture_due = true;
        viewer->on_news(viewer->userdata);
}

static void on_event(EventListener *listener, const Event *event, const Request *source) {
        Viewer *viewer = listener->userdata;

        if (streq(event->type, "tool"))
                viewer->on_news(viewer->userdata);
}

Viewer *viewer_new(Instance *instance, void (*on_news)(void *userdata), void *userdata) {
        Viewer *viewer = NEW(Viewer);

        *viewer = (Viewer){
                .spectator.on_picture = on_picture, .instance = instance, .on_news = on_news, .userdata = userdata
        };
        if (sd_event_add_time_relative(loop_event(), &viewer->timer, CLOCK_MONOTONIC, 0, 10 * MSEC, on_tick, viewer) <
            0)
                abort();
        viewer->listener = (EventListener){ .on_event = on_event, .userdata = viewer };
        event_log_listen(&instance->events, &viewer->listener);
        return viewer;
}

static void hand_back(Viewer *viewer) {
        Task *task;

        TAILQ_FOREACH(task, &viewer->instance->tasks, instance_link)
                if (takeover_is_by(task, viewer))
                        takeover_end(task);
}

void viewer_free(Viewer *viewer) {
        if (!viewer)
                return;
        event_listener_remove(&viewer->listener);
        hand_back(viewer);
        show_tab(viewer, nullptr);
        sd_event_source_disable_unref(viewer->timer);
        json_decref(viewer->state);
        free(viewer->task_id);
        free(viewer->tab_id);
        free(viewer);
}

static bool command_task(Viewer *viewer, Task *task, const char *type, json_t *message) {
        bool mine = takeover_is_by(task, viewer);

        if (streq(type, "deed"))
                return !mine || takeover_add_deed(task, message);
        if (streq(type, "take"))
                takeover_begin(task, viewer);
        else if (streq(type, "give") && mine)
                takeover_end(task);
        else if (streq(type, "answer"))
                handoff_answer(task, json_get_integer(message, "handoff"),
                               json_get_bool(message, "done") ? HANDOFF_DONE : HANDOFF_DECLINED);
        refresh(viewer);
        return true;
}

bool viewer_receive(Viewer *viewer, json_t *message) {
        const char *type = json_get_string(message, "type"), *id = json_get_string(message, "task");
        Task *task = id ? instance_lookup_task(viewer->instance, id) : nullptr;

        if (STR_IN_SET(type, "deed", "take", "give", "answer"))
                return !task || command_task(viewer, task, type, message);
        if (streq(type, "watch")) {
                replace_string(&viewer->task_id, id);
                replace_string(&viewer->tab_id, json_get_string(message, "tab"));
                refresh(viewer);
        } else if (streq(type, "seen")) {
                viewer->picture_unseen = false;
                viewer->on_news(viewer->userdata);
        } else
                return false;
        return true;
}

static json_t *label(const char *text) {
        return redact_prefix(text ?: "", LABEL_MAX, nullptr);
}

static json_t *describe_tab(const Tab *tab) {
        _cleanup_free_ char *url = passwords_mask_address(tab->set, tab->surface->top->url ?: "");

        return json_pack("{ss so so sb sb so*}", "id", tab->id, "url", label(url), "title", label(tab->title),
                         "current", tab == tab->set->current, "crashed", tab->surface->crashed, "dialog",
                         tab_describe_dialog(tab));
}

static const char *describe_driver(const Viewer *viewer, const Task *task) {
        if (task->ended.code || !task->tabs)
                return task->ended.code ? "gone" : "starting";
        if (takeover_is_by(task, viewer))
                return task->takeover->ready ? "yours" : "yielding";
        if (task->takeover && task->takeover->person)
                return "theirs";
        return task->handoff ? "asking" : task->n_acting > 0 ? "busy" : "idle";
}

/* Of the tasks that are not watched, only the current tab. */
static json_t *describe_task(const Viewer *viewer, const Task *task) {
        const Handoff *handoff = task->handoff;
        json_t *tabs = json_array();
        const Tab *tab;

        if (task->tabs && !task->ended.code)
                TAILQ_FOREACH(tab, &task->tabs->tabs, set_link)
                        if (streq(task->id, viewer->task_id) || tab == task->tabs->current)
                                json_array_append_new(tabs, describe_tab(tab));
        return json_pack(
                "{ss ss so so*}", "id", task->id, "state", describe_driver(viewer, task), "tabs", tabs, "handoff",
                handoff ? json_pack("{si ss}", "number", handoff->number, "message", handoff->message) : nullptr);
}

static json_t *describe_state(Viewer *viewer) {
        _cleanup_free_ char *status = instance_status(viewer->instance), *problem = nullptr;
        json_t *tasks = json_array();
        Task *task;

        TAILQ_FOREACH(task, &viewer->instance->tasks, instance_link) {
                json_array_append_new(tasks, describe_task(viewer, task));
                if (!problem && takeover_is_by(task, viewer))
                        problem = TAKE_PTR(task->takeover->problem);
        }
        return json_pack("{ss ss so ss* ss* ss*}", "type", "state", "status", status, "tasks", tasks, "task",
                         viewer->task_id, "tab", viewer->tab ? viewer->tab->id : nullptr, "problem", problem);
}

static json_t *next_state(Viewer *viewer) {
        if (!TAKE(viewer->state_due, false))
                return nullptr;

        _cleanup_json_ json_t *earlier = viewer->state;
        viewer->state = describe_state(viewer);
        return json_equal(earlier, viewer->state) ? nullptr : json_incref(viewer->state);
}

/* It must follow the state that names its tab. */
static json_t *next_picture(Viewer *viewer) {
        if (!viewer->picture_due || viewer->picture_unseen || !viewer->tab || !viewer->tab->surface->picture)
                return nullptr;
        viewer->picture_due = false;
        viewer->picture_unseen = true;
        return json_pack("{ss sO}", "type", "picture", "picture", viewer->tab->surface->picture);
}

static json_t *next_steps(Viewer *viewer) {
        _cleanup_json_ json_t *steps = json_array();

        for (const Event *event; (event = event_log_after(&viewer->instance->events, viewer->last_event));) {
                viewer->last_event = event->id;
                if (streq(event->type, "tool"))
                        json_array_append(steps, event->data);
        }
        return json_array_size(steps) > 0 ? json_pack("{ss sO}", "type", "steps", "steps", steps) : nullptr;
}

json_t *viewer_next(Viewer *viewer) {
        return next_state(viewer) ?: next_picture(viewer) ?: next_steps(viewer);
}
