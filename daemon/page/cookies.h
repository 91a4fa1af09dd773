#pragma once

/* The cookies of a task's profile or private context, in the form that engine.h describes. */

#include "page/tab.h"

/* Makes one from an object as Playwright or a browser's extension writes it. No message shows its value. */
int cookie_parse(const json_t *given, json_t **ret, Error *error);
/* Without the leading dot. */
const char *cookie_domain(const json_t *cookie);
/* Whether a host, as url_parse() gives it, is sent the cookie on some path. */
bool cookie_reaches(const json_t *cookie, const char *host);
bool host_is_within(const char *host, const char *domain);

/* All but those of hosts that the policy refuses. */
int cookies_read(Request *request, TabSet *set, json_t **ret);
/* Appends a sentence to skipped for each that was not stored. Returns how many were. */
int cookies_write(Request *request, TabSet *set, json_t *cookies, json_t *skipped);
int cookies_delete(Request *request, TabSet *set, json_t *cookies);
