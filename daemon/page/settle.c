#include "page/settle.h"

#include "page/navigate.h"
#include "page/script.h"
#include "page/traffic.h"

/* Counted from the action, or from the arrival of a new document. */
#define SETTLE_MAX (3 * SEC)
/* A DOM that changes in frame after frame gets this long. */
#define CHURN_MAX SEC
/* Once changes have come in several frames, they are over after a pause this long. */
#define QUIET (80 * MSEC)
/* A frame in another process may be hung. */
#define FRAME_PATIENCE (300 * MSEC)

typedef struct Pulse {
        bool changing, changed;
        usec_t animating;
} Pulse;

void settle_mark(Tab *tab) {
        const Frame *top = tab->surface->top;

        tab->set->n_downloads = 0;
        frame_unref(tab->watch.frame);
        tab->watch = (Watch){ .document = top->document, .n_commits = top->n_commits };
}

int settle_begin(Request *request, Tab *tab, bool stays) {
        Frame *top = tab->surface->top;

        tab->watch.active = tab->watch.settled = true;
        traffic_begin(tab->traffic);

        int r = stays ? script_await(request, top, FOREVER) : 0;
        if (r > 0)
                r = script_call(request, tab, top, nullptr, "watch", "[b]", true);
        return script_lost_document(request, r) ? 0 : r;
}

void settle_include(Tab *tab, Frame *frame) {
        if (!frame->parent || frame == tab->watch.frame)
                return;
        frame_unref(tab->watch.frame);
        tab->watch.frame = frame_ref(frame);
        if (tab->watch.active)
                script_post(tab, frame, "watch", "[b]", true);
}

void settle_end(Tab *tab) {
        if (tab->watch.active) {
                script_post(tab, tab->surface->top, "watch", "[b]", false);
                if (tab->watch.frame)
                        script_post(tab, tab->watch.frame, "watch", "[b]", false);
                traffic_finish(tab->traffic);
        }
        frame_unref(tab->watch.frame);
        tab->watch = (Watch){};
}

bool settle_saw_navigation(const Tab *tab) {
        return tab->surface->top->n_commits != tab->watch.n_commits;
}

/* Until when a frame's wish to navigate, or the page's wish for a tab, may yet come true. */
static usec_t wishes_due_until(const Surface *surface) {
        usec_t until = surface->popup_due_until;
        const Frame *frame;

        TAILQ_FOREACH(frame, &surface->frames, surface_link)
                if (frame->navigating_until != FOREVER)
                        until = MAX(until, frame->navigating_until);
        return until;
}

static usec_t requests_due_until(const Tab *tab) {
        return traffic_busy_until(tab->traffic, tab->surface->top->document);
}

static bool browser_is_busy(const Tab *tab) {
        return requests_due_until(tab) > now() || wishes_due_until(tab->surface) > now() ||
               tab_set_news_pending(tab->set);
}

/* A new tab's progress is signalled on its own surface, and a wish expires without a word; hence the short steps. */
static int await_browser(Request *request, Tab *tab, usec_t bound) {
        while (browser_is_busy(tab) && tab->surface->top->navigating_until != FOREVER && now() < bound) {
                bool unsignalled = tab_set_news_pending(tab->set) || wishes_due_until(tab->surface) > now();
                usec_t until = unsignalled ? now() + 10 * MSEC : requests_due_until(tab);

                int r = request_wait(request, &tab->surface->changed, MIN(bound, until), "the page's requests to end");
                if (r < 0)
                        return r;
        }
        return 0;
}

/* Returns once the future is done, the time has come, or the browser has something new to tell. */
static int await_pulse(Request *request, Tab *tab, Future *future, usec_t until, Pulse *pulse) {
        unsigned n_requests = traffic_count(tab->traffic);
        bool had_news = tab_set_has_news(tab->set);
        int r = 1;

        future->relay = &tab->surface->changed;
        while (r > 0 && !future_is_done(future)) {
                if (tab->surface->top->navigating_until == FOREVER || traffic_count(tab->traffic) != n_requests ||
                    tab_set_has_news(tab->set) != had_news) {
                        pulse->changing = pulse->changed = true;
                        break;
                }
                r = request_wait(request, &tab->surface->changed, until, "the page to settle");
        }
        future->relay = nullptr;
        if (r < 0)
                return r;

        pulse->changing |= json_get_bool(future->value, "changing");
        pulse->changed |= json_get_bool(future->value, "changed");
        pulse->animating = MAX(pulse->animating, (usec_t) MIN(json_get_number(future->value, "animating"), 1e9) * MSEC);
        tab->watch.responded |= json_get_bool(future->value, "responded");
        return 0;
}

/* The frame that was acted on is the one to be patient with. */
static int take_pulse(Request *request, Tab *tab, usec_t patience, Pulse *ret) {
        Frame *top = tab->surface->top,
              *inner = tab->watch.frame && tab->watch.frame->document ? tab->watch.frame : nullptr;

        *ret = (Pulse){};
        int r = script_await(request, top, FOREVER);
        if (r < 0)
                return r;

        _cleanup_future_ Future *first = script_send(tab, inner ?: top, "pulse", "[i]", (int) (patience / MSEC));
        r = await_pulse(request, tab, first, inner ? now() + patience + FRAME_PATIENCE : FOREVER, ret);
        if (r < 0 || !inner)
                return r;

        _cleanup_future_ Future *second = script_send(tab, top, "pulse", "[i]", 0);
        return await_pulse(request, tab, second, FOREVER, ret);
}

int settle_pause(Request *request, Tab *tab, Frame *frame, usec_t patience) {
        _cleanup_future_ Future *future = script_send(tab, frame, "pulse", "[i]", (int) (patience / MSEC));

        int r = future_wait_until(request, future, now() + patience + FRAME_PATIENCE, "the page to change");
        if (script_lost_document(request, r))
                r = request_wait(request, &tab->surface->changed, now() + 20 * MSEC, "the page to load");
        /* A future that is done at once has not looked at the deadline. */
        if (r >= 0 && now() >= request->deadline)
                r = request_wait(request, nullptr, FOREVER, "the page to change");
        return MIN(r, 0);
}

typedef struct Progress {
        uint64_t document;
        usec_t bound, churn_bound;
        unsigned n_changing; /* pulses in a row that saw a change */
} Progress;

/* Returns 0 once the page is at rest. */
static int settle_step(Request *request, Tab *tab, Progress *progress) {
        Frame *top = tab->surface->top;
        Pulse pulse;

        if (top->navigating_until == FOREVER || top->document != progress->document) {
                int r = navigate_await_arrival(request, tab, &progress->bound);
                if (r < 0)
                        return r;
                progress->document = top->document;
                progress->churn_bound = now() + CHURN_MAX;
                progress->n_changing = 0;
        }
        progress->bound = request_bound(request, progress->bound);
        if (browser_is_busy(tab)) {
                int r = await_browser(request, tab, progress->bound);
                if (r < 0)
                        return r;
                progress->churn_bound = now() + CHURN_MAX;
                progress->n_changing = 0;
        }

        int r = take_pulse(request, tab, MAX(progress->n_changing >= 2 ? QUIET : 0, tab->set->engine->lag), &pulse);
        if (r < 0)
                return r;
        traffic_calm(tab->traffic);
        progress->n_changing = pulse.changing ? progress->n_changing + 1 : 0;
        tab->watch.changed |= pulse.changed;

        if (top->navigating_until == FOREVER || top->document != progress->document)
                return 1;
        if (pulse.animating > 0 && now() + pulse.animating < progress->bound) {
                r = request_sleep(request, MIN(pulse.animating, 50 * MSEC), "a transition to end");
                return r < 0 ? r : 1;
        }

        bool busy = browser_is_busy(tab);
        if (!busy && !pulse.changing)
                return 0;
        if (now() < progress->bound && (busy || now() < progress->churn_bound))
                return 1;
        tab->watch.unsettled = true;
        return 0;
}

int settle(Request *request, Tab *tab) {
        Progress progress = { tab->watch.document, now() + SETTLE_MAX, now() + CHURN_MAX, 0 };
        usec_t give_up = now() + 5 * SETTLE_MAX; /* on a page that navigates for ever */
        int r = 0;

        if (!tab->watch.active || tab->watch.settled)
                return 0;
        do
                r = settle_step(request, tab, &progress);
        while (r > 0 && now() < give_up);
        tab->watch.unsettled |= r > 0 || traffic_has_doubts(tab->traffic);
        tab->watch.settled = true;
        tab->watch.document = progress.document;
        return MIN(r, 0);
}

int settle_await_change(Request *request, Tab *tab, usec_t until) {
        Pulse pulse;

        if (now() >= until)
                return 0;

        int r = take_pulse(request, tab, until - now(), &pulse);
        if (r < 0)
                return r;
        tab->watch.settled = false;
        return pulse.changing || settle_saw_navigation(tab) || browser_is_busy(tab);
}
