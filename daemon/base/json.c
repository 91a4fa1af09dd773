#include "base/json.h"

#include <ctype.h>

/* Every integer of up to this many digits fits into a json_int_t. */
#define INTEGER_DIGITS_MAX 18

json_t *json_text(const char *text) {
        _cleanup_free_ char *copy = xstrdup(text);

        return copy ? json_string_nocheck(utf8_repair(copy)) : NULL;
}

void json_set_string(json_t *object, const char *key, const char *text) {
        if (text)
                json_object_set_new(object, key, json_text(text));
}

static int add_dumped(const char *bytes, size_t n, void *text) {
        text_add_bytes(text, bytes, n);
        return 0;
}

void text_add_json(Text *text, const json_t *value) {
        json_dump_callback(value, add_dumped, text, JSON_COMPACT | JSON_ENCODE_ANY);
}

/* Rewrites in place: no repair is longer than what it replaces. */
typedef struct Repair {
        char *in, *out, *end;
} Repair;

static void keep(Repair *repair, size_t n) {
        if (repair->out != repair->in)
                memmove(repair->out, repair->in, n);
        repair->in += n;
        repair->out += n;
}

static void replace(Repair *repair, size_t n, const char *replacement) {
        repair->in += n;
        repair->out = mempcpy(repair->out, replacement, strlen(replacement));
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

static void repair_escape(Repair *repair) {
        int32_t c = unit_at(repair->in, repair->end);
        size_t n = 6;

        if (c < 0) {
                keep(repair, MIN(2, repair->end - repair->in));
                return;
        }
        int32_t low = c >= 0xd800 && c <= 0xdbff ? unit_at(repair->in + 6, repair->end) : -1;
        if (low >= 0xdc00 && low <= 0xdfff) {
                c = 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
                n = 12;
        }
        if (unichar_is_valid(c))
                keep(repair, n);
        else
                replace(repair, n, "\uFFFD");
}

static void repair_multibyte(Repair *repair) {
        uint32_t c;
        size_t n = utf8_decode(repair->in, repair->end - repair->in, &c);

        /* Bytes that are not UTF-8 are left for the parser to report. */
        if (n == 0 || unichar_is_valid(c))
                keep(repair, MAX(n, 1));
        else
                replace(repair, n, "\uFFFD");
}

static void repair_string(Repair *repair) {
        keep(repair, 1);
        for (;;) {
                const char *p = repair->in;

                while (p < repair->end && *p != '"' && *p != '\\' && (unsigned char) *p < 0x80)
                        p++;
                keep(repair, p - repair->in);
                if (p == repair->end)
                        return;
                if (*p == '"')
                        break;
                if (*p == '\\')
                        repair_escape(repair);
                else
                        repair_multibyte(repair);
        }
        keep(repair, 1);
}

/* A double holds 17 digits, so the last two of a huge integer can give way to an exponent. */
static void repair_number(Repair *repair) {
        size_t n = 0, digits = 0;

        for (; repair->in + n < repair->end && repair->in[n] && strchr("0123456789.eE+-", repair->in[n]); n++)
                digits += !!isdigit((unsigned char) repair->in[n]);
        if (digits == n && n > INTEGER_DIGITS_MAX) {
                keep(repair, n - 2);
                replace(repair, 2, "e2");
        } else
                keep(repair, n);
}

json_t *json_parse_repairing(char *bytes, size_t n, json_error_t *error) {
        Repair repair = { bytes, bytes, bytes + n };

        while (repair.in < repair.end)
                if (*repair.in == '"')
                        repair_string(&repair);
                else if (isdigit((unsigned char) *repair.in))
                        repair_number(&repair);
                else
                        keep(&repair, 1);
        return json_loadb(bytes, repair.out - bytes, JSON_DECODE_ANY, error);
}
