#pragma once

#include "page/tab.h"

/* For commands other than act that take a url: goes there, and lets the page settle. */
int visit(Request *request, Tab *tab);
