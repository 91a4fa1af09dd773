#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void *checked(void *memory) {
        if (!memory) {
                fputs("Out of memory.\n", stderr);
                abort();
        }
        return memory;
}

void *xmalloc(size_t size) {
        return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t n, size_t size) {
        return checked(calloc(MAX(n, 1), size));
}

void *xreallocarray(void *array, size_t n, size_t size) {
        return checked(reallocarray(array, MAX(n, 1), size));
}

char *xstrdup(const char *text) {
        return text ? checked(strdup(text)) : nullptr;
}

char *xstrndup(const char *text, size_t length) {
        return checked(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments) {
        char *text;

        return checked(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *xasprintf(const char *format, ...) {
        va_list arguments;

        va_start(arguments, format);
        char *text = xvasprintf(format, arguments);
        va_end(arguments);
        return text;
}

void replace_string(char **slot, const char *text) {
        char *copy = xstrdup(text);

        free(*slot);
        *slot = copy;
}

/* The capacity is implied: the next power of two. */
void *array_grow(void *array, size_t n, size_t size) {
        if ((n & (n - 1)) == 0)
                array = xreallocarray(array, n * 2, size);
        memset((char *) array + n * size, 0, size);
        return array;
}

void closep(int *fd) {
        if (*fd >= 0)
                close(TAKE_FD(*fd));
}
