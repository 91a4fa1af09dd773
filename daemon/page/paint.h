#pragma once

/* Chromium drops presses and keys, without a word, until it shows a new page. One that the service launches is told not
 * to; in one that is attached, the first input to each document waits. */

#include "page/tab.h"

/* Fails with STALE_ELEMENT if a document goes away meanwhile, since the input was meant for it. */
int paint_await(Request *request, Tab *tab, Frame *frame);
