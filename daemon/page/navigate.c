#include "page/navigate.h"

#include "config/policy.h"
#include "page/passwords.h"
#include "page/stuck.h"
#include "page/traffic.h"

/* Unless the caller insists on more, a page that does not finish is read as it is. */
#define PARSE_MAX (10 * SEC)
#define LOAD_MAX (3 * SEC)
#define NETWORK_IDLE (500 * MSEC)
/* For what follows a failed navigation: its error page, or the download that it turned into. */
#define AFTERMATH_MAX SEC
/* For the announcement of a download that is sure to come. */
#define DOWNLOAD_NEWS_MAX (10 * SEC)

static bool has_no_content(const Frame *top) {
        return top->status == 204 || top->status == 205;
}

int navigate_await_phase(Request *request, const Tab *tab, LoadPhase phase, usec_t until) {
        const Frame *top = tab->surface->top;

        while (top->navigating_until == FOREVER || !top->document || top->phase < phase) {
                bool committed = top->navigating_until != FOREVER && top->document;

                if (!tab->surface->engine)
                        return tab_check_open(request, tab);

                int r = request_wait(request, &tab->surface->changed, committed ? until : FOREVER,
                                     !committed             ? "the server to answer"
                                     : phase == LOAD_PARSED ? "the page to be parsed"
                                                            : "the page to load");
                if (r <= 0)
                        return r;
        }
        return 1;
}

static int await_phase(Request *request, Tab *tab, LoadPhase phase, usec_t until) {
        int r = navigate_await_phase(request, tab, phase, until);

        tab->watch.unsettled |= r <= 0;
        return MIN(r, 0);
}

static int await_network_idle(Request *request, Tab *tab) {
        usec_t idle_at = now() + NETWORK_IDLE;
        unsigned count = traffic_count(tab->traffic);

        for (bool busy = false;;) {
                usec_t busy_until = traffic_busy_until(tab->traffic, tab->surface->top->document);
                bool was_busy = TAKE(busy, busy_until > now());

                if (was_busy || count != traffic_count(tab->traffic))
                        idle_at = now() + NETWORK_IDLE;
                count = traffic_count(tab->traffic);

                int r = request_wait(request, &tab->surface->changed, busy ? busy_until : idle_at,
                                     "the network to be idle");
                if (r < 0 || (r == 0 && !busy))
                        return r;
        }
}

static int await_load(Request *request, Tab *tab, usec_t *bound) {
        const char *wait_until = json_get_string(request->params, "waitUntil");
        LoadPhase phase = streq(wait_until, "commit")             ? LOAD_COMMITTED
                          : streq(wait_until, "domcontentloaded") ? LOAD_PARSED
                                                                  : LOAD_FINISHED;

        int r = await_phase(request, tab, wait_until ? phase : LOAD_COMMITTED, FOREVER);
        *bound = now();
        if (r >= 0 && streq(wait_until, "networkidle"))
                r = await_network_idle(request, tab);
        if (r < 0 || wait_until)
                return r;

        r = await_phase(request, tab, LOAD_PARSED, request_bound(request, now() + PARSE_MAX));
        *bound = request_bound(request, now() + (tab->surface->top->phase >= LOAD_PARSED ? LOAD_MAX : 0));
        return r < 0 ? r : await_phase(request, tab, LOAD_FINISHED, *bound);
}

/* To the browser, a refusal is one more network error. */
static int fail_network(Request *request, const Tab *tab, const char *url, const char *reason) {
        _cleanup_free_ char *masked = passwords_mask_address(tab->set, url ?: ""), *quoted = quote(masked);

        if (tab->surface->top->failure && tab_check_allowed(request, tab) < 0)
                return -ERROR_POLICY_DENIED;
        return request_fail(request, ERROR_NETWORK_ERROR, "Cannot load %s: %s. Check the address and the server.",
                            quoted, reason);
}

int navigate_await_arrival(Request *request, Tab *tab, usec_t *bound) {
        const Frame *top = tab->surface->top;

        /* A page that was given up on once is not waited for again. */
        if (top->navigating_until != FOREVER && top->document && top->document == tab->watch.loaded) {
                *bound = tab->watch.load_bound;
                return 0;
        }

        int r = await_load(request, tab, bound);
        if (r < 0)
                return r;
        tab->watch.loaded = top->document;
        tab->watch.load_bound = *bound;
        if (top->failure)
                return fail_network(request, tab, top->url, top->failure);
        if (top->status)
                json_set_integer(request->data, "status", top->status);
        return tab_check_allowed(request, tab);
}

/* The counts of the top frame before a navigation. */
typedef struct Departure {
        unsigned n_commits, n_aborts;
} Departure;

static Departure depart(Tab *tab) {
        return (Departure){ tab->surface->top->n_commits, tab->surface->top->n_aborts };
}

static int await_course(Request *request, Tab *tab, Departure departure, usec_t until, bool aborts_count) {
        const Frame *top = tab->surface->top;
        int r = 1;

        while (r > 0 && top->n_commits == departure.n_commits &&
               !(aborts_count && top->n_aborts != departure.n_aborts) &&
               !(until != FOREVER && tab->set->n_downloads > 0))
                r = request_wait(request, &tab->surface->changed, until, "the server to answer");
        return MIN(r, 0);
}

/* While a navigation hangs, the tab answers nothing. */
static int give_up(Request *request, Tab *tab, int r) {
        if ((r == -ERROR_TIMEOUT || r == -ERROR_CANCELLED) && tab->surface->top->navigating_until == FOREVER)
                future_unref(tab_ops(tab)->stop_loading(tab->surface));
        return stuck_explain(request, tab, r);
}

static int arrive(Request *request, Tab *tab, Departure departure, bool aborts_count) {
        usec_t bound;

        int r = await_course(request, tab, departure, FOREVER, aborts_count);
        if (r >= 0)
                r = navigate_await_arrival(request, tab, &bound);
        return give_up(request, tab, r);
}

/* An HTTP error or an answer without content is a status to report, and a download is a result. A doubtful failure
 * stands unless the page at that address arrives all the same. */
static int explain_failure(Request *request, Tab *tab, Departure departure, const char *url, const char *reason,
                           bool doubtful) {
        const Frame *top = tab->surface->top;

        int r = has_no_content(top) ? 0 : await_course(request, tab, departure, now() + AFTERMATH_MAX, false);
        if (r < 0 || tab->set->n_downloads > 0)
                return r;
        if (has_no_content(top) || (top->status >= 400 && !top->failure)) {
                json_set_integer(request->data, "status", top->status);
                return 0;
        }
        if (doubtful && top->n_commits != departure.n_commits && streq(top->url, url))
                return arrive(request, tab, departure, false);
        return fail_network(request, tab, url, reason);
}

/* It is a success whether or not it is announced. An attached browser keeps its downloads to itself. */
static int await_download(Request *request, Tab *tab) {
        if (!tab->set->engine->options.download_dir)
                return 0;
        return await_course(request, tab, depart(tab), request_bound(request, now() + DOWNLOAD_NEWS_MAX), false);
}

/* The browser has finished with the navigation, but the news of its outcome can be behind. */
static int await_outcome(Request *request, Tab *tab, Departure departure, const char *url) {
        const Frame *top = tab->surface->top;

        while (top->n_commits == departure.n_commits && top->navigating_until == FOREVER && !has_no_content(top)) {
                int r = request_wait(request, &tab->surface->changed, FOREVER, "the page to arrive");
                if (r < 0)
                        return give_up(request, tab, r);
        }
        if (top->n_commits == departure.n_commits)
                return explain_failure(request, tab, departure, url, "it gave no page", false);
        return arrive(request, tab, departure, false);
}

/* The page that is being left can commit a navigation of its own first, or start one that wins. */
static int await_own_commit(Request *request, Tab *tab, const char *id) {
        const json_t *outcomes = tab->surface->top->outcomes;
        uint64_t document = tab->surface->top->document;
        usec_t until = FOREVER;
        int r = 1;

        while (r > 0 && !json_object_get(outcomes, id)) {
                /* Nothing is told of a navigation that loses at the last moment. */
                if (until == FOREVER && tab->surface->top->document && tab->surface->top->document != document)
                        until = now() + LOAD_MAX;
                r = request_wait(request, &tab->surface->changed, until, "the page to arrive");
        }
        if (r < 0)
                return give_up(request, tab, r);
        if (json_is_true(json_object_get(outcomes, id)))
                return 0;
        return request_fail(request, ERROR_NETWORK_ERROR,
                            "The page navigated by itself, and that took the place of this navigation. Try again, or "
                            "use close_tab and new_tab.");
}

int navigate_to(Request *request, Tab *tab, const char *given) {
        _cleanup_free_ char *url = nullptr;
        _cleanup_json_ json_t *reply = nullptr;

        int r = policy_check_url(tab->set->config, given, &url, &request->error);
        if (r >= 0)
                r = stuck_release(request, tab);
        if (r < 0)
                return r;

        Departure departure = depart(tab);
        request->status = ACTION_UNKNOWN;
        tab->watch.settled = false;
        r = future_await(request, tab_ops(tab)->navigate(tab->surface, url), "the server to answer", &reply);
        if (r == -ERROR_TIMEOUT && tab->surface->top->navigating_until != FOREVER) /* no server has been asked */
                tab->watch.stuck = tab->surface->top->document;
        if (r < 0)
                return give_up(request, tab, r);
        request->status = ACTION_COMPLETED;

        Course course = (Course) json_get_integer(reply, "course");
        const char *detail = json_get_text(reply, "detail");
        if (course == COURSE_FAILED || course == COURSE_DOUBTFUL)
                return explain_failure(request, tab, departure, url, detail, course == COURSE_DOUBTFUL);
        if (course == COURSE_DOWNLOAD)
                return await_download(request, tab);
        if (course == COURSE_ENDED)
                return await_outcome(request, tab, departure, url);
        r = course == COURSE_NAMED ? await_own_commit(request, tab, detail) : 0;
        return r < 0 ? r : arrive(request, tab, departure, false);
}

int navigate_reload(Request *request, Tab *tab) {
        int r = stuck_release(request, tab);
        if (r < 0)
                return r;

        Departure departure = depart(tab);
        r = tab_act(request, tab, tab_ops(tab)->reload(tab->surface), nullptr);
        return r < 0 ? r : arrive(request, tab, departure, true);
}

int navigate_history(Request *request, Tab *tab, int delta) {
        int r = stuck_release(request, tab);
        if (r < 0)
                return r;

        Departure departure = depart(tab);
        bool from_error = tab->surface->top->failure && !TAILQ_NEXT(tab->surface->top, surface_link);
        request->status = ACTION_UNKNOWN;
        tab->watch.settled = false;

        r = tab_ops(tab)->traverse(request, tab->surface, delta);
        if (r == -ERROR_ACTION_FAILED)
                request->status = ACTION_NOT_STARTED;
        if (r < 0)
                return r;
        request->status = ACTION_COMPLETED;

        /* An error page stays until its successor commits, whatever late news there is of its own failure. */
        if (from_error)
                return arrive(request, tab, departure, false);

        /* An entry may belong to a frame, and then the top one hears nothing. */
        r = await_course(request, tab, departure, now() + AFTERMATH_MAX, true);
        return r < 0 || (tab->surface->top->n_commits == departure.n_commits && !frame_is_navigating(tab->surface->top))
                       ? r
                       : arrive(request, tab, departure, true);
}
