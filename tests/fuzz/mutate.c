/* A changed byte mostly breaks the syntax. So half of the mutations move or replace whole lines, fields and values. */

#include "fuzz.h"

#define TRIES 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);

typedef struct Span {
        char *start;
        size_t length;
} Span;

typedef struct Mutation {
        Span input;
        const char *separators;
        unsigned seed;
} Mutation;

#define ANY_OF(m, list) (list)[rand_r(&(m)->seed) % ELEMENTSOF(list)]

/* The first part that begins after a random place, so that a short one is as likely as a long one. */
static Span pick(Mutation *m) {
        char *end = m->input.start + m->input.length, *p = m->input.start + rand_r(&m->seed) % m->input.length;
        size_t n = 0;

        while (p < end && !strchr(m->separators, *p))
                p++;
        while (p < end && strchr(m->separators, *p))
                p++;
        p = p < end ? p : m->input.start;
        while (p + n < end && !strchr(m->separators, p[n]))
                n++;
        return (Span){ p, n };
}

/* Ids of one kind tend to be equally long. */
static Span pick_like(Mutation *m, Span model) {
        Span span = pick(m);

        for (int i = 0; i < TRIES && (span.length != model.length || !memcmp(span.start, model.start, span.length));
             i++)
                span = pick(m);
        return span;
}

static Span pick_extreme(Mutation *m) {
        static char *const values[] = { "0",    "-1",   "0.5", "65536", "4294967296", "1e300",
                                        "null", "true", "[]",  "{}",    "\"\"" };
        char *value = ANY_OF(m, values);

        return (Span){ value, strlen(value) };
}

static Span with_separator(const Mutation *m, Span span) {
        span.length += span.start + span.length < m->input.start + m->input.length;
        return span;
}

/* Returns the new size, or 0 if it does not fit. */
static size_t replace(Span input, size_t size_max, Span old, Span new) {
        _cleanup_free_ char *copy = memcpy(xmalloc(new.length + 1), new.start, new.length);
        size_t size = input.length - old.length + new.length;
        char *rest = old.start + old.length;

        if (size > size_max)
                return 0;
        memmove(old.start + new.length, rest, input.start + input.length - rest);
        memcpy(old.start, copy, new.length);
        return size;
}

static size_t mutate_part(Mutation *m, size_t size_max) {
        Span old = pick(m);

        switch (rand_r(&m->seed) % 5) {
        case 0:
                return replace(m->input, size_max, with_separator(m, old), (Span){ "", 0 });
        case 1:
                return replace(m->input, size_max, (Span){ old.start, 0 }, with_separator(m, pick(m)));
        case 2:
                return replace(m->input, size_max, old, pick(m));
        case 3:
                return replace(m->input, size_max, old, pick_like(m, old));
        default:
                return replace(m->input, size_max, old, pick_extreme(m));
        }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed) {
        static const char *const separators[] = { "\n", "\n\t\"+", "\n\t ,:{}[]" };
        Mutation m = { { (char *) data, size }, nullptr, seed };

        m.separators = ANY_OF(&m, separators);
        return (size > 0 && rand_r(&m.seed) % 2 ? mutate_part(&m, size_max) : 0)
                       ?: LLVMFuzzerMutate(data, size, size_max);
}
