#include "task/takeover.h"

#include "page/person.h"
#include "task/instance.h"

#define GRACE SEC
#define DEED_PATIENCE (10 * SEC)
#define DEEDS_MAX 1024

static void stop_agent(Task *task) {
        usec_t until = now() + GRACE;

        while (task->n_acting > 0 && now() < until)
                condition_wait(&task->changed, until);
        while (task->n_acting > 0 && task->takeover->person) {
                Request *running = TAILQ_FIRST(&task->urgent) ?: TAILQ_FIRST(&task->queue);

                request_interrupt(running, ERROR_CANCELLED,
                                  "A person has taken over the task. Take a snapshot: it waits until they hand back.");
                condition_wait(&task->changed, FOREVER);
        }
}

static int act_on_tab(Request *request, TabSet *tabs) {
        Tab *found = tab_set_find(tabs, json_get_string(request->params, "tab"));
        if (!found)
                return 0;

        _cleanup_(tab_unrefp) Tab *tab = tab_ref(found);
        tab->request = request;
        int r = person_act(request, tab);
        if (tab->request == request)
                tab->request = nullptr;
        /* The person sees for themselves that a dialog has opened, or that the page or the tab is gone. */
        return r == -ERROR_DIALOG_OPEN || r == -ERROR_STALE_ELEMENT || !tab->surface->engine ? 0 : r;
}

/* As a request of the task, so that the task's end interrupts it and waits for it. */
static void do_next_deed(Takeover *takeover, Fiber *fiber) {
        _cleanup_(request_freep) Request *request = request_new(nullptr, json_array_get(takeover->deeds, 0));
        Task *task = takeover->task;

        json_array_remove(takeover->deeds, 0);
        request->fiber = fiber;
        request_set_timeout(request, DEED_PATIENCE);
        if (task_enter(request, task, true) < 0)
                return;
        if (act_on_tab(request, task->tabs) < 0)
                replace_string(&takeover->problem, request->error.message);
        task_leave(task, request, true);
}

static void tidy_tabs(TabSet *tabs) {
        Tab *tab;

        TAILQ_FOREACH(tab, &tabs->tabs, set_link)
                person_leave(tab);
        tab_set_save_logins_soon(tabs);
}

static int drive(Request *request, void *userdata) {
        _cleanup_free_ Takeover *takeover = userdata;
        _cleanup_(task_unrefp) Task *task = takeover->task;

        stop_agent(task);
        takeover->ready = task->n_acting == 0;
        while (!task->ended.code && takeover->ready && (takeover->person || json_array_size(takeover->deeds) > 0))
                if (json_array_size(takeover->deeds) > 0)
                        do_next_deed(takeover, request->fiber);
                else
                        condition_wait(&task->changed, FOREVER);

        if (!task->ended.code && takeover->ready)
                tidy_tabs(task->tabs);
        json_decref(takeover->deeds);
        free(takeover->problem);
        task->takeover = nullptr;
        task->last_used = now();
        condition_signal(&task->changed);
        return 0;
}

void takeover_begin(Task *task, const void *person) {
        if (task->ended.code || !task->tabs)
                return;
        if (!task->takeover) {
                task->takeover = NEW(Takeover);
                *task->takeover = (Takeover){ .task = task_ref(task), .deeds = json_array() };
                request_spawn(0, drive, task->takeover);
        }
        task->takeover->person = person;
}

void takeover_end(Task *task) {
        if (task->takeover)
                task->takeover->person = nullptr;
        condition_signal(&task->changed);
}

bool takeover_is_by(const Task *task, const void *person) {
        return task->takeover && task->takeover->person == person;
}

static bool is_kind(const json_t *deed, const char *kind) {
        return streq(json_get_string(deed, "kind"), kind);
}

static void add_delta(json_t *deed, const json_t *earlier, const char *key) {
        json_object_set_new(deed, key, json_real(json_get_number(deed, key) + json_get_number(earlier, key)));
}

/* A mouse reports faster than a page follows, so moves and turns of the wheel that have to wait become one. */
bool takeover_add_deed(Task *task, json_t *deed) {
        json_t *deeds = task->takeover->deeds;
        size_t n = json_array_size(deeds);
        const json_t *last = n > 0 ? json_array_get(deeds, n - 1) : nullptr;

        if (is_kind(deed, "wheel") && is_kind(last, "wheel")) {
                add_delta(deed, last, "deltaX");
                add_delta(deed, last, "deltaY");
                json_array_remove(deeds, n - 1);
        } else if (is_kind(deed, "move") && is_kind(last, "move"))
                json_array_remove(deeds, n - 1);
        else if (n >= DEEDS_MAX)
                return false;
        json_array_append(deeds, deed);
        condition_signal(&task->changed);
        return true;
}

int takeover_await_end(Request *request, Task *task) {
        if (task->takeover && task->takeover->person)
                request_progress(request, "A person has taken over the task. Waiting for them to hand it back.");
        while (task->takeover) {
                int r = request_wait(request, &task->changed, FOREVER, "the person who took over to hand back");
                if (r < 0)
                        return r;
        }
        return 0;
}

void handoff_set(Task *task, Handoff *handoff) {
        static unsigned last_number;
        const Handoff *earlier = TAKE(task->handoff, handoff);

        if (!handoff) {
                news_publish(task, "HandoffChanged", "closed", json_pack("{si}", "number", earlier->number));
                return;
        }
        handoff->number = ++last_number;
        news_publish(task, "HandoffChanged", "opened",
                     json_pack("{si ss}", "number", handoff->number, "message", handoff->message));
}

void handoff_answer(Task *task, unsigned number, HandoffAnswer answer) {
        Handoff *handoff = task->handoff;

        if (!handoff || handoff->number != number || handoff->answer != HANDOFF_OPEN)
                return;
        handoff->answer = answer;
        request_interrupt(handoff->waiter, ERROR_CANCELLED, "The person has answered.");
        takeover_end(task);
}
