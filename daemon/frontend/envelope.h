#pragma once

/* The JSON form of a call: {"id": ..., "method": ..., "params": {...}}. */

#include "base/request.h"

#define REQUEST_SIZE_MAX ((size_t) 8 << 20)

/* Fills in the task and the parameters of a new request. The method is the caller's to free. */
int envelope_parse(Request *request, const char *text, char **ret_method);
