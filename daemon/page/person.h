#pragma once

/* What a person does to a tab from afar. They aim by eye, so nothing is located, guarded or waited out. */

#include "page/tab.h"

/* The request's parameters are one deed, by its "kind":
 *
 *     move, down, up, wheel    x, y, modifiers; button and clicks; deltaX and deltaY
 *     press                    key, a chord
 *     insert                   text
 *     dialog                   accept, text
 *     navigate                 url
 *     back, forward, reload */
int person_act(Request *request, Tab *tab);

/* Lets go of the mouse buttons that are still held. */
void person_leave(Tab *tab);
