#include "page/passwords.h"

#include <ctype.h>
#include <stdio.h>

#include "base/redact.h"
#include "config/host.h"
#include "page/journal.h"
#include "page/mask.h"

#define KEPT_MAX 32
#define NAME_BYTES_MAX 256
#define VALUE_BYTES_MAX 4096
/* So much of a password leaves no doubt, whatever follows. It also bounds the cost of a near miss. */
#define CERTAIN_BYTES 32
/* An address within an address is escaped once more. */
#define NESTING_MAX 2

void passwords_note_fields(TabSet *set, const json_t *result) {
        JSON_FOREACH(name, json_object_get(result, "passwordNames"))
                if (json_is_string(name) && json_string_length(name) <= NAME_BYTES_MAX)
                        json_set_bounded(set->password_names, json_string_value(name), json_true(), KEPT_MAX);
}

void passwords_note_typing(TabSet *set, const json_t *field, const char *text) {
        passwords_note_fields(set, field);
        if (json_get_bool(field, "secret"))
                journal_note_password(set->journal, text);
}

static bool spells_a_key(const json_t *object, const char *text) {
        _cleanup_free_ char *plain = xstrdup(text);

        for (char *p = plain; (p = strchr(p, '+'));)
                *p = ' ';
        return percent_decode(plain) && json_object_get(object, plain);
}

/* It has a mask of its own, which names it. */
static bool is_declared_secret(const char *value) {
        _cleanup_free_ char *redacted = redact_text(value);

        return startswith(redacted, "[secret ") && streq(strchr(redacted, ']'), "]");
}

/* The pair is a name with its separator and then a value, as the address spells them. */
static void remember(TabSet *set, const char *text, size_t n_name, size_t n_value) {
        _cleanup_free_ char *pair = xstrndup(text, n_name + MIN(n_value, VALUE_BYTES_MAX));

        if (n_name <= NAME_BYTES_MAX && n_value > 0 && !is_declared_secret(pair + n_name))
                json_set_bounded(set->password_pairs, pair, json_integer((json_int_t) n_name), KEPT_MAX);
}

static void note_parameter(TabSet *set, const char *text, size_t length) {
        _cleanup_free_ char *name = xstrndup(text, length);
        char *value = strchr(name, '=');

        if (!value)
                return;
        *value++ = '\0';
        if (mask_names_password(name) || spells_a_key(set->password_names, name) ||
            spells_a_key(set->journal->passwords, value))
                remember(set, text, value - name, strlen(value));
}

void passwords_note_address(TabSet *set, const char *url) {
        const char *colon = strchr(url, ':'), *authority = startswith(colon, "://");
        Span password = mask_find_userinfo(colon);

        if (password.start)
                remember(set, authority, password.start - authority, password.end - password.start);
        for (const char *p = authority ? strpbrk(authority, "?#") : nullptr; p; p = strpbrk(p + 1, "?&#"))
                note_parameter(set, p + 1, strcspn(p + 1, "&#"));
}

/* Returns where the text goes on after the byte, or nullptr. Quoting and Markdown may put a backslash before it. */
static const char *skip_byte(const char *text, char byte, int nesting) {
        char escape[2 * NESTING_MAX + 2];

        if (*text == '%' && nesting > 0) {
                int n = snprintf(escape, sizeof(escape), "%%%.*s%02x", 2 * (nesting - 1), "25", (unsigned char) byte);

                if (strncasecmp(text, escape, n) == 0)
                        return text + n;
        }
        if (*text == '\\' && text[1] == byte)
                return text + 2;
        return *text == byte ? text + 1 : nullptr;
}

static const char *skip_delimiter(const char *text, int nesting) {
        const char *rest = startswith(text, "&amp;") ?: startswith(text, "//");

        for (const char *delimiter = "?&#"; *delimiter && !rest; delimiter++)
                rest = skip_byte(text, *delimiter, nesting);
        return rest;
}

/* The value, if the text begins with the pair. */
static Span match_pair(const char *text, const char *pair, size_t n_name, int nesting) {
        const char *start = nullptr, *next;
        size_t n = 0;

        for (; pair[n] && (next = skip_byte(text, pair[n], nesting)); text = next)
                if (++n == n_name)
                        start = next;
        if (n >= n_name + CERTAIN_BYTES || (!pair[n] && !isalnum((unsigned char) *text)))
                return (Span){ start, text };
        return (Span){};
}

/* Of the passwords whose delimiter is here, the longest. */
static Span find_password(const TabSet *set, const char *text) {
        Span found = {};
        const char *pair;
        json_t *n_name;

        for (int nesting = 0; nesting <= NESTING_MAX; nesting++) {
                const char *name = skip_delimiter(text, nesting);

                json_object_foreach(name ? set->password_pairs : nullptr, pair, n_name) {
                        Span value = match_pair(name, pair, json_integer_value(n_name), nesting);

                        if (value.end && (!found.end || value.end > found.end))
                                found = value;
                }
        }
        return found;
}

char *passwords_mask(const TabSet *set, const char *text) {
        const char *copied = text;
        Text masked = {};

        if (json_object_size(set->password_pairs) == 0)
                return nullptr;
        for (const char *at = text; (at = strpbrk(at, "&?#/%"));) {
                Span password = find_password(set, at);

                if (password.end) {
                        text_add_bytes(&masked, copied, password.start - copied);
                        text_add(&masked, MASK);
                        copied = password.end;
                }
                at = password.end ?: at + 1;
        }
        if (masked.data)
                text_add(&masked, copied);
        return masked.data;
}

static char *mask_string(const char *text, const void *set) {
        return passwords_mask(set, text);
}

json_t *passwords_mask_json(const TabSet *set, json_t *value) {
        return json_object_size(set->password_pairs) > 0 ? json_rewrite(value, mask_string, set) : value;
}

char *passwords_mask_address(TabSet *set, const char *url) {
        if (!url)
                return xstrdup("about:blank");
        passwords_note_address(set, url);
        return passwords_mask(set, url) ?: xstrdup(url);
}
