#pragma once

#include "page/tab.h"

/* Whether the request has any of the expect... parameters. */
bool expect_any(const Request *request);

/* Refuses a selector or an expression that is not valid, while nothing has been done yet. */
int expect_check(Request *request, Tab *tab);

/* Returns whether all of them hold now. */
int expect_test(Request *request, Tab *tab);

/* Waits until all of them hold at once. */
int expect_await(Request *request, Tab *tab);

/* Whether the text contains the pattern, in which * stands for any text. */
bool pattern_matches(const char *pattern, const char *text);
