#include "base/redact.h"
#include "unit.h"

static int learn(void **state) {
        redact_learn("mixed", "p&\"ä s\\/<😀%'");
        redact_learn("short", "open");
        redact_learn("opener", "open-sesame");
        redact_learn("slashes", "\\\\host\\");
        return 0;
}

static void every_spelling_is_found(void **state) {
        static const char *const spellings[] = {
                "p&\"ä s\\/<😀%'",
                "P&\"ä S\\/<😀%'",
                "p\\&\"ä s\\\\/\\<😀%'",
                "p&\\\"ä s\\\\/<😀%'",
                "p\\u0026\\\"\\u00E4 s\\\\\\/\\u003c\\ud83d\\ude00%\\'",
                "p&\\\\\\\"\\\\u00e4 s\\\\\\\\/<😀%'",
                "p%26%22%C3%A4%20s%5C%2F%3C%F0%9F%98%80%25'",
                "p%26%22%c3%a4+s%5c%2f%3c%f0%9f%98%80%25%27",
                "p%2526%2522%25C3%25A4%2Bs%255C%252F%253C%25F0%259F%2598%2580%2525%2527",
                "p&amp;&quot;ä s\\/&lt;😀%&#39;",
                "p&amp;amp;\\&quot;ä s\\/\\u0026lt;😀%&amp;#39;",
                "&#112;&#x26;&#34;&#228; s\\&#x2F;&#60;&#x1f600;%&apos;",
        };

        for (size_t i = 0; i < ELEMENTSOF(spellings); i++) {
                _cleanup_free_ char *text = xasprintf("a=%s&b=%s", spellings[i], spellings[i]);

                assert_made(redact_text(text) ?: xstrdup(text), "a=[secret mixed]&b=[secret mixed]");
        }
        assert_made(redact_text("\"\\\\\\\\host\\\\\""), "\"[secret slashes]\"");
}

static void the_rest_stays(void **state) {
        assert_null(redact_text("ope n, p&\"ä s, %, %2, &#, &#x;, \\u00, \\"));
        assert_null(redact_text("[secret opener]"));
        assert_made(redact_text("opeopen-sesame, open-ses"), "ope[secret opener], [secret short]-ses");
}

static void shared_values_are_not_changed(void **state) {
        _cleanup_json_ json_t *original = json_literal("{'a': [1, {'open': 'is open'}], 'b': null}");
        _cleanup_json_ json_t *redacted = redact_json(json_incref(original));

        assert_json(redacted, "{'a': [1, {'[secret short]': 'is [secret short]'}], 'b': null}");
        assert_json(original, "{'a': [1, {'open': 'is open'}], 'b': null}");
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(every_spelling_is_found),
                cmocka_unit_test(the_rest_stays),
                cmocka_unit_test(shared_values_are_not_changed),
        };

        return cmocka_run_group_tests(tests, learn, nullptr);
}
