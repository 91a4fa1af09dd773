#pragma once

/* Waits for what an action started: navigation, requests, transitions, changes to the DOM, new tabs and downloads.
 * Each has a bound, so a page that never rests still lets go. */

#include "page/tab.h"

/* Before any action, settled or not: forgets the last one. */
void settle_mark(Tab *tab);
/* Then, if it is to settle. The page itself is asked to watch only if the action stays on it. */
int settle_begin(Request *request, Tab *tab, bool stays);
/* Also watches the frame that the action is aimed at. */
void settle_include(Tab *tab, Frame *frame);
void settle_end(Tab *tab);

/* Does nothing unless settling has begun, and the page was acted on since the last call. */
int settle(Request *request, Tab *tab);

/* Returns 1 as soon as the page does anything, and 0 if the time comes first. */
int settle_await_change(Request *request, Tab *tab, usec_t until);

/* Lets the frame draw once, after waiting up to so long for a change. For what has no event to wait for. */
int settle_pause(Request *request, Tab *tab, Frame *frame, usec_t patience);

/* Whether the tab's address or document has changed since settle_mark(). */
bool settle_saw_navigation(const Tab *tab);
