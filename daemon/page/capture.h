#pragma once

/* Reads a tab into an outline: walks its frames, joins them, and gives out refs. */

#include "page/outline.h"
#include "page/tab.h"

typedef struct CaptureOptions {
        Frame *frame;  /* where to start; nullptr for the top frame */
        unsigned root; /* an element of that frame, or 0 */
        size_t limit;  /* stop after at least this many characters; 0 for none */
        bool viewport;
        bool prose; /* for reading: the nodes of script/writing.js, without refs */
        bool urls;
        bool number_all; /* so that elements without a ref can be acted on too */
} CaptureOptions;

int capture(Request *request, Tab *tab, const CaptureOptions *options, Outline **ret);

/* Reads {url, title, width, height} alone. */
int capture_place(Request *request, Tab *tab, json_t **ret);

static inline uint64_t place_hash(const json_t *place) {
        return hash_bytes(json_get_text(place, "url"), strlen(json_get_text(place, "url")));
}
