#pragma once

/* The one way in which a caller's code gets into a page. */

#include "page/element.h"

/* Evaluates the source in the frame's own world, and awaits a promise. With an element of that frame the source is a
 * function, which is called with it. A script that outlasts the request is stopped. */
int evaluate(Request *request, Tab *tab, Frame *frame, const Element *element, const char *source, json_t **ret);
