#pragma once

/* Fibers are resumed only by fibers_run(), from the loop itself: never inside a library's callback, and never by
 * one another. So code between two waits is atomic, and waking is safe from anywhere. */

#include "base/clock.h"
#include "base/macro.h"

typedef struct Fiber Fiber;

/* The fiber starts on the loop's next turn, and frees itself when the function returns. */
Fiber *fiber_spawn(void (*function)(void *userdata), void *userdata);
void fiber_wake(Fiber *fiber);

bool fibers_ready();
void fibers_run();

/* Something that fibers wait for. Zeroed, it is ready for use. It must outlive its waiters. */
typedef struct Condition {
        LIST_HEAD(, Fiber) waiters;
} Condition;

/* Suspends the calling fiber until it is woken, the condition (if any) is signalled or the time is reached.
 * Most code wants request_wait() instead. */
void condition_wait(Condition *condition, usec_t until);
void condition_signal(Condition *condition);
