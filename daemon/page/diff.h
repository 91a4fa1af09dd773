#pragma once

#include "base/text.h"

typedef enum DiffFlags {
        DIFF_ADDED_ONLY = 1 << 0,
        DIFF_OPEN_ENDED = 1 << 1, /* the texts stop somewhere, so what one has beyond the other is no change */
} DiffFlags;

/* Adds the lines that were removed, after "- ", and added, after "+ ", in the order of the page. Every line of both
 * texts ends with a line break. A line that only changed its indentation has not changed. */
void diff_lines(Text *text, const char *old, const char *new, DiffFlags flags);
