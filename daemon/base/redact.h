#pragma once

/* Keeps secrets out of all that leaves the daemon. A secret is found in any case of its ASCII letters, and with any of
 * its characters escaped as in JSON, a URL, HTML or Markdown. It is replaced by "[secret NAME]". */

#include "base/json.h"

/* From now on, until the daemon exits. The value is valid UTF-8, and not empty. */
void redact_learn(const char *name, const char *value);

/* A copy without the secrets, or nullptr if the text holds none. */
char *redact_text(const char *text);

/* Replaces one value, which is not empty, in any of those spellings. The string is the caller's. */
void redact_value(char **text, const char *value, const char *mask);

/* The same as redact_text() in place, for a string that the caller owns; it may be nullptr. */
void redact_string(char **text);

/* The first characters of a text as a JSON string. The secrets go first, since half of one could not be found. */
json_t *redact_prefix(const char *text, size_t n_characters, bool *ret_cut);

/* Takes a value, and returns one without secrets in its keys and strings. What it shares with others is
 * not changed. */
json_t *redact_json(json_t *value);
