#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#define QUOTE_CHARACTERS_MAX 100

int strv_index(const char *const *list, const char *text) {
        for (int i = 0; list && list[i]; i++)
                if (streq(list[i], text))
                        return i;
        return -1;
}

void text_clear(Text *text) {
        free(text->data);
        *text = (Text){};
}

char *text_take(Text *text) {
        char *data = text->data ?: xcalloc(1, 1);

        *text = (Text){};
        return data;
}

char *text_reserve(Text *text, size_t n) {
        if (!text->data || text->length + n >= text->capacity) {
                text->capacity = MAX(text->capacity * 2, text->length + n + 64);
                text->data = xreallocarray(text->data, text->capacity, 1);
        }
        return text->data + text->length;
}

void text_truncate(Text *text, size_t length) {
        text->length = length;
        if (text->data)
                text->data[length] = '\0';
}

void text_add_bytes(Text *text, const char *bytes, size_t n) {
        memcpy(text_reserve(text, n), bytes, n);
        text_truncate(text, text->length + n);
}

void text_add(Text *text, const char *string) {
        text_add_bytes(text, string, strlen(string));
}

void text_printf(Text *text, const char *format, ...) {
        for (size_t room = 64;;) {
                va_list arguments;

                va_start(arguments, format);
                size_t n = vsnprintf(text_reserve(text, room), room + 1, format, arguments);
                va_end(arguments);
                if (n <= room) {
                        text->length += n;
                        return;
                }
                room = n;
        }
}

static bool needs_escape(uint32_t c) {
        return c < ' ' || c == '"' || c == '\\' || (c >= 0x7f && c <= 0x9f) || c == 0x2028 || c == 0x2029;
}

static void add_escape(Text *text, uint32_t c) {
        if (c == '"' || c == '\\')
                text_printf(text, "\\%c", (char) c);
        else if (c == '\n')
                text_add(text, "\\n");
        else if (c == '\t')
                text_add(text, "\\t");
        else
                text_printf(text, "\\u%04x", c);
}

void text_add_quoted(Text *text, const char *string) {
        const char *end = string + strlen(string), *plain = string;

        text_add_bytes(text, "\"", 1);
        for (const char *p = string; p < end;) {
                uint32_t c = (unsigned char) *p;
                size_t n = c < 0x80 ? 1 : utf8_decode(p, end - p, &c);

                if (n > 0 && !needs_escape(c)) {
                        p += n;
                        continue;
                }
                text_add_bytes(text, plain, p - plain);
                add_escape(text, n > 0 ? c : 0xfffd);
                plain = p += MAX(n, 1);
        }
        text_add_bytes(text, plain, end - plain);
        text_add_bytes(text, "\"", 1);
}

char *quote(const char *string) {
        size_t n = utf8_prefix(string, QUOTE_CHARACTERS_MAX);
        _cleanup_free_ char *shortened = xasprintf("%.*s%s", (int) n, string, string[n] ? "…" : "");
        Text text = {};

        text_add_quoted(&text, shortened);
        return text_take(&text);
}

static bool is_continuation(char byte) {
        return (byte & 0xc0) == 0x80;
}

size_t utf8_decode(const char *bytes, size_t n, uint32_t *ret) {
        static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
        uint32_t c = (unsigned char) bytes[0];
        size_t length = c < 0x80 ? 1 : c < 0xc0 ? 0 : c < 0xe0 ? 2 : c < 0xf0 ? 3 : c < 0xf8 ? 4 : 0;

        if (length == 0 || length > n)
                return 0;
        if (length > 1)
                c &= 0x7fU >> length;
        for (size_t i = 1; i < length; i++) {
                if (!is_continuation(bytes[i]))
                        return 0;
                c = c << 6 | (bytes[i] & 0x3f);
        }
        if (c < smallest[length] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
                return 0;
        *ret = c;
        return length;
}

size_t utf8_count(const char *bytes, size_t n) {
        size_t count = 0;

        for (size_t i = 0; i < n; i++)
                count += !is_continuation(bytes[i]);
        return count;
}

size_t utf8_prefix(const char *string, size_t n) {
        size_t i = 0;

        while (string[i] && (is_continuation(string[i]) || n-- > 0))
                i++;
        return i;
}

bool unichar_is_valid(uint32_t c) {
        return c != 0 && (c < 0xd800 || c > 0xdfff) && (c < 0xfdd0 || c > 0xfdef) && (c & 0xfffe) != 0xfffe;
}

char *utf8_repair(char *string) {
        for (char *p = string, *end = p + strlen(p); p < end;) {
                uint32_t c;
                size_t n = utf8_decode(p, end - p, &c);

                if (n > 0 && unichar_is_valid(c))
                        p += n;
                else
                        *p++ = '?';
        }
        return string;
}

/* FNV-1a */
uint64_t hash_bytes(const char *bytes, size_t n) {
        uint64_t hash = 0xcbf29ce484222325;

        for (size_t i = 0; i < n; i++)
                hash = (hash ^ (unsigned char) bytes[i]) * 0x100000001b3;
        return hash;
}
