/* One pass over JSON from outside, ahead of jansson. It repairs what jansson or D-Bus would refuse. Since it has to
 * look at every character anyway, it also decodes the long strings, which jansson reads at a tenth of the speed and
 * which are nearly all of a snapshot or a screenshot. In their place jansson sees a NUL and an index: no other string
 * holds a NUL by then. */

#include <ctype.h>
#include <stdio.h>

#include "base/json.h"

/* Every integer of up to this many digits fits into a json_int_t. */
#define INTEGER_DIGITS_MAX 18
#define LONG_STRING 2048
#define REPLACEMENT "\uFFFD"

/* Rewrites in place: nothing becomes longer. */
typedef struct Pass {
        char *in, *out, *end;
        json_t *long_strings;
} Pass;

static void keep(Pass *pass, size_t n) {
        if (pass->out != pass->in)
                memmove(pass->out, pass->in, n);
        pass->in += n;
        pass->out += n;
}

static void replace(Pass *pass, size_t n, const char *replacement) {
        pass->in += n;
        pass->out = mempcpy(pass->out, replacement, strlen(replacement));
}

/* The value of a \uXXXX escape, or -1. */
static int32_t unit_at(const char *p, const char *end) {
        int32_t unit = 0;

        if (end - p < 6 || p[0] != '\\' || p[1] != 'u')
                return -1;
        for (int i = 2; i < 6; i++) {
                if (!isxdigit((unsigned char) p[i]))
                        return -1;
                unit = unit * 16 + (p[i] <= '9' ? p[i] - '0' : (p[i] | 0x20) - 'a' + 10);
        }
        return unit;
}

/* Reads an escape or a character beyond ASCII. Returns its length, or 0 for what is neither. */
static size_t read_special(const char *p, const char *end, uint32_t *ret) {
        static const char meanings[UINT8_MAX + 1] = { ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                                      ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t' };

        if (*p != '\\')
                return (unsigned char) *p < ' ' ? 0 : utf8_decode(p, end - p, ret);
        if (p + 1 < end && (*ret = (unsigned char) meanings[(unsigned char) p[1]]))
                return 2;

        int32_t high = unit_at(p, end), low = high >= 0xd800 && high <= 0xdbff ? unit_at(p + 6, end) : -1;
        bool pair = low >= 0xdc00 && low <= 0xdfff;
        *ret = pair ? 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00) : high;
        return high < 0 ? 0 : pair ? 12 : 6;
}

static char *put_character(char *out, uint32_t c) {
        int n = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;

        *out++ = (char) (n == 1 ? c : 0xff00 >> n | c >> 6 * (n - 1));
        for (int i = n - 2; i >= 0; i--)
                *out++ = (char) (0x80 | (c >> 6 * i & 0x3f));
        return out;
}

/* The closing quote of the string that begins here, or nullptr. */
static char *string_end(char *p, const char *end) {
        for (p++; p < end && *p != '"'; p += 1 + (*p == '\\'))
                ;
        return p < end ? p : nullptr;
}

/* Returns false for a string that is malformed, which is left for jansson to report. */
static bool decode_string(const char *p, const char *end, json_t *list) {
        _cleanup_free_ char *decoded = xmalloc(end - p);
        char *out = decoded;

        while (p < end) {
                uint32_t c;

                if ((signed char) *p >= ' ' && *p != '\\') {
                        *out++ = *p++;
                        continue;
                }

                size_t n = read_special(p, end, &c);
                if (n == 0)
                        return false;
                out = put_character(out, unichar_is_valid(c) ? c : 0xfffd);
                p += n;
        }
        return json_array_append_new(list, json_stringn_nocheck(decoded, out - decoded)) == 0;
}

static bool is_key(const char *p, const char *end) {
        while (p < end && isspace((unsigned char) *p))
                p++;
        return p < end && *p == ':';
}

static bool lift_string(Pass *pass, const char *last) {
        char stand_in[32];

        if (last - pass->in < LONG_STRING || is_key(last + 1, pass->end))
                return false;
        pass->long_strings = pass->long_strings ?: json_array();
        snprintf(stand_in, sizeof(stand_in), "\"\\u0000%zu\"", json_array_size(pass->long_strings));
        if (!decode_string(pass->in + 1, last, pass->long_strings))
                return false;
        replace(pass, last + 1 - pass->in, stand_in);
        return true;
}

static void repair_string(Pass *pass) {
        const char *last = string_end(pass->in, pass->end);

        if (last && lift_string(pass, last))
                return;
        for (const char *stop = last ? last + 1 : pass->end; pass->in < stop;) {
                uint32_t c = (unsigned char) *pass->in;
                size_t n = c == '\\' || c >= 0x80 ? read_special(pass->in, stop, &c) : 0;

                if (n == 0)
                        *pass->out++ = *pass->in++;
                else if (unichar_is_valid(c))
                        keep(pass, n);
                else
                        replace(pass, n, REPLACEMENT);
        }
}

/* A double holds 17 digits, so the last two of a huge integer can give way to an exponent. */
static void repair_number(Pass *pass) {
        size_t n = 0, digits = 0;

        for (; pass->in + n < pass->end && pass->in[n] && strchr("0123456789.eE+-", pass->in[n]); n++)
                digits += !!isdigit((unsigned char) pass->in[n]);
        if (digits == n && n > INTEGER_DIGITS_MAX) {
                keep(pass, n - 2);
                replace(pass, 2, "e2");
        } else
                keep(pass, n);
}

/* Returns a new reference to the value, or to the long string that it stands for. */
static json_t *put_back(json_t *value, const json_t *long_strings) {
        const char *key, *text = json_string_value(value);
        json_t *member;
        size_t i;

        if (text && text[0] == '\0' && json_string_length(value) > 0)
                return json_incref(json_array_get(long_strings, strtoul(text + 1, nullptr, 10)));
        json_object_foreach(value, key, member)
                json_object_set_new_nocheck(value, key, put_back(member, long_strings));
        json_array_foreach(value, i, member)
                json_array_set_new(value, i, put_back(member, long_strings));
        return json_incref(value);
}

json_t *json_parse_repairing(char *bytes, size_t n, json_error_t *error) {
        Pass pass = { bytes, bytes, bytes + n, nullptr };

        if (n >= strlen(UTF8_BOM) && startswith(bytes, UTF8_BOM))
                replace(&pass, strlen(UTF8_BOM), "");
        while (pass.in < pass.end)
                if (*pass.in == '"')
                        repair_string(&pass);
                else if (isdigit((unsigned char) *pass.in))
                        repair_number(&pass);
                else
                        *pass.out++ = *pass.in++;

        _cleanup_json_ json_t *long_strings = pass.long_strings;
        _cleanup_json_ json_t *value = json_loadb(bytes, pass.out - bytes, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
        return long_strings ? put_back(value, long_strings) : TAKE_PTR(value);
}
