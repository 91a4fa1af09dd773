#pragma once

/* One call from a client: its parameters, its one deadline, and the reply as it builds up. Whatever can suspend
 * takes the request as its first argument. */

#include "base/error.h"
#include "base/fiber.h"
#include "base/json.h"

/* Tells a caller whether a retry is safe. */
typedef enum ActionStatus {
        ACTION_NOT_STARTED,
        ACTION_UNKNOWN,
        ACTION_COMPLETED,
} ActionStatus;

const char *action_status_name(ActionStatus status);

/* Open files that a client handed over. Parameters refer to them by position. */
typedef struct Descriptors {
        int *fds;
        size_t n;
} Descriptors;

void descriptors_clear(Descriptors *descriptors);

typedef struct Request Request;

struct Request {
        Request *parent; /* of a step: lends its fiber, descriptors and interruptions */
        Fiber *fiber;

        char *task_id; /* nullptr if the caller named none */
        json_t *params;
        Descriptors descriptors;

        usec_t timeout, deadline;
        Error interruption;

        json_t *data;
        Error error;
        ActionStatus status;

        /* Hears of progress in long work, also in steps, if set. */
        void (*on_progress)(Request *request, const char *message);
        const struct Report *report;
        void *userdata; /* the front end's */

        TAILQ_ENTRY(Request) queue_link;
};

/* Takes a reference to params, which may be nullptr. There is no deadline yet. */
Request *request_new(const char *task_id, json_t *params);
Request *request_new_step(Request *parent, json_t *params);
void request_free(Request *request);
DEFINE_CLEANUP(Request *, request_free)

/* The client's call: the request itself, unless it is a step. */
const Request *request_root(const Request *request);

/* Runs work that no client waits for on a fiber of its own, logging its failure. */
void request_spawn(usec_t timeout, int (*function)(Request *request, void *userdata), void *userdata);

/* Counted from now; a step never outlasts its parent. */
void request_set_timeout(Request *request, usec_t timeout);

/* For what is worth waiting for but not worth a timeout: the time, or an earlier one that leaves room to reply. */
usec_t request_bound(const Request *request, usec_t until);

/* The descriptor at a position that a parameter gave, or -1. It stays the request's. */
int request_descriptor(const Request *request, json_int_t position);

[[gnu::format(printf, 2, 3)]] void request_progress(Request *request, const char *format, ...);

#define request_fail(request, code, ...) error_set(&(request)->error, code, __VA_ARGS__)

/* Makes the current and all later waits fail with this error. CANCELLED overrides others; else the first stays. */
void request_interrupt(Request *request, ErrorCode code, const char *message);
/* Forgets a failure that the caller has dealt with, and the interruption, if that caused it. */
void request_recover(Request *request);

/* Suspends until the condition (if any) is signalled or until the given time. Wake-ups can be spurious, so callers
 * loop. Returns 0 if that time had already come, else 1; fails when interrupted or past the deadline, with a message
 * that ends "while waiting for WHAT". */
int request_wait(Request *request, Condition *condition, usec_t until, const char *what);
int request_sleep(Request *request, usec_t duration, const char *what);

/* {"ok": true, "data": ...} or {"ok": false, "error": ...} */
json_t *request_envelope(const Request *request);
