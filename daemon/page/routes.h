#pragma once

/* What becomes of the requests of a task's tabs, present and later. While there is no rule, nothing is intercepted. */

#include "page/tab.h"

struct Routes {
        json_t *rules;   /* {url, action, method, times, status, headers, body, hits}; the last that matches counts */
        json_t *headers; /* by origin, those to add */
        json_t *credentials; /* by origin: {username, password} */
        bool mocked;         /* ever; a page may then run what the caller wrote */
};

Routes *routes_new();
void routes_free(Routes *routes);

/* Tells all tabs of a change to set->routes. */
int routes_apply(Request *request, TabSet *set);
void routes_adopt_tab(Tab *tab);

/* Each fills in the event's verdict. */
void routes_judge_request(Routes *routes, const SurfaceEvent *event);
void routes_judge_challenge(const Routes *routes, const SurfaceEvent *event);

/* Refuses an object that does not map the names of headers to values that can be sent. */
int headers_check(Request *request, json_t *headers);
/* Sets a member of routes->headers or routes->credentials, or with nullptr removes it. Takes the value. */
int routes_set_for_origin(Request *request, TabSet *set, json_t *table, const char *origin, json_t *value);
