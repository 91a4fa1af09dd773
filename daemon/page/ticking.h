#pragma once

/* Tells the parts of a text that tick (times, prices, counts) from those that name something. */

#include "base/text.h"

/* Adds the words that remain without them, each followed by a space: "Order 1041, 3 min ago" gives "Order 1041 ". */
void text_add_steady(Text *text, const char *fragment, size_t n);
