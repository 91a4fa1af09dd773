#include "frontend/http/chunked.h"

#include <ctype.h>
#include <stdint.h>

static ChunksState end_line(const Chunks *chunks) {
        if (chunks->state == CHUNKS_DATA_END)
                return CHUNKS_SIZE;
        if (chunks->state == CHUNKS_TRAILER)
                return chunks->column == 0 ? CHUNKS_ENDED : CHUNKS_TRAILER;
        return chunks->column == 0 ? CHUNKS_MALFORMED : chunks->rest > 0 ? CHUNKS_DATA : CHUNKS_TRAILER;
}

static ChunksState read_size(Chunks *chunks, unsigned char c) {
        if (chunks->column > 0 && (c == ';' || isblank(c)))
                return CHUNKS_EXTENSION;
        if (!isxdigit(c) || chunks->rest > SIZE_MAX / 16)
                return CHUNKS_MALFORMED;
        chunks->rest = chunks->rest * 16 + (isdigit(c) ? c - '0' : tolower(c) - 'a' + 10);
        return CHUNKS_SIZE;
}

static void read_framing(Chunks *chunks, unsigned char c) {
        if (c == '\r')
                return;
        if (c == '\n')
                chunks->state = end_line(chunks);
        else if (chunks->state == CHUNKS_SIZE)
                chunks->state = read_size(chunks, c);
        else if (chunks->state == CHUNKS_DATA_END)
                chunks->state = CHUNKS_MALFORMED;
        chunks->column = c == '\n' ? 0 : chunks->column + 1;
}

ChunksState chunks_decode(Chunks *chunks, const char *bytes, size_t n, Text *body) {
        for (const char *end = bytes + n; bytes < end && chunks->state < CHUNKS_ENDED;) {
                if (chunks->state != CHUNKS_DATA) {
                        read_framing(chunks, *bytes++);
                        continue;
                }

                size_t part = MIN(chunks->rest, (size_t) (end - bytes));
                text_add_bytes(body, bytes, part);
                bytes += part;
                chunks->rest -= part;
                if (chunks->rest == 0)
                        chunks->state = CHUNKS_DATA_END;
        }
        return chunks->state;
}
