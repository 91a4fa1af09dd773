#pragma once

/* Asks the page script about many elements at once, and where they are. Boxes are {x, y, width, height}. */

#include "page/element.h"
#include "page/outline.h"

/* Calls a function with the numbers of each frame's operable nodes. The result has its answer for each node of the
 * outline, or null. */
int survey(Request *request, Tab *tab, const Outline *outline, const char *function, json_t **ret);

/* The same, where the answers are the boxes in which the nodes can be seen, measured from the top frame's viewport. */
int survey_boxes(Request *request, Tab *tab, const Outline *outline, json_t **ret);

/* Scrolls to an element if need be, and gives its box in the same terms. */
int survey_reveal(Request *request, const Element *element, Box *ret);

Box box_from_json(const json_t *box);
/* Empty, with a width of 0, if they do not meet. */
Box box_intersect(Box a, Box b);
