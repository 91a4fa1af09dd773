#pragma once

/* The host policy in the terms of a browser's network stack, which sees every connection, whatever opens it. */

#include "config/config.h"

/* Adds globs that match the link-local addresses and denyHosts, as a browser spells them in a URL. */
void rules_add_refused(Strv *globs, const Config *config);

/* Adds Chromium's switches. They must follow the user's own, with which they may conflict: BROWSER_CONFLICT. */
int rules_add_switches(Strv *arguments, const Config *config, const Strv *extra_args, Error *error);

/* Adds Firefox's preferences. */
void rules_add_preferences(Text *preferences, const Config *config);
