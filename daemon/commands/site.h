#pragma once

#include "page/tab.h"

/* The origin of an address, or with nullptr that of the task's current page. Fails if it has none, or if the policy
 * refuses its host. The message then recommends the parameter that is named. */
int site_origin(Request *request, const TabSet *set, const char *url, const char *parameter, char **ret);

/* Fails if one of these is given, which the request's action would ignore. */
int refuse_parameters(Request *request, const char *const *names);
