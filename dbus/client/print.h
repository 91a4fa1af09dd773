#pragma once

/* Replies as text for a person or a model. Nothing from a page can act on a terminal or forge a line. */

#include "base/json.h"

/* Adds the data of a reply: its members one a line, and last the snapshot or diff as it is. */
void print_data(Text *out, json_t *data);

/* Adds {code, message, actionStatus} as one line. */
void print_error(Text *out, const json_t *error);

/* Adds text with its control characters escaped as in JSON, except for line ends and tabs. */
void print_text(Text *out, const char *text);
