#pragma once

/* Where every front end hands in its calls. */

#include "schema/schema.h"
#include "task/instance.h"

/* Gets the finished request, which is freed afterwards. */
typedef void (*ReplyFunction)(Request *request);

/* Takes the request, validates it and runs it on a fiber. The reply function is called exactly once, and not before
 * this returns; until then the front end may request_interrupt() it. The timeout holds unless the caller or the
 * command table gives another. */
void dispatch(Instance *instance, const char *method, Request *request, unsigned timeout_ms, ReplyFunction reply);

/* Suspends until every request has been answered. */
void dispatch_drain();

/* Runs a validated command of a task whose turn it is. */
int dispatch_in_task(Request *request, const Command *command, Task *task);
