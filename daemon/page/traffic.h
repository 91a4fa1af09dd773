#pragma once

/* The requests that an action has started and that are still open, told apart from a page's polling. */

#include "base/clock.h"
#include "base/json.h"

typedef struct Traffic Traffic;

Traffic *traffic_new();
void traffic_free(Traffic *traffic);

/* From here to traffic_calm() every request is the action's own. After that, one that keeps repeating is not. */
void traffic_begin(Traffic *traffic);
void traffic_calm(Traffic *traffic);
void traffic_finish(Traffic *traffic);

/* The document is the tab's top one. */
void traffic_start(Traffic *traffic, const char *id, const char *url, uint64_t document);
void traffic_end(Traffic *traffic, const char *id);
/* For a request whose end may never be told. It counts only as long as its data keeps coming. */
void traffic_doubt(Traffic *traffic, const char *id);
void traffic_note_data(Traffic *traffic, const char *id);
bool traffic_has_doubts(const Traffic *traffic);

/* A time that has passed if no request is open, and FOREVER if one is sure to end. */
usec_t traffic_busy_until(const Traffic *traffic, uint64_t document);
/* Grows with each of the action's requests. */
unsigned traffic_count(const Traffic *traffic);
