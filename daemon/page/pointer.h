#pragma once

/* The mouse. A press reaches the element that was meant, or the page sees none. */

#include "page/element.h"

typedef struct Click {
        Button button;
        Modifiers modifiers;
        unsigned count; /* 0 to press and hold */
} Click;

int pointer_click(Request *request, Element *element, const Click *click);
int pointer_hover(Request *request, Element *element);
int pointer_drag(Request *request, Element *source, Element *destination);

/* One event at a point of the tab's viewport, unchecked. */
int pointer_send(Request *request, Tab *tab, InputEvent event);
