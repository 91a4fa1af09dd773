#pragma once

/* Allocation never fails: every input has a limit, so running out of memory aborts, and systemd restarts us. */

#include <stdarg.h>
#include <stdlib.h>

#include "base/macro.h"

void *xmalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t n, size_t size) __attribute__((malloc, returns_nonnull));
void *xreallocarray(void *array, size_t n, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text); /* NULL gives NULL */
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) _printf_(1, 0) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) _printf_(1, 2) __attribute__((returns_nonnull));

#define NEW(type) ((type *) xcalloc(1, sizeof(type)))

/* Frees the string in *slot and stores a copy of text, which may be NULL. */
void replace_string(char **slot, const char *text);

/* Makes room for one more item in an array that has only ever grown this way, and returns the zeroed item. */
#define ARRAY_APPEND(array, n) ((array) = array_grow(array, n, sizeof(*(array))), &(array)[(n)++])
void *array_grow(void *array, size_t n, size_t size) __attribute__((returns_nonnull));

static inline void freep(void *pointer) {
        free(*(void **) pointer);
}
#define _cleanup_free_ _cleanup_(freep)

void closep(int *fd);
#define _cleanup_close_ _cleanup_(closep)
