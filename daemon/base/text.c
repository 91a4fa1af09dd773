#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/redact.h"

#define QUOTE_CHARACTERS_MAX 100
#define QUOTE_CHUNK 4096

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

/* The letter after the backslash, for those that have one. */
static char escape_letter(char c) {
        return (char) (c == '"' || c == '\\' ? c : c == '\n' ? 'n' : c == '\t' ? 't' : 0);
}

/* Writes at most six bytes for each one that it reads. */
static char *put_quoted(char *out, const char **cursor, const char *stop, const char *end) {
        const char *p = *cursor;

        while (p < stop) {
                uint32_t c = (unsigned char) *p;

                if (c >= ' ' && c < 0x7f && c != '"' && c != '\\')
                        *out++ = *p++;
                else if (escape_letter(*p)) {
                        *out++ = '\\';
                        *out++ = escape_letter(*p++);
                } else {
                        size_t n = utf8_decode(p, end - p, &c);

                        if (n > 0 && c > 0x9f && c != 0x2028 && c != 0x2029)
                                out = mempcpy(out, p, n);
                        else
                                out += sprintf(out, "\\u%04x", n > 0 ? c : 0xfffd);
                        p += MAX(n, 1);
                }
        }
        *cursor = p;
        return out;
}

void text_add_quoted(Text *text, const char *string) {
        text_add_bytes(text, "\"", 1);
        for (const char *end = string + strlen(string); string < end;) {
                size_t n = MIN(end - string, QUOTE_CHUNK);
                const char *out = put_quoted(text_reserve(text, 6 * n), &string, string + n, end);

                text->length = out - text->data;
        }
        text_add_bytes(text, "\"", 1);
}

char *quote(const char *text) {
        _cleanup_free_ char *redacted = redact_text(text); /* half a secret could not be found any more */
        const char *string = redacted ?: text;
        size_t n = utf8_prefix(string, QUOTE_CHARACTERS_MAX);
        _cleanup_free_ char *shortened = xasprintf("%.*s%s", (int) n, string, string[n] ? "…" : "");
        Text quoted = {};

        text_add_quoted(&quoted, shortened);
        return text_take(&quoted);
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

bool unichar_is_control(uint32_t c) {
        return c < ' ' || (c >= 0x7f && c <= 0x9f) || c == 0x061c || c == 0x200e || c == 0x200f ||
               (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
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
