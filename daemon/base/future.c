#include "base/future.h"

Future *future_new() {
        Future *future = NEW(Future);

        future->n_ref = 1;
        return future;
}

Future *future_new_failed(ErrorCode code, const char *message) {
        Future *future = future_new();

        error_format(&future->error, code, "%s", message);
        return future;
}

void future_unref(Future *future) {
        if (!future || --future->n_ref > 0)
                return;
        json_decref(future->value);
        error_clear(&future->error);
        free(future);
}

Future *future_expect(Future *future) {
        future->n_ref++;
        future->n_pending++;
        return future;
}

void future_resolve(Future *future, json_t *value) {
        if (value) {
                json_decref(future->value);
                future->value = value;
        }
        future->n_pending--;
        if (future_is_done(future))
                condition_signal(future->relay ?: &future->changed);
        future_unref(future);
}

void future_reject(Future *future, ErrorCode code, const char *message) {
        if (!future->error.code)
                error_format(&future->error, code, "%s", message);
        future_resolve(future, nullptr);
}

int future_wait_until(Request *request, Future *future, usec_t until, const char *what) {
        while (!future_is_done(future)) {
                int r = request_wait(request, &future->changed, until, what);
                if (r <= 0)
                        return r;
        }
        return future->error.code ? request_fail(request, future->error.code, "%s", future->error.message) : 1;
}

int future_await(Request *request, Future *future, const char *what, json_t **ret) {
        int r = future_wait_until(request, future, FOREVER, what);

        if (r >= 0 && ret)
                *ret = json_incref(future->value);
        future_unref(future);
        return MIN(r, 0);
}
