#pragma once

/* Cuts text to a number of characters, at the end of a line where it can. */

#include "base/text.h"

typedef struct Excerpt {
        const char *start;
        size_t length; /* in bytes, without the last line break */
        size_t next;   /* the offset of the rest in characters, or 0 if there is none */
        bool marked;   /* it was cut, and the budget has room to say so */
} Excerpt;

/* A budget of 0 is none. If the text must be cut, room is left for the mark, unless the budget is
 * too small for one. */
Excerpt budget_excerpt(const char *text, size_t offset, size_t budget);

/* The excerpt as a new string. If marked, it ends with a line that says how to go on: by this offset to the given
 * command, or, without one, by a snapshot. */
char *budget_mark(const Excerpt *excerpt, const char *command);
