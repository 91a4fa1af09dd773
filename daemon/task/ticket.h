#pragma once

/* A link to the viewer ends up in a browser's history, so it holds a ticket instead of the token: a secret that the
 * page trades for the token, once and soon. */

#include "task/instance.h"

/* The link to the viewer, which shows this task first; that may be nullptr. */
int ticket_make_link(Instance *instance, const char *task_id, char **ret, Error *error);

/* Uses the ticket up, and returns {token, task}, or nullptr if it is not good. */
json_t *ticket_redeem(Instance *instance, const char *code);
