#include "page/stuck.h"

#include "page/script.h"

/* Stopping a script can leave its work half done, so a page that is only busy gets this long. */
#define BUSY_MAX (3 * SEC)
#define STOP_INTERVAL (500 * MSEC)
#define STOP_ATTEMPTS 4
#define ANSWER_PATIENCE (50 * MSEC)

static void drop_timers(Tab *tab) {
        Frame *frame;

        TAILQ_FOREACH(frame, &tab->surface->frames, surface_link)
                script_post(tab, frame, "dropTimers", "[]");
}

/* Returns 0 if the time comes first. A failure of the call, as of a document that is gone, is an answer too. */
static int await_answer(Request *request, Future *future, usec_t until) {
        int r = 1;

        while (r > 0 && !future_is_done(future))
                r = request_wait(request, &future->changed, until, "the page to answer");
        return r;
}

static Future *ask(Tab *tab) {
        return script_send(tab, tab->surface->top, "place", "[]");
}

int stuck_release(Request *request, Tab *tab) {
        Frame *top = tab->surface->top;
        _cleanup_future_ Future *answer = top->document ? ask(tab) : future_new();

        /* A tab also keeps quiet while it waits for a server, in a navigation that the new one replaces anyway. */
        int r = await_answer(request, answer, now() + ANSWER_PATIENCE);
        if (r == 0 && top->navigating_until == FOREVER) {
                future_unref(tab_ops(tab)->stop_loading(tab->surface));
                future_unref(TAKE(answer, ask(tab)));
        }
        if (r == 0)
                r = await_answer(request, answer, now() + BUSY_MAX);
        if (r == 0)
                drop_timers(tab);
        for (unsigned i = 0; r == 0 && i < STOP_ATTEMPTS; i++) {
                tab_ops(tab)->abort_script(top);
                r = await_answer(request, answer, now() + STOP_INTERVAL);
        }
        tab->watch.stuck = r <= 0 ? top->document : 0;
        return stuck_explain(request, tab, MIN(r, 0));
}

int stuck_explain(Request *request, const Tab *tab, int r) {
        if (r != -ERROR_TIMEOUT || !tab->watch.stuck || tab->watch.stuck != tab->surface->top->document)
                return r;
        return request_fail(request, ERROR_TIMEOUT,
                            "The page in tab %s does not answer, which holds up the navigation. Its script may be in "
                            "a loop. Try again with more time, or use close_tab and new_tab.",
                            tab->id);
}
