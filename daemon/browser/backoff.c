#include "browser/backoff.h"

#include <inttypes.h>

#include "base/clock.h"

#define FREE_FAILURES 2
#define PAUSE_MAX (30 * SEC)

static struct {
        char *launch, *reason;
        unsigned n_failures;
        usec_t pause, until;
} streak;

static char *describe_launch(const Plan *plan) {
        return xasprintf("%d %s %s", plan->headless, plan->executable, plan->profile_dir);
}

int backoff_check(const Plan *plan, Error *error) {
        usec_t time = now();

        if (plan->mode != MODE_DRIVEN || time >= streak.until)
                return 0;

        _cleanup_free_ char *launch = describe_launch(plan);
        if (!streq(launch, streak.launch))
                return 0;
        return error_set(error, ERROR_BROWSER_GONE,
                         "%s It has failed %u times in a row, and is not launched again for %" PRIu64 " s.",
                         streak.reason, streak.n_failures, (streak.until - time + SEC - 1) / SEC);
}

void backoff_note(const Plan *plan, const Error *outcome) {
        /* A timeout or a cancellation tells more of the caller than of the browser. */
        if (plan->mode != MODE_DRIVEN || (outcome->code && outcome->code != ERROR_BROWSER_GONE))
                return;

        _cleanup_free_ char *launch = outcome->code ? describe_launch(plan) : nullptr;
        if (!streq(launch, streak.launch))
                streak.n_failures = streak.pause = 0;
        replace_string(&streak.launch, launch);
        replace_string(&streak.reason, outcome->message);
        if (launch && ++streak.n_failures > FREE_FAILURES)
                streak.pause = MIN(streak.pause * 2 ?: SEC, PAUSE_MAX);
        streak.until = now() + streak.pause;
}
