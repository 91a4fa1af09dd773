#include "commands/dispatch.h"
#include "commands/handlers.h"

static int validate_step(Request *request, json_t *step, const Command **ret) {
        const char *method = json_get_string(step, "method");

        if (!json_is_object(step) || json_object_size(step) != 1 + (size_t) !!json_object_get(step, "params") ||
            !method)
                return request_fail(request, ERROR_INVALID_PARAMS, "A step is an object with method and params.");
        if (!json_object_get(step, "params") || json_is_null(json_object_get(step, "params")))
                json_object_set_new(step, "params", json_object());

        int r = schema_validate(method, json_object_get(step, "params"), ret, &request->error);
        if (r >= 0 && ((*ret)->scope == SCOPE_INSTANCE || (*ret)->scope == SCOPE_LIFECYCLE || streq(method, "batch")))
                return request_fail(request, ERROR_INVALID_PARAMS, "%s cannot be a step of a batch.", method);
        return r;
}

static int run_step(Request *request, Task *task, const Command *command, json_t *params, json_t *results) {
        _cleanup_(request_freep) Request *step = request_new_step(request, params);

        if (json_object_get(params, "timeoutMs"))
                request_set_timeout(step, json_get_integer(params, "timeoutMs") * MSEC);

        /* Fails if the batch was cancelled or ran out of time between two steps. */
        int r = request_wait(step, nullptr, now() >= request->deadline ? FOREVER : 0, "the earlier steps");
        if (r >= 0)
                r = dispatch_in_task(step, command, task);
        if (r >= 0)
                error_clear(&step->error);
        json_array_append_new(results, request_envelope(step));

        /* Running the whole batch again is safe only if no step has acted. */
        if (step->status != ACTION_NOT_STARTED)
                request->status = ACTION_UNKNOWN;
        if (r < 0 && !request->error.code)
                error_format(&request->error, step->error.code, "Step %zu: %s", json_array_size(results),
                             step->error.message);
        return r;
}

int command_batch(Request *request, Task *task) {
        json_t *steps = json_object_get(request->params, "steps"), *results;
        const Command *rows[BATCH_STEPS_MAX];
        size_t n = json_array_size(steps), n_failed = 0;

        if (n > BATCH_STEPS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A batch may have %d steps, and this has %zu. Split it.", BATCH_STEPS_MAX, n);
        for (size_t i = 0; i < n; i++)
                if (validate_step(request, json_array_get(steps, i), &rows[i]) < 0)
                        return request_fail(request, ERROR_INVALID_PARAMS, "Step %zu: %s", i + 1,
                                            request->error.message);

        json_object_set_new(request->data, "steps", results = json_array());
        for (size_t i = 0; i < n; i++) {
                if (run_step(request, task, rows[i], json_object_get(json_array_get(steps, i), "params"), results) >= 0)
                        continue;
                if (json_get_bool(request->params, "stopOnError") || request->interruption.code ||
                    now() >= request->deadline)
                        return -(int) request->error.code;
                error_clear(&request->error);
                n_failed++;
        }
        json_set_integer(request->data, "failed", (json_int_t) n_failed);
        return 0;
}
