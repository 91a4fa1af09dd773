#pragma once

/* A recorded request, as callers see it. Nothing here is masked. */

#include "page/journal.h"

/* id, tabId, method, url, type, and as far as known status, failure, durationMs and size. */
json_t *exchange_summarize(const Exchange *exchange);

/* The same with startedAt, statusText, mimeType, protocol, fromCache and the headers. */
json_t *exchange_describe(const Exchange *exchange);

/* Adds requestBody or responseBody to a description, from a value of read_body(), which may be nullptr. */
void exchange_add_body(json_t *description, const json_t *body, bool posted);

/* An HTTP Archive 1.2, from an array of descriptions. */
json_t *har_make(json_t *descriptions);
