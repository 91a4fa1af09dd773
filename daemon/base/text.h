#pragma once

#include <string.h>

#include "base/memory.h"

/* Both accept nullptr, which equals only itself and starts with nothing. */
static inline bool streq(const char *a, const char *b) {
        if (!a || !b)
                return a == b;
        return strcmp(a, b) == 0;
}

static inline const char *startswith(const char *text, const char *prefix) {
        size_t length = strlen(prefix);

        if (!text)
                return nullptr;
        return strncmp(text, prefix, length) == 0 ? text + length : nullptr;
}

static inline bool isempty(const char *text) {
        return !text || !text[0];
}

/* The position of text in a list that ends with nullptr, or -1. */
int strv_index(const char *const *list, const char *text);
#define STRV(...) ((const char *const[]) { __VA_ARGS__, nullptr })
#define STR_IN_SET(text, ...) (strv_index(STRV(__VA_ARGS__), text) >= 0)

/* A string that grows. Zeroed, it is empty; data is NUL-terminated once anything was added. */
typedef struct Text {
        char *data;
        size_t length;
        size_t capacity;
} Text;

void text_clear(Text *text);
[[gnu::returns_nonnull]] char *text_take(Text *text);
/* Returns room for n more bytes and a NUL, which the caller fills before it advances text->length. */
char *text_reserve(Text *text, size_t n);
void text_truncate(Text *text, size_t length);
void text_add_bytes(Text *text, const char *bytes, size_t n);
void text_add(Text *text, const char *string);
[[gnu::format(printf, 2, 3)]] void text_printf(Text *text, const char *format, ...);
/* Adds a JSON string, with every character escaped that a terminal or a line splitter would act on. */
void text_add_quoted(Text *text, const char *string);

static inline const char *text_string(const Text *text) {
        return text->data ?: "";
}

/* For messages: the string quoted as above, shortened to about 100 characters. */
[[gnu::returns_nonnull]] char *quote(const char *text);

/* Editors on Windows begin a file with it. */
#define UTF8_BOM "\xef\xbb\xbf"

/* Decodes one character. Returns its length in bytes, or 0 where there is no valid UTF-8. */
size_t utf8_decode(const char *bytes, size_t n, uint32_t *ret);
size_t utf8_count(const char *bytes, size_t n);
/* The length in bytes of the first n characters. */
size_t utf8_prefix(const char *string, size_t n);
/* Whether D-Bus can carry the character: no NUL, surrogate or noncharacter. */
bool unichar_is_valid(uint32_t c);
/* Whether a terminal or a line splitter acts on it, or it reorders what stands beside it. */
bool unichar_is_control(uint32_t c);
/* Overwrites with '?' whatever D-Bus could not carry, such as a file name in another encoding. */
char *utf8_repair(char *string);

uint64_t hash_bytes(const char *bytes, size_t n);
