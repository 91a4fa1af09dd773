#pragma once

/* A browser that keeps dying at its launch is tried ever more rarely, so that callers who retry in a loop cost little.
 * Only the latest way of launching is remembered: any other may be tried at once. */

#include "browser/plan.h"

/* During a pause, fails with the reason of the last launch. */
int backoff_check(const Plan *plan, Error *error);
/* The outcome of a launch is empty if it went well. */
void backoff_note(const Plan *plan, const Error *outcome);
