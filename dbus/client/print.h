#pragma once

/* Replies as text for a person or a model. Nothing from a page can act on a terminal or forge a line. */

#include <stdio.h>

#include "base/json.h"

/* Adds the data of a reply: its members one a line, and last the snapshot or diff as it is. */
void print_data(Text *out, json_t *data);

/* Adds {code, message, actionStatus} as a message. */
void print_error(Text *out, const json_t *error);

/* Adds a line. Any further lines are indented, so that none passes for another message. */
void print_message(Text *out, const char *message);

/* Adds a value as JSON, or bare if it is a string with none of the separators in it. */
void print_inline(Text *out, const json_t *value, const char *separators);

/* Adds text with its control characters, those for the direction of text included,
 * escaped as in JSON, except for line ends and tabs. */
void print_text(Text *out, const char *text);
/* Writes and flushes the same. */
void print_now(FILE *file, const char *text);
