#include "commands/act.h"

#include "commands/handlers.h"
#include "page/expect.h"
#include "page/journal.h"
#include "page/observe.h"
#include "page/settle.h"

/* How long a page gets to react to a click or Enter that changed nothing at first. */
#define REACTION_MAX (500 * MSEC)
/* How often a target that changes under our hands is located anew. No input has reached the page by then. */
#define LOCATE_ATTEMPTS 8

typedef struct Act {
        Request *request;
        Tab *tab;
        const Command *command;
        const char *observe;
        bool settle;
        View view;
} Act;

static int prepare(Act *act) {
        Request *request = act->request;
        Tab *tab = act->tab;
        bool stays = !(act->command->flags & (COMMAND_NAVIGATES | COMMAND_ANSWERS_DIALOG));

        int r = stays || (tab->surface->dialog.type && (act->command->flags & COMMAND_NAVIGATES))
                        ? tab_check_usable(request, tab)
                        : 0;
        if (r >= 0 && stays)
                r = expect_check(request, tab);
        if (r >= 0 && stays && streq(act->observe, "diff"))
                r = observe_baseline(request, tab);
        if (r < 0)
                return r;

        json_array_clear(tab->set->errors);
        settle_mark(tab);
        tab->watch.expects_change = act->command->flags & COMMAND_EXPECTS_CHANGE;
        return act->settle ? settle_begin(request, tab, stays) : 0;
}

static int perform(Act *act, int (*handler)(Request *request, Tab *tab)) {
        for (unsigned attempt = 1;; attempt++) {
                int r = handler(act->request, act->tab);

                if (r != -ERROR_STALE_ELEMENT || !TAKE(act->tab->watch.raced, false) ||
                    act->request->status != ACTION_NOT_STARTED || attempt == LOCATE_ATTEMPTS)
                        return r;
                request_recover(act->request);
        }
}

static bool has_other_effects(const Tab *tab) {
        return tab->watch.responded || settle_saw_navigation(tab) || tab_set_has_news(tab->set);
}

/* Returns whether the page has changed. */
static int observe(Act *act) {
        Request *request = act->request;
        Tab *tab = act->tab;
        _cleanup_json_ json_t *place = nullptr;
        int r = 0;

        if (streq(act->observe, "diff"))
                r = observe_diff(request, tab, &act->view, "diff");
        else if (streq(act->observe, "snapshot"))
                r = observe_snapshot(request, tab, &act->view);
        else if (act->settle)
                r = capture_place(request, tab, &place);
        if (r < 0)
                return r;

        observe_place(request, tab);
        return has_other_effects(tab) ||
               (streq(act->observe, "diff") ? json_get_bool(request->data, "changed") : tab->watch.changed);
}

static int conclude(Act *act) {
        Request *request = act->request;
        Tab *tab = act->tab;
        usec_t reaction_due = request_bound(request, now() + REACTION_MAX);

        int r = settle(request, tab);
        if (r >= 0)
                r = request_sleep(request, json_get_integer(request->params, "delayMs") * MSEC, "delayMs to pass");
        if (r >= 0)
                r = expect_await(request, tab);
        if (r >= 0)
                r = settle(request, tab);
        if (r < 0)
                return r;

        bool patient = act->settle && tab->watch.expects_change && !expect_any(request);
        int changed = observe(act);
        for (bool more = patient; changed == 0 && more && json_array_size(tab->set->errors) == 0;) {
                r = settle_await_change(request, tab, reaction_due);
                more = r > 0;
                if (more)
                        r = settle(request, tab);
                changed = r < 0 ? r : observe(act);
        }
        if (changed >= 0 && (act->settle || streq(act->observe, "diff")))
                json_set_bool(request->data, "changed", changed);
        if (tab->watch.unsettled)
                json_set_bool(request->data, "settled", false);
        return MIN(changed, 0);
}

/* A dialog, or the end of the tab, is the result of the action that brought it about. */
static int accept_interruption(Act *act, int r) {
        Request *request = act->request;
        bool closed = !act->tab->surface->engine && !act->tab->set->engine->gone;

        if (request->status == ACTION_NOT_STARTED || !(r == -ERROR_DIALOG_OPEN || (closed && r < 0)))
                return r;
        request_recover(request);
        observe_place(request, act->tab);
        json_set_bool(request->data, "changed", true);
        if (closed)
                json_set_bool(request->data, "closed", true);
        else
                json_object_set_new(request->data, "dialog", tab_describe_dialog(act->tab));
        return 0;
}

int act_run(Request *request, const Command *command, int (*handler)(Request *request, Tab *tab), Tab *tab) {
        bool settles = json_get_bool(request->params, "settle");
        Act act = {
                .request = request,
                .tab = tab,
                .command = command,
                .observe = json_get_string(request->params, "observe") ?: (settles ? "diff" : "none"),
                .settle = settles,
                .view = { .budget = json_get_integer(request->params, "maxChars") },
        };

        tab->set->journal->before_action = tab->set->journal->n_exchanges;

        int r = prepare(&act);
        if (r >= 0)
                r = perform(&act, handler);
        if (r >= 0) {
                request->status = ACTION_COMPLETED;
                r = conclude(&act);
        }
        r = accept_interruption(&act, r);

        if (tab->request == request)
                settle_end(tab);
        if (request->status != ACTION_NOT_STARTED)
                tab_set_save_logins_soon(tab->set);
        if (r >= 0)
                tab_set_report(tab->set, request->data);
        else
                json_object_clear(request->data);
        return r;
}

int act_wait(Request *request, Tab *tab) {
        if (!expect_any(request) && !json_object_get(request->params, "delayMs"))
                return request_fail(
                        request, ERROR_INVALID_PARAMS,
                        "wait needs expectText, expectGone, expectSelector, expectUrl, expectJs or delayMs.");
        return 0;
}
