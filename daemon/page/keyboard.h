#pragma once

/* Keys go wherever the focus is. The frame says where that is meant to be. */

#include "page/element.h"

#define TYPE_CHARACTERS_MAX 100'000

int keyboard_press(Request *request, Tab *tab, Frame *frame, const char *chord);

/* Paced typing lets the page draw after each key, for fields that hand the focus on as they fill. */
int keyboard_type(Request *request, Tab *tab, Frame *frame, const char *text, bool paced);

/* Replaces the selection in one go; with no text, deletes it. */
int keyboard_insert(Request *request, Tab *tab, Frame *frame, const char *text);

/* Fails if the browser has kept all keys since the focus was last set or found. It costs a round trip, so it does
 * nothing for a caller who does not settle. */
int keyboard_confirm(Request *request, Tab *tab, Frame *frame);

/* Fails if keys would be lost on the element that has the focus, of which the page script has told. */
int keyboard_check_reach(Request *request, const Tab *tab, const json_t *focused);

/* The innermost frame that has the focus. It is the caller's. */
int keyboard_find_focus(Request *request, Tab *tab, Frame **ret);
