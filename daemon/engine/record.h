#pragma once

/* What engines tell of a page's console and of its requests, as the .record of a surface's events.
 *
 * SURFACE_CONSOLE: level (debug, log, info, warning or error) and text; if known source, stack and uncaught.
 *
 * SURFACE_EXCHANGE: more facts about the request .id. Headers are objects, with repeated ones on several lines. Each
 * hop of a redirect begins anew under the same id.
 *   It begins     url, method, type, requestHeaders, startedAt (ms since 1970), clockAtStart (ms), and perhaps
 *                 requestBody, or hasBody for one that read_body() gives
 *   A response    status, statusText, mimeType, protocol, fromCache, responseHeaders
 *   It ends       clockAtEnd, and size or failure
 *   At any time   sent or received: {headers, status}, as they were on the wire, once for each hop */

#include "base/json.h"

/* Of a body, in bytes. */
#define BODY_MAX (1024 * 1024)
#define POSTED_MAX (64 * 1024)

/* Takes the record of a message, and adds source and stack from call frames with url, lineNumber, columnNumber and
 * functionName, which both protocols count from 0. The place, if it has a url, overrides the first frame. */
json_t *record_locate(json_t *record, const json_t *place, json_t *frames);

/* The value of read_body(): {text, base64, cut}. */
json_t *record_body(const char *text, bool base64);

/* In any case. nullptr if there is none. */
const char *headers_get(json_t *headers, const char *name);
