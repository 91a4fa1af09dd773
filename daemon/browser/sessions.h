#pragma once

/* Chromium keeps session cookies only for a profile that restores its tabs. We want the cookies without the tabs.
 * Both take the directory of one person within a data directory that no browser is using. */

#include "base/error.h"

int sessions_keep_cookies(const char *directory, Error *error);
void sessions_forget_tabs(const char *directory);
