#pragma once

/* Allocation never fails: every input has a limit, so running out of memory aborts, and systemd restarts us. */

#include <stdarg.h>
#include <stdlib.h>

#include "base/macro.h"

[[gnu::malloc, gnu::returns_nonnull]] void *xmalloc(size_t size);
[[gnu::malloc, gnu::returns_nonnull]] void *xcalloc(size_t n, size_t size);
[[gnu::returns_nonnull]] void *xreallocarray(void *array, size_t n, size_t size);
char *xstrdup(const char *text); /* nullptr gives nullptr */
[[gnu::returns_nonnull]] char *xstrndup(const char *text, size_t length);
[[gnu::format(printf, 1, 0), gnu::returns_nonnull]] char *xvasprintf(const char *format, va_list arguments);
[[gnu::format(printf, 1, 2), gnu::returns_nonnull]] char *xasprintf(const char *format, ...);

#define NEW(type) ((type *) xcalloc(1, sizeof(type)))

/* Frees the string in *slot and stores a copy of text, which may be nullptr. */
void replace_string(char **slot, const char *text);

/* Makes room for one more item in an array that has only ever grown this way, and returns the zeroed item. */
#define ARRAY_APPEND(array, n) ((array) = array_grow(array, n, sizeof(*(array))), &(array)[(n)++])
[[gnu::returns_nonnull]] void *array_grow(void *array, size_t n, size_t size);

static inline void freep(void *pointer) {
        free(*(void **) pointer);
}
#define _cleanup_free_ _cleanup_(freep)

void closep(int *fd);
#define _cleanup_close_ _cleanup_(closep)
