/* A changed byte mostly breaks the syntax. So half of the mutations move whole lines, or the fields within them. */

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);

typedef struct Span {
        size_t start, end;
} Span;

static Span pick(const uint8_t *data, size_t size, const char *separators, unsigned *seed) {
        size_t at = rand_r(seed) % size;
        Span span = { at, at };

        while (span.start > 0 && !strchr(separators, data[span.start - 1]))
                span.start--;
        while (span.end < size && !strchr(separators, data[span.end]))
                span.end++;
        return span;
}

static size_t replace(uint8_t *data, size_t size, size_t size_max, Span old, Span new) {
        size_t n = new.end - new.start, total = size - (old.end - old.start) + n;
        _cleanup_free_ uint8_t *copy = memcpy(xmalloc(n + 1), data + new.start, n);

        if (total > size_max)
                return size;
        memmove(data + old.start + n, data + old.end, size - old.end);
        memcpy(data + old.start, copy, n);
        return total;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed) {
        static const char *const separators[] = { "\n", "\n", "\n\t\"", "\n\t ,{}[]" };

        if (size == 0 || rand_r(&seed) % 2)
                return LLVMFuzzerMutate(data, size, size_max);

        const char *chosen = separators[rand_r(&seed) % ELEMENTSOF(separators)];
        Span old = pick(data, size, chosen, &seed), new = pick(data, size, chosen, &seed);

        switch (rand_r(&seed) % 4) {
        case 0: /* remove it */
                old.end += old.end < size;
                new.end = new.start;
                break;
        case 1: /* put the other before it */
                old.end = old.start;
                new.end += new.end < size;
                break;
        }
        return replace(data, size, size_max, old, new) ?: LLVMFuzzerMutate(data, size, size_max);
}
