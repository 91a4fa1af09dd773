#pragma once

/* Finds the one element that a request describes, with its nth, or lists the candidates. */

#include "page/element.h"

int search_by_role(Request *request, Tab *tab, Element **ret);
int search_by_selector(Request *request, Tab *tab, const char *selector, Element **ret);
