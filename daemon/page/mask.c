#include "page/mask.h"

#include <ctype.h>

#include "base/redact.h"
#include "base/strv.h"

#define NAME_MAX_LENGTH 100

/* Only the letters and digits, in lower case. */
static void simplify(const char *text, size_t length, char name[static NAME_MAX_LENGTH + 1]) {
        size_t n = 0;

        for (size_t i = 0; i < length && n < NAME_MAX_LENGTH; i++)
                if (isalnum((unsigned char) text[i]))
                        name[n++] = (char) tolower((unsigned char) text[i]);
        name[n] = '\0';
}

/* %5D closes the bracket of user[pass]. */
static bool ends_in(const char *name, const char *const *words) {
        STRV_FOREACH(word, words)
                for (const char *at = name; (at = strstr(at, word)); at++)
                        if (STR_IN_SET(at + strlen(word), "", "5d"))
                                return true;
        return false;
}

static bool is_secret(const char *text, size_t length) {
        char name[NAME_MAX_LENGTH + 1];

        simplify(text, length, name);
        STRV_FOREACH(part, STRV("passw", "passphrase", "passcode", "pwd", "secret", "apikey", "authorization", "cookie",
                                "sessionid", "sessid", "accesskey", "privatekey"))
                if (strstr(name, part))
                        return true;
        return ends_in(name, STRV("pass", "token")) ||
               STR_IN_SET(name, "pw", "pin", "otp", "sid", "jwt", "auth", "xauth", "cvv", "cvc");
}

bool mask_names_password(const char *text) {
        char name[NAME_MAX_LENGTH + 1];

        simplify(text, strlen(text), name);
        return ends_in(name, STRV("password", "passwd", "passphrase", "passcode", "pwd")) ||
               STR_IN_SET(name, "pass", "pw");
}

static size_t measure_name(const char *text) {
        size_t n = 0;

        while (isalnum((unsigned char) text[n]) || (text[n] && strchr("_-.%[]$", text[n])))
                n++;
        return n;
}

/* JSON within a JSON string has its quotes escaped, so the string ends at a quote that is escaped as the first was. */
static Span json_string_at(const char *text, size_t depth) {
        const char *start = text + depth + 1, *end = start;

        for (size_t escapes = 0; *end; escapes = *end++ == '\\' ? escapes + 1 : 0)
                if (*end == '"' && escapes % (2 * depth + 2) == depth)
                        return (Span){ start, end - depth };
        return (Span){ start, end };
}

/* What is within the brackets of an array or object. */
static Span json_container_at(const char *text) {
        const char *p = text;

        for (size_t open = 0; *p; p++) {
                size_t depth = strspn(p, "\\");

                if (p[depth] == '"') {
                        const char *end = json_string_at(p, depth).end;

                        p = *end ? end + depth : end - 1;
                } else if (depth > 0)
                        p += depth - 1;
                else if (strchr("[{", *p))
                        open++;
                else if (strchr("]}", *p) && --open == 0)
                        break;
        }
        return (Span){ text + 1, p };
}

static Span json_value_at(const char *text) {
        size_t depth = strspn(text, "\\");

        if (text[depth] == '"')
                return json_string_at(text, depth);
        return *text == '[' || *text == '{' ? json_container_at(text)
                                            : (Span){ text, text + strspn(text, "-0123456789.") };
}

/* The value that belongs to the name which ends here. It is empty if none does. */
static Span value_after(const char *text) {
        const char *quoted = startswith(text + strspn(text, "\\"), "\""), *part = startswith(quoted, "\r\n");
        const char *colon = quoted ? startswith(quoted + strspn(quoted, " "), ":") : nullptr;

        if (*text == '=')
                return text[1] == '"' ? json_value_at(text + 1) : (Span){ text + 1, text + strcspn(text, "&#\"\r\n") };
        if (colon)
                return json_value_at(colon + strspn(colon, " \t\r\n"));
        if (!part)
                return (Span){};
        part = startswith(strstr(quoted, "\r\n\r\n"), "\r\n\r\n") ?: part;
        return (Span){ part, strstr(part, "\r\n--") ?: strchr(part, '\0') };
}

Span mask_find_userinfo(const char *text) {
        const char *authority = startswith(text, "://");
        const char *at = authority ? memrchr(authority, '@', strcspn(authority, "/?#\" \r\n")) : nullptr;
        const char *colon = at ? memchr(authority, ':', at - authority) : nullptr;

        return colon ? (Span){ colon + 1, at } : (Span){};
}

char *mask_text(const char *text) {
        Text masked = {};

        while (*text) {
                size_t n = measure_name(text);
                bool has_value = n > 0 && text[n] && strchr("=\"\\", text[n]);
                Span secret = has_value && is_secret(text, n) ? value_after(text + n) : mask_find_userinfo(text + n);
                const char *end = secret.start != secret.end ? secret.start : text + MAX(n, 1);

                text_add_bytes(&masked, text, end - text);
                text_add(&masked, secret.start != secret.end ? MASK : "");
                text = secret.start != secret.end ? secret.end : end;
        }
        return text_take(&masked);
}

json_t *mask_json(json_t *value, json_t *passwords) {
        const char *key;
        json_t *member;

        if (json_is_string(value)) {
                _cleanup_free_ char *masked = mask_text(json_string_value(value));

                json_object_foreach(passwords, key, member)
                        redact_value(&masked, key, MASK);
                return json_text(masked);
        }
        if (!json_is_object(value))
                return json_incref(value);

        json_t *copy = json_object();
        json_object_foreach(value, key, member)
                json_object_set_new(copy, key,
                                    is_secret(key, strlen(key)) ? json_string(MASK) : mask_json(member, passwords));
        return copy;
}
