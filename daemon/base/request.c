#include "base/request.h"

#include <inttypes.h>

#include "base/log.h"

const char *action_status_name(ActionStatus status) {
        static const char *const names[] = {
                [ACTION_NOT_STARTED] = "not-started",
                [ACTION_UNKNOWN] = "unknown",
                [ACTION_COMPLETED] = "completed",
        };

        return names[status];
}

Request *request_new(const char *task_id, json_t *params) {
        Request *request = NEW(Request);

        request->task_id = xstrdup(task_id);
        request->params = params ? json_incref(params) : json_object();
        request->data = json_object();
        request->deadline = FOREVER;
        return request;
}

Request *request_new_step(Request *parent, json_t *params) {
        Request *step = request_new(parent->task_id, params);

        step->parent = parent;
        step->fiber = parent->fiber;
        step->on_progress = parent->on_progress;
        step->timeout = parent->timeout;
        step->deadline = parent->deadline;
        return step;
}

void request_free(Request *request) {
        if (!request)
                return;
        free(request->task_id);
        json_decref(request->params);
        json_decref(request->data);
        descriptors_clear(&request->descriptors);
        error_clear(&request->interruption);
        error_clear(&request->error);
        free(request);
}

const Request *request_root(const Request *request) {
        while (request->parent)
                request = request->parent;
        return request;
}

typedef struct Chore {
        Request *request;
        int (*function)(Request *request, void *userdata);
        void *userdata;
} Chore;

static void run_chore(void *userdata) {
        _cleanup_free_ Chore *chore = userdata;
        _cleanup_(request_freep) Request *request = chore->request;

        if (chore->function(request, chore->userdata) < 0)
                log_warning("%s", request->error.message);
}

void request_spawn(usec_t timeout, int (*function)(Request *request, void *userdata), void *userdata) {
        Chore *chore = NEW(Chore);

        *chore = (Chore){ request_new(nullptr, nullptr), function, userdata };
        request_set_timeout(chore->request, timeout);
        chore->request->fiber = fiber_spawn(run_chore, chore);
}

void request_set_timeout(Request *request, usec_t timeout) {
        usec_t deadline = now() + timeout;

        if (request->parent && request->parent->deadline < deadline)
                return;
        request->timeout = timeout;
        request->deadline = deadline;
}

usec_t request_bound(const Request *request, usec_t until) {
        usec_t reserve = MIN(request->timeout / 4, SEC);

        return MIN(until, request->deadline - reserve);
}

int request_descriptor(const Request *request, json_int_t position) {
        request = request_root(request);
        return position >= 0 && (size_t) position < request->descriptors.n ? request->descriptors.fds[position] : -1;
}

void request_progress(Request *request, const char *format, ...) {
        va_list arguments;

        if (!request->on_progress)
                return;
        va_start(arguments, format);
        _cleanup_free_ char *message = xvasprintf(format, arguments);
        va_end(arguments);
        request->on_progress(request, utf8_repair(message));
}

void request_interrupt(Request *request, ErrorCode code, const char *message) {
        if (!request->interruption.code || code == ERROR_CANCELLED)
                error_format(&request->interruption, code, "%s", message);
        if (request->fiber)
                fiber_wake(request->fiber);
}

void request_recover(Request *request) {
        if (request->interruption.code == request->error.code)
                error_clear(&request->interruption);
        error_clear(&request->error);
}

static int check_interruption(Request *request) {
        for (const Request *r = request; r; r = r->parent)
                if (r->interruption.code)
                        return request_fail(request, r->interruption.code, "%s", r->interruption.message);
        return 0;
}

int request_wait(Request *request, Condition *condition, usec_t until, const char *what) {
        usec_t time = now();

        int r = check_interruption(request);
        if (r < 0)
                return r;
        if (time >= until)
                return 0;
        if (time >= request->deadline)
                return request_fail(request, ERROR_TIMEOUT, "Timed out after %" PRIu64 " ms while waiting for %s.",
                                    request->timeout / MSEC, what);

        condition_wait(condition, MIN(until, request->deadline));
        r = check_interruption(request);
        return r < 0 ? r : 1;
}

int request_sleep(Request *request, usec_t duration, const char *what) {
        usec_t until = now() + duration;
        int r;

        do
                r = request_wait(request, nullptr, until, what);
        while (r > 0);
        return r;
}

json_t *request_envelope(const Request *request) {
        if (!request->error.code)
                return json_pack("{sb sO}", "ok", true, "data", request->data);

        json_t *envelope =
                json_pack("{sb s{ss ss ss}}", "ok", false, "error", "code", error_code_name(request->error.code),
                          "message", request->error.message, "actionStatus", action_status_name(request->status));
        /* What was done before the failure, such as the steps of a batch. */
        if (json_object_size(request->data) > 0)
                json_object_set(envelope, "data", request->data);
        return envelope;
}
