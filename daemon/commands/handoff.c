#include <inttypes.h>

#include "commands/handlers.h"
#include "page/capture.h"
#include "page/expect.h"
#include "page/observe.h"
#include "task/takeover.h"

#define MESSAGE_MAX 2000
/* A person is slow, and their typing should not have to share the page with a walk on every frame. */
#define RETEST (250 * MSEC)
#define PAGE_PATIENCE (5 * SEC)

/* Returns 0 if the page cannot tell now: a person may lead it through dialogs, error pages and popups. */
static int ask_page(Request *request, Task *task, int (*question)(Request *request, Tab *tab)) {
        _cleanup_(request_freep) Request *step = request_new_step(request, request->params);
        _cleanup_(tab_unrefp) Tab *tab = task->tabs->current ? tab_ref(task->tabs->current) : nullptr;

        request_set_timeout(step, PAGE_PATIENCE);
        int r = !tab || tab_check_usable(step, tab) < 0 ? 0 : question(step, tab);
        if (r == -ERROR_INVALID_PARAMS || r == -ERROR_SCRIPT_ERROR)
                return request_fail(request, step->error.code, "%s", step->error.message);
        return MAX(r, 0);
}

static bool is_met(Request *request, Task *task) {
        return expect_any(request) && ask_page(request, task, expect_test) > 0;
}

static int read_title(Request *request, Tab *tab) {
        _cleanup_json_ json_t *place = nullptr;

        return capture_place(request, tab, &place);
}

static int conclude(Request *request, Task *task, const char *outcome) {
        ask_page(request, task, read_title);
        json_set_string(request->data, "outcome", outcome);
        if (task->tabs->current)
                observe_place(request, task->tabs->current);
        tab_set_report(task->tabs, request->data);
        request->status = ACTION_COMPLETED;
        return 0;
}

/* Succeeds only if the expectations hold. */
static int await_person(Request *waiter, Task *task) {
        for (;;) {
                int r = expect_any(waiter) ? request_sleep(waiter, RETEST, "a person")
                                           : request_wait(waiter, nullptr, FOREVER, "a person");
                if (r < 0)
                        return r;
                if (is_met(waiter, task))
                        return 0;
        }
}

static int hand_off(Request *request, Task *task, const char *message) {
        _cleanup_(request_freep) Request *waiter = request_new_step(request, request->params);
        const Config *config = task->instance->config;
        _cleanup_free_ char *view =
                xasprintf("browserusectl %s--port %u view", config->system ? "--system " : "", config->port);
        Handoff handoff = { .message = message, .waiter = waiter };

        request_progress(request, "Waiting for a person, who can answer in: %s", view);
        handoff_set(task, &handoff);
        int r = await_person(waiter, task);
        handoff_set(task, nullptr);

        if (handoff.answer == HANDOFF_DECLINED)
                return request_fail(request, ERROR_CANCELLED,
                                    "The person declined. Go on without their help, or stop.");
        if (handoff.answer == HANDOFF_OPEN && r == -ERROR_TIMEOUT)
                return request_fail(request, ERROR_TIMEOUT,
                                    "Nobody finished the handoff within %" PRIu64 " ms. Ask the user to run `%s`, "
                                    "and hand off again.",
                                    request->timeout / MSEC, view);
        if (handoff.answer == HANDOFF_OPEN && r < 0)
                return request_fail(request, waiter->error.code, "%s", waiter->error.message);

        if (handoff.answer == HANDOFF_OPEN)
                takeover_end(task);
        r = takeover_await_end(request, task);
        return r < 0 ? r : conclude(request, task, handoff.answer == HANDOFF_DONE ? "done" : "expected");
}

/* In a window a person can do without the viewer, but cannot say that they are done. */
static bool can_be_answered(const Request *request, const Instance *instance) {
        return instance->http_token || (expect_any(request) && instance->browser && !instance->browser->plan.headless);
}

int command_handoff(Request *request, Task *task) {
        const char *message = json_get_text(request->params, "message");

        if (isempty(message))
                return request_fail(request, ERROR_INVALID_PARAMS, "message must tell the person what to do.");
        if (utf8_count(message, strlen(message)) > MESSAGE_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "message may have %d characters. Shorten it.",
                                    MESSAGE_MAX);
        if (!can_be_answered(request, task->instance))
                return request_fail(request, ERROR_UNSUPPORTED,
                                    "Nobody could answer, since the viewer needs HTTP, which is off: %s.",
                                    task->instance->http_problem);

        int r = ask_page(request, task, expect_check);
        if (r < 0)
                return r;
        return is_met(request, task) ? conclude(request, task, "expected") : hand_off(request, task, message);
}
