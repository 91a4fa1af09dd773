#include "unit.h"

#include "base/files.h"
#include "base/suggest.h"

static void test_quoting(void **state) {
        assert_made(quote("a\"b\\c\n\td"), "\"a\\\"b\\\\c\\n\\td\"");
        assert_made(quote("\x1b[0m\x7f\xc2\x9b\u2028"), "\"\\u001b[0m\\u007f\\u009b\\u2028\"");
        assert_made(quote("切换😀"), "\"切换😀\"");
        assert_made(quote("a\xff\xe5\x88"), "\"a\\ufffd\\ufffd\\ufffd\"");
}

static void test_json_is_one_line_at_every_depth(void **state) {
        _cleanup_json_ json_t *value = json_literal("[{'\\u2028': ['\\u0085', [], {}, 1]}, '\\u2029']");
        Text text = {};

        text_add_json(&text, value);
        assert_made(text_take(&text), "[{\"\\u2028\":[\"\\u0085\",[],{},1]},\"\\u2029\"]");
}

static void test_reals_are_short_and_exact(void **state) {
        _cleanup_json_ json_t *value = json_literal("[0.1, 19.99, 0.30000000000000004, 2.0, 1e300]");
        Text text = {};

        text_add_json(&text, value);
        assert_made(text_take(&text), "[0.1,19.99,0.30000000000000004,2.0,1e300]");
}

static void test_long_quotes_are_cut_between_characters(void **state) {
        _cleanup_(text_clear) Text text = {};

        for (int i = 0; i < 100; i++)
                text_add(&text, "切");

        _cleanup_free_ char *whole = xasprintf("\"%s\"", text.data), *cut = xasprintf("\"%s…\"", text.data);
        assert_made(quote(text.data), whole);
        text_add(&text, "换");
        assert_made(quote(text.data), cut);
}

static void test_printf_at_every_length(void **state) {
        for (int n = 0; n < 300; n++) {
                _cleanup_(text_clear) Text text = {};

                text_printf(&text, "<%*s>", n, "");
                assert_int_equal(text.length, n + 2);
                assert_string_equal(text.data + n + 1, ">");
        }
}

static void test_utf8_repair(void **state) {
        assert_made(utf8_repair(xstrdup("é切😀")), "é切😀");
        assert_made(utf8_repair(xstrdup("overlong \xc0\x80")), "overlong ??");
        assert_made(utf8_repair(xstrdup("surrogate \xed\xa0\x80")), "surrogate ???");
        assert_made(utf8_repair(xstrdup("noncharacter \xef\xbf\xbf")), "noncharacter ???");
        assert_made(utf8_repair(xstrdup("cut \xf0\x9f")), "cut ??");
}

static json_t *repaired(const char *text) {
        _cleanup_free_ char *copy = xstrdup(text);

        return json_parse_repairing(copy, strlen(copy), nullptr);
}

static void test_json_repair(void **state) {
        static const char *const cases[][2] = {
                { "\"\\ud83d\\ude00 \\ud83d \\ude00\"", "'😀 \uFFFD \uFFFD'" },
                { "{\"a\\u0000\": \"\\ufdd0\xef\xbf\xbe\\ud83f\\udfff\"}", "{'a\uFFFD': '\uFFFD\uFFFD\uFFFD'}" },
                { "\uFEFF[\"\uFEFF\"]", "['\uFEFF']" },
                { "\"\\\\ud83d\"", "'\\\\ud83d'" },
                { "[999999999999999999, 10000000000000000000, \"10000000000000000000\"]",
                  "[999999999999999999, 1e19, '10000000000000000000']" },
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                _cleanup_json_ json_t *value = repaired(cases[i][0]);

                assert_json(value, cases[i][1]);
        }
        assert_null(repaired("\"\\"));
        assert_null(repaired("\"\\ud8"));
        assert_null(repaired("\"\xe5"));
}

/* Long strings take a path of their own, which must agree with the other and with jansson. */
static void test_long_strings_read_like_short_ones(void **state) {
        static const char piece[] =
                "a\\n\\\"\\\\\\/\\b\\u00e9é\\u5207切\\ud83d\\ude00😀\\ud83d.\\u0000\\uffff\xef\xb7\x90\\\\";
        static const char meaning[] = "a\n\"\\/\béé切切😀😀\uFFFD.\uFFFD\uFFFD\uFFFD\\";

        for (int n = 1; n < 200; n += 9) {
                _cleanup_(text_clear) Text given = {}, wanted = {}, written = {};

                for (int i = 0; i < n; i++) {
                        text_add(&given, piece);
                        text_add(&wanted, meaning);
                }

                _cleanup_free_ char *text =
                        xasprintf("{\"%1$s\" : [\"\\u00000\", \"%1$s\"], \"b\": \"x%1$s\"}", given.data);
                _cleanup_free_ char *bad = xasprintf("\"%s\\q\"", given.data);
                _cleanup_json_ json_t *value = json_parse_repairing(text, strlen(text), nullptr);
                _cleanup_json_ json_t *expected =
                        json_pack("{s[ss] ss+}", wanted.data, "\uFFFD0", wanted.data, "b", "x", wanted.data);
                assert_true(json_equal(value, expected));
                assert_null(json_parse_repairing(bad, strlen(bad), nullptr));

                text_add_json(&written, value);
                _cleanup_json_ json_t *again = json_loads(written.data, 0, nullptr);
                assert_true(json_equal(again, expected));
        }
}

static void test_suggestions(void **state) {
        assert_made(suggest("clik", STRV("click", "hover")), "Did you mean click? Valid: click, hover.");
        assert_made(suggest("zoom", STRV("click", "hover")), "Valid: click, hover.");
}

static void test_path_is_within(void **state) {
        assert_true(path_is_within("/a/b", "/a") && path_is_within("/a", "/a") && path_is_within("/a", "/"));
        assert_false(path_is_within("/ab", "/a") || path_is_within("/", "/a"));
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_quoting),
                cmocka_unit_test(test_json_is_one_line_at_every_depth),
                cmocka_unit_test(test_reals_are_short_and_exact),
                cmocka_unit_test(test_long_quotes_are_cut_between_characters),
                cmocka_unit_test(test_printf_at_every_length),
                cmocka_unit_test(test_utf8_repair),
                cmocka_unit_test(test_json_repair),
                cmocka_unit_test(test_long_strings_read_like_short_ones),
                cmocka_unit_test(test_suggestions),
                cmocka_unit_test(test_path_is_within),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
