#include "base/redact.h"

#include <ctype.h>
#include <stdio.h>

typedef struct Secret {
        char *mask, *value;
} Secret;

static Secret *secrets;
static size_t n_secrets;

void redact_learn(const char *name, const char *value) {
        for (size_t i = 0; i < n_secrets; i++)
                if (streq(secrets[i].value, value))
                        return;
        *ARRAY_APPEND(secrets, n_secrets) = (Secret){ xasprintf("[secret %s]", name), xstrdup(value) };
}

/* One character of a secret. */
typedef struct Character {
        const char *bytes;
        size_t length;
        uint32_t code;
} Character;

/* Each spelling returns where the text goes on after the character, or nullptr. */

static const char *skip_word(const char *text, const char *word) {
        return text && strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : nullptr;
}

static const char *skip_hex(const char *text, uint32_t value, int digits) {
        char word[9];

        snprintf(word, sizeof(word), "%0*x", digits, value);
        return skip_word(text, word);
}

static const char *as_itself(const char *text, Character c) {
        if (c.code == ' ' && *text == '+')
                return text + 1;
        return strncasecmp(text, c.bytes, c.length) == 0 ? text + c.length : nullptr;
}

/* An address within an address has its percent signs escaped again. */
static const char *as_in_url(const char *text, Character c) {
        for (size_t i = 0; i < c.length && text; i++) {
                const char *digits = skip_word(text, "%");

                if (!digits)
                        return nullptr;
                text = skip_hex(skip_word(digits, "25"), (unsigned char) c.bytes[i], 2)
                               ?: skip_hex(digits, (unsigned char) c.bytes[i], 2);
                if (!text && c.code == ' ')
                        return skip_word(digits, "2b");
        }
        return text;
}

/* What follows the ampersand, which may be nullptr. */
static const char *skip_entity(const char *rest, Character c) {
        static const char *const names[] = {
                ['&'] = "amp;", ['<'] = "lt;", ['>'] = "gt;", ['"'] = "quot;", ['\''] = "apos;", [0xa0] = "nbsp;",
        };
        const char *decimal = skip_word(rest, "#"), *hex = skip_word(decimal, "x");
        char *end;

        if (!decimal)
                return c.code < ELEMENTSOF(names) && names[c.code] ? skip_word(rest, names[c.code]) : nullptr;
        return strtoul(hex ?: decimal, &end, hex ? 16 : 10) == c.code ? skip_word(end, ";") : nullptr;
}

static const char *skip_ampersand(const char *text) {
        size_t n = strspn(text, "\\");

        return skip_word(text + n, "&") ?: skip_word(n > 0 ? text + n : nullptr, "u0026");
}

static const char *as_in_html(const char *text, Character c) {
        return skip_entity(skip_ampersand(text), c);
}

/* As in the source of a page that shows HTML. */
static const char *as_in_html_twice(const char *text, Character c) {
        return skip_entity(skip_word(skip_ampersand(text), "amp;"), c);
}

static const char *skip_unit(const char *text, uint32_t unit) {
        return text && *text == '\\' ? skip_hex(skip_word(text + strspn(text, "\\"), "u"), unit, 4) : nullptr;
}

static const char *as_unicode_escape(const char *text, Character c) {
        if (c.code < 0x10000)
                return skip_unit(text, c.code);
        return skip_unit(skip_unit(text, 0xd800 + ((c.code - 0x10000) >> 10)), 0xdc00 + (c.code & 0x3ff));
}

/* Markdown escapes any punctuation so. A string within a string has its backslashes doubled again. */
static const char *after_backslashes(const char *text, Character c) {
        size_t n = strspn(text, "\\");

        return n > 0 && ispunct((unsigned char) *c.bytes) && text[n] == *c.bytes ? text + n + 1 : nullptr;
}

/* Returns where the longest match ends, or nullptr. */
static const char *match(const char *text, const char *secret) {
        static const char *(*const spellings[])(const char *text, Character c) = {
                as_in_url, as_in_html_twice, as_in_html, as_unicode_escape, after_backslashes, as_itself,
        };
        Character c = { .bytes = secret };
        const char *end = nullptr;

        if (!*secret)
                return text;
        c.length = utf8_decode(secret, strnlen(secret, 4), &c.code);
        for (size_t i = 0; i < ELEMENTSOF(spellings) && !end; i++) {
                const char *rest = spellings[i](text, c);

                end = rest ? match(rest, secret + c.length) : nullptr;
        }

        /* A run of backslashes stands for any that is no longer. Its last may begin the next escape. */
        size_t run = *secret == '\\' ? strspn(secret, "\\") : 0, found = run ? strspn(text, "\\") : 0;
        if (found > run && (!end || !secret[run]))
                end = match(text + found, secret + run) ?: match(text + found - 1, secret + run);
        return end;
}

/* Of secrets that begin alike, the longest is meant. */
static const Secret *secret_at(const char *text, const char **end) {
        bool escape = *text == '%' || *text == '&' || *text == '\\' || *text == '+';
        const Secret *found = nullptr;

        for (const Secret *secret = secrets; secret < secrets + n_secrets; secret++) {
                bool begins = escape || tolower((unsigned char) *text) == tolower((unsigned char) *secret->value);
                const char *rest = begins ? match(text, secret->value) : nullptr;

                if (rest && (!found || rest > *end)) {
                        found = secret;
                        *end = rest;
                }
        }
        return found;
}

/* A text may pass through twice, and a name may hold a value. */
static const char *skip_mask(const char *text) {
        const char *rest = nullptr;

        for (size_t i = 0; *text == '[' && i < n_secrets && !rest; i++)
                rest = startswith(text, secrets[i].mask);
        return rest;
}

char *redact_text(const char *text) {
        const char *copied = text;
        Text result = {};

        for (const char *at = text, *end; n_secrets > 0 && *at; at = end) {
                end = skip_mask(at);
                if (end)
                        continue;
                end = at + MAX(strspn(at, "\\"), (size_t) 2) - 1; /* a long run would be measured again and again */

                const Secret *secret = secret_at(at, &end);
                if (secret) {
                        text_add_bytes(&result, copied, at - copied);
                        text_add(&result, secret->mask);
                        copied = end;
                }
        }
        if (copied == text)
                return nullptr;
        text_add(&result, copied);
        return text_take(&result);
}

void redact_string(char **text) {
        char *redacted = *text ? redact_text(*text) : nullptr;

        if (redacted) {
                free(*text);
                *text = redacted;
        }
}

json_t *redact_prefix(const char *text, size_t n_characters, bool *ret_cut) {
        _cleanup_free_ char *redacted = redact_text(text);
        const char *whole = redacted ?: text;
        size_t length = utf8_prefix(whole, n_characters);

        if (ret_cut)
                *ret_cut = whole[length];
        return json_stringn(whole, length);
}

void redact_value(char **text, const char *value, const char *mask) {
        Text result = {};

        for (const char *at = *text; *at;) {
                bool begins = strchr("%&\\+", *at) || tolower((unsigned char) *at) == tolower((unsigned char) *value);
                const char *end = begins ? match(at, value) : nullptr;
                size_t n = MAX(strspn(at, "\\"), (size_t) 2) - 1;

                text_add_bytes(&result, end ? mask : at, end ? strlen(mask) : n);
                at = end ?: at + n;
        }
        free(*text);
        *text = text_take(&result);
}

static char *redact_any(const char *text, const void *userdata) {
        return redact_text(text);
}

json_t *redact_json(json_t *value) {
        return n_secrets > 0 ? json_rewrite(value, redact_any, nullptr) : value;
}
