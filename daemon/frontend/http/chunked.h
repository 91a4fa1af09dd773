#pragma once

/* The chunked transfer coding of a request's body. Extensions and trailers are passed over. */

#include "base/text.h"

typedef enum ChunksState {
        CHUNKS_SIZE,
        CHUNKS_EXTENSION,
        CHUNKS_DATA,
        CHUNKS_DATA_END,
        CHUNKS_TRAILER,
        CHUNKS_ENDED,
        CHUNKS_MALFORMED,
} ChunksState;

/* Zeroed, it is at the beginning of a body. */
typedef struct Chunks {
        ChunksState state;
        size_t rest;   /* of the chunk's data */
        size_t column; /* in a line that is no data */
} Chunks;

/* Takes the next bytes, cut anywhere, and adds the data in them to the body. */
ChunksState chunks_decode(Chunks *chunks, const char *bytes, size_t n, Text *body);
