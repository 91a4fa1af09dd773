#include "unit.h"

#include "page/budget.h"

static char *cut(const char *text, size_t offset, size_t budget, bool continuable) {
        Excerpt excerpt = budget_excerpt(text, offset, budget);

        return budget_mark(&excerpt, continuable ? "snapshot" : nullptr);
}

static void test_examples(void **state) {
        _cleanup_free_ char *text = xasprintf("切换\ntwo\n%99s\n", "three");

        assert_made(cut("", 0, 10, true), "");
        assert_made(cut("切换\n", 0, 2, true), "切换");
        assert_made(cut("切换\ntwo\n", 3, 0, true), "two");
        assert_made(cut("one\n", 99, 10, true), "");
        assert_made(cut(text, 0, 100, true), "切换\ntwo\n[cut: snapshot with offset=7 gives the next part]");
        assert_made(cut(text, 0, 100, false), "切换\ntwo\n[cut: take a snapshot for the rest]");
        assert_made(cut(text, 0, 64, true), "切换\ntwo");
        assert_made(cut(text, 0, 1, true), "切");
}

static void add_random_lines(Text *text) {
        const char *const letters[] = { "a", " ", "é", "切", "😀" };

        for (unsigned lines = 1 + random_below(20); lines > 0; lines--) {
                for (unsigned n = random_below(random_below(4) ? 30 : 300); n > 0; n--)
                        text_add(text, letters[random_below(5)]);
                text_add(text, "\n");
        }
}

/* Returns the next offset. */
static size_t add_part(Text *joined, const char *text, size_t offset, size_t budget) {
        Excerpt part = budget_excerpt(text, offset, budget);
        _cleanup_free_ char *marked = budget_mark(&part, "snapshot");
        _cleanup_json_ json_t *valid = json_string(marked);
        bool ends_line = !part.next || part.next > offset + utf8_count(part.start, part.length);

        assert_non_null(valid);
        assert_true(!part.next || part.next > offset);
        assert_true(utf8_count(marked, strlen(marked)) <= budget);
        assert_int_equal(!!strstr(marked, "[cut"), part.next && budget > 64);
        /* A line is only split if it does not fit by itself. */
        assert_true(ends_line || !memchr(part.start, '\n', part.length));
        text_add_bytes(joined, part.start, part.length);
        text_add_bytes(joined, "\n", ends_line);
        return part.next;
}

static void test_random_parts_add_up(void **state) {
        for (int round = 0; round < 1000; round++) {
                _cleanup_(text_clear) Text text = {};
                _cleanup_(text_clear) Text joined = {};
                size_t budget = 1 + random_below(400), offset = 0;

                add_random_lines(&text);
                do
                        offset = add_part(&joined, text.data, offset, budget);
                while (offset > 0);
                assert_string_equal(joined.data, text.data);
        }
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_examples),
                cmocka_unit_test(test_random_parts_add_up),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
