#pragma once

/* The outcome of work that is under way, such as protocol messages that were sent and not yet answered. A future
 * is done when all its parts are, or as soon as one fails. Whoever does not care may drop it unawaited. */

#include "base/request.h"

typedef struct Future {
        unsigned n_ref;
        unsigned n_pending;
        json_t *value; /* from the last part that gave one */
        Error error;
        Condition changed;
        Condition *relay; /* signalled instead, for a waiter that has more to wait for */
} Future;

/* With no parts yet, and so done. */
Future *future_new();
Future *future_new_failed(ErrorCode code, const char *message);
void future_unref(Future *future);
DEFINE_CLEANUP(Future *, future_unref)
#define _cleanup_future_ _cleanup_(future_unrefp)

/* Adds a part, which holds a reference until future_resolve() or future_reject() ends it. */
Future *future_expect(Future *future);
void future_resolve(Future *future, json_t *value); /* takes the value, which may be nullptr */
void future_reject(Future *future, ErrorCode code, const char *message);

static inline bool future_is_done(const Future *future) {
        return future->n_pending == 0 || future->error.code;
}

/* Returns 1 if the future succeeded and 0 if the time came first. Its failure becomes the request's. */
int future_wait_until(Request *request, Future *future, usec_t until, const char *what);

/* Takes the future and waits for it. The value, in *ret if that is not nullptr, is the caller's. */
int future_await(Request *request, Future *future, const char *what, json_t **ret);
