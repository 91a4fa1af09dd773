#pragma once

/* A form with method=get puts its password into the address. From there it spreads to the page's links, to error pages,
 * and into other addresses as the place to return to. So a task remembers each such parameter with its value, and
 * masks that pair wherever it appears. The value alone may be a common word, and is left alone. */

#include "page/tab.h"

/* From a result of the page script, learns the names under which forms send passwords. */
void passwords_note_fields(TabSet *set, const json_t *result);
/* The same of the field that gets this text, which is learnt too if the field is secret. */
void passwords_note_typing(TabSet *set, const json_t *field, const char *text);
/* Learns the passwords in the address of a document. */
void passwords_note_address(TabSet *set, const char *url);

/* A copy with what was learnt masked, or nullptr if the text holds none of it. */
char *passwords_mask(const TabSet *set, const char *text);
/* Takes a value, and returns one whose strings are masked. What it shares with others is not changed. */
json_t *passwords_mask_json(const TabSet *set, json_t *value);
/* Learns from an address, which may be nullptr for about:blank, and returns it as it may be shown. */
char *passwords_mask_address(TabSet *set, const char *url);
