#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/json.h"

/* Checks a new string, and frees it. */
#define assert_made(expression, expected)                                                                              \
        do {                                                                                                           \
                _cleanup_free_ char *made_ = (expression);                                                             \
                assert_string_equal(made_, expected);                                                                  \
        } while (0)

/* JSON with ' for ", which spares the tests their backslashes. */
static inline json_t *json_literal(const char *text) {
        _cleanup_free_ char *copy = xstrdup(text);

        for (char *p = copy; (p = strchr(p, '\''));)
                *p = '"';

        json_t *value = json_loads(copy, JSON_DECODE_ANY, nullptr);
        assert_non_null(value);
        return value;
}

static inline void assert_json(const json_t *value, const char *expected) {
        _cleanup_json_ json_t *wanted = json_literal(expected);
        _cleanup_free_ char *text = json_dumps(wanted, JSON_ENCODE_ANY | JSON_SORT_KEYS);

        assert_non_null(value);
        assert_made(json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS), text);
}

/* A number below n. The sequence is the same in every run, so a failure can be repeated. */
static inline unsigned random_below(unsigned n) {
        static unsigned short seed[3] = { 1, 2, 3 };

        return nrand48(seed) % n;
}
