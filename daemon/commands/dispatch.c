#include "commands/dispatch.h"

#include "base/log.h"
#include "base/redact.h"
#include "commands/act.h"
#include "commands/handlers.h"
#include "commands/opening.h"
#include "commands/report.h"
#include "page/passwords.h"
#include "task/takeover.h"

/* Each has a fiber, whose stack takes two of the 65,530 mappings that Linux allows a process by default. */
#define CALLS_MAX 4096

typedef union Handler {
        int (*instance)(Request *request, Instance *instance);
        int (*task)(Request *request, Task *task);
        int (*tab)(Request *request, Tab *tab);
} Handler;

#define BIND_INSTANCE(name) .instance = command_##name
#define BIND_LIFECYCLE(name) .instance = command_##name
#define BIND_TASK(name) .task = command_##name
#define BIND_PAGE(name) .tab = command_##name
#define BIND_ACT(name) .tab = act_##name
#define COMMAND(scope, name, ...) { BIND_##scope(name) },

/* In the order of commands[]. */
static const Handler handlers[] = {
#include "schema/table.def"
};

typedef struct Call {
        Instance *instance;
        char *method;
        Request *request;
        unsigned timeout_ms;
        ReplyFunction reply;
        bool is_surplus;
} Call;

static size_t n_pending;
static Condition answered;

static int run_on_tab(Request *request, const Command *command, Tab *current) {
        _cleanup_(tab_unrefp) Tab *tab = current ? tab_ref(current) : nullptr;
        const Handler *handler = &handlers[command - commands];

        if (!tab)
                return request_fail(request, ERROR_TAB_NOT_FOUND, "The task has no tab left. Open one with new_tab.");

        int r = tab_check_open(request, tab);
        if (r < 0)
                return r;

        /* A dialog's answer can overlap the end of the command that the dialog interrupted. */
        tab->request = request;
        r = command->scope == SCOPE_ACT ? act_run(request, command, handler->tab, tab) : handler->tab(request, tab);
        if (tab->request == request)
                tab->request = nullptr;
        return r;
}

/* The task is nullptr for a command that skips the queue. */
static int run_handler(Request *request, const Command *command, Instance *instance, Task *task) {
        if (!task)
                return streq(command->name, "start") ? opening_start(request, instance)
                                                     : handlers[command - commands].instance(request, instance);
        if (command->scope == SCOPE_TASK)
                return handlers[command - commands].task(request, task);
        return run_on_tab(request, command, task->tabs->current);
}

static int run_step(Request *request, const Command *command, Instance *instance, Task *task) {
        usec_t start = now();

        /* A batch is no step itself, but has some. */
        if (streq(command->name, "batch"))
                return run_handler(request, command, instance, task);
        report_step_running(request, command);

        int r = run_handler(request, command, instance, task);
        if (r >= 0)
                error_clear(&request->error);
        report_step_ended(request, command, now() - start);
        return r;
}

/* The steps of a batch have been through this. The others give data that is of no use unless it is exact. */
static bool shows_passwords(const Request *request, const Command *command) {
        return STR_IN_SET(command->name, "batch", "evaluate", "cookies", "storage") ||
               json_get_bool(request->params, "reveal");
}

static int run_masked(Request *request, const Command *command, Task *task) {
        int r = run_step(request, command, task->instance, task);

        if (!shows_passwords(request, command))
                request->data = passwords_mask_json(task->tabs, request->data);

        _cleanup_free_ char *message =
                request->error.code ? passwords_mask(task->tabs, request->error.message) : nullptr;
        if (message)
                replace_string(&request->error.message, message);
        return r;
}

int dispatch_in_task(Request *request, const Command *command, Task *task) {
        if (command->flags & COMMAND_BESIDE_PERSON)
                return run_masked(request, command, task);

        int r = takeover_await_end(request, task);
        if (r < 0)
                return r;
        task->n_acting++;
        r = run_masked(request, command, task);
        task->n_acting--;
        condition_signal(&task->changed);
        return r;
}

/* An answer that is sent before its dialog has opened waits in line, behind the command that will open it. */
static bool is_urgent(const Command *command, const Task *task) {
        return (command->flags & COMMAND_ANSWERS_DIALOG) && task->tabs && task->tabs->current &&
               task->tabs->current->surface->dialog.type;
}

/* The request's turn has come, and ends here. */
static int take_turn(Request *request, const Command *command, Task *task, bool urgent) {
        int r = dispatch_in_task(request, command, task);

        task_leave(task, request, urgent);
        return r;
}

static int run_queued(Request *request, const Command *command, Task *task) {
        bool urgent = is_urgent(command, task);

        int r = task_enter(request, task, urgent);
        return r < 0 ? r : take_turn(request, command, task, urgent);
}

static int run_opening(Request *request, const Command *command, Task *task) {
        task_occupy(task, request);

        int r = take_turn(request, command, task, false);
        opening_report(request, task);
        return r;
}

static int run_in_task(Request *request, const Command *command, Instance *instance) {
        bool opens = opening_is_implied(request, command, instance);
        Task *found;

        int r = opens ? opening_imply(request, instance, &found) : instance_find_task(request, instance, &found);
        if (r < 0)
                return r;

        _cleanup_(task_unrefp) Task *task = task_ref(found);
        return opens ? run_opening(request, command, task) : run_queued(request, command, task);
}

/* These are the way out, and so always work. */
static bool relieves(const Command *command) {
        return STR_IN_SET(command->name, "cancel", "close", "list_tasks", "shutdown");
}

static int validate(Call *call, const Command **ret) {
        Request *request = call->request;

        if (request->task_id && strlen(request->task_id) > TASK_ID_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "A task id may have at most %d bytes.", TASK_ID_MAX);
        return schema_validate(call->method, request->params, ret, &request->error);
}

static int run(Call *call, const Command *command) {
        Request *request = call->request;
        json_int_t timeout_ms = json_get_integer(request->params, "timeoutMs");

        if (call->is_surplus && !relieves(command))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The instance already has %d calls under way. Wait for their replies, or cancel.",
                                    CALLS_MAX);
        request_set_timeout(request, (timeout_ms ?: command->timeout_ms ?: call->timeout_ms) * MSEC);
        if (command->scope == SCOPE_INSTANCE || command->scope == SCOPE_LIFECYCLE)
                return run_step(request, command, call->instance, nullptr);
        return run_in_task(request, command, call->instance);
}

/* Messages can quote a page, so only the code is logged. */
static void log_outcome(const Request *request, const Command *command, usec_t duration) {
        const char *name = command ? command->name : "invalid";
        const char *outcome = request->error.code ? error_code_name(request->error.code) : "OK";

        log_fields(request->error.code ? LOG_INFO : LOG_DEBUG,
                   STRV("BROWSERUSE_COMMAND", name, "BROWSERUSE_RESULT", outcome, "BROWSERUSE_TASK", request->task_id),
                   "%s: %s after %.1f ms", name, outcome, (double) duration / MSEC);
}

static void call_main(void *userdata) {
        _cleanup_free_ Call *call = userdata;
        [[maybe_unused]] _cleanup_free_ char *method = call->method;
        _cleanup_(request_freep) Request *request = call->request;
        const Command *command = nullptr;
        Report report;

        int r = validate(call, &command);
        report_start(&report, &call->instance->events, request, command);
        if (r >= 0 && run(call, command) >= 0)
                error_clear(&request->error);
        report_end(&report, request);
        request->data = redact_json(request->data);
        redact_string(&request->error.message);
        call->reply(request);
        log_outcome(request, command, now() - report.start);
        loop_trim_soon();
        if (--n_pending == 0)
                reload_drop_retired(call->instance);
        condition_signal(&answered);
}

void dispatch(Instance *instance, const char *method, Request *request, unsigned timeout_ms, ReplyFunction reply) {
        Call *call = NEW(Call);

        *call = (Call){ instance, xstrdup(method), request, timeout_ms, reply, n_pending >= CALLS_MAX };
        request->fiber = fiber_spawn(call_main, call);
        n_pending++;
}

void dispatch_drain() {
        while (n_pending > 0)
                condition_wait(&answered, FOREVER);
}
