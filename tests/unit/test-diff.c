#include "unit.h"

#include "page/diff.h"

#define LINES_MAX 24

static char *diff(const char *old, const char *new, DiffFlags flags) {
        Text text = {};

        diff_lines(&text, old, new, flags);
        return text_take(&text);
}

static void test_examples(void **state) {
        assert_made(diff("", "", 0), "");
        assert_made(diff("", "a\n", 0), "+ a\n");
        assert_made(diff("a\nb\nc\nd\n", "a\nx\nc\n", 0), "- b\n+ x\n- d\n");
        assert_made(diff("a\nb\nc\nd\n", "a\nx\nc\n", DIFF_ADDED_ONLY), "+ x\n");
        assert_made(diff("a\nb\n", "list\n  a\n  b\n", 0), "+ list\n");
        assert_made(diff("a\n", "a\n    b\n      c\n", 0), "+ b\n+   c\n");
}

static void test_open_ends(void **state) {
        assert_made(diff("a\nb\nc\n", "x\na\nb\n", DIFF_OPEN_ENDED), "+ x\n");
        assert_made(diff("a\nb\nc\n", "b\nc\nd\n", DIFF_OPEN_ENDED), "- a\n");
        assert_made(diff("a\n", "b\n", DIFF_OPEN_ENDED), "- a\n+ b\n");
}

/* Each line is one letter. */
static void random_lines(char *text, unsigned n_letters) {
        for (unsigned n = random_below(LINES_MAX); n > 0; n--) {
                *text++ = (char) ('a' + random_below(n_letters));
                *text++ = '\n';
        }
        *text = '\0';
}

static size_t fewest_edits(const char *old, const char *new) {
        size_t n = strlen(old) / 2, m = strlen(new) / 2, common[LINES_MAX + 1][LINES_MAX + 1] = {};

        for (size_t i = 0; i < n; i++)
                for (size_t j = 0; j < m; j++)
                        common[i + 1][j + 1] =
                                old[2 * i] == new[2 * j] ? common[i][j] + 1 : MAX(common[i][j + 1], common[i + 1][j]);
        return n + m - 2 * common[n][m];
}

/* Whether the edits, in their order, can turn the old text into the new. */
static bool applies(const char *edits, const char *old, const char *new) {
        if (edits[0] == '-' && edits[2] == old[0] && applies(edits + 4, old + 2, new))
                return true;
        if (edits[0] == '+' && edits[2] == new[0] && applies(edits + 4, old, new + 2))
                return true;
        return old[0] == new[0] && (old[0] ? applies(edits, old + 2, new + 2) : !edits[0]);
}

static void test_random_diffs_are_right_and_shortest(void **state) {
        for (int round = 0; round < 3000; round++) {
                char old[2 * LINES_MAX] = "", new[2 * LINES_MAX] = "";

                random_lines(old, 2 + round % 9);
                random_lines(new, 2 + round % 7);

                _cleanup_free_ char *edits = diff(old, new, 0);
                assert_int_equal(strlen(edits) / 4, fewest_edits(old, new));
                assert_true(applies(edits, old, new));
        }
}

/* A level of indentation is a letter's place in the alphabet, in the old text from one end and in the new from the
 * other. */
static char *indented(const char *lines, bool reversed) {
        Text text = {};

        for (const char *p = lines; *p; p += 2)
                text_printf(&text, "%*s%.2s", reversed ? 'z' - *p : *p - 'a', "", p);
        return text_take(&text);
}

/* Of each edit, the sign and the letter. */
static char *bare_edits(const char *old, const char *new, DiffFlags flags, const char *signs) {
        _cleanup_free_ char *edits = diff(old, new, flags);
        Text text = {};

        for (const char *line = edits, *end; (end = strchr(line, '\n')); line = end + 1)
                if (strchr(signs, line[0]))
                        text_printf(&text, "%c%c", line[0], end[-1]);
        return text_take(&text);
}

static bool is_subsequence(const char *part, const char *whole) {
        for (; *whole; whole += 2)
                part += strncmp(part, whole, 2) == 0 ? 2 : 0;
        return !*part;
}

static void test_indentation_and_flags_only_take_edits_away(void **state) {
        for (int round = 0; round < 1000; round++) {
                char old[2 * LINES_MAX] = "", new[2 * LINES_MAX] = "";

                random_lines(old, 2 + round % 9);
                random_lines(new, 2 + round % 7);

                _cleanup_free_ char *left = indented(old, false), *right = indented(new, true);
                _cleanup_free_ char *all = bare_edits(old, new, 0, "+-"), *added = bare_edits(old, new, 0, "+");
                _cleanup_free_ char *open = bare_edits(old, new, DIFF_OPEN_ENDED, "+-");
                assert_made(bare_edits(left, right, 0, "+-"), all);
                assert_made(bare_edits(left, right, DIFF_ADDED_ONLY, "+-"), added);
                assert_true(is_subsequence(open, all));
        }
}

static void test_too_many_edits_replace_all_between_the_common_ends(void **state) {
        _cleanup_(text_clear) Text old = {};
        _cleanup_(text_clear) Text new = {};
        _cleanup_(text_clear) Text removed = {};
        _cleanup_(text_clear) Text added = {};

        for (int i = 0; i <= 3001; i++) {
                bool end = i == 0 || i == 3001;

                text_printf(&old, "%d\n", i);
                text_printf(&new, "%d\n", end ? i : 3001 - i);
                if (!end) {
                        text_printf(&removed, "- %d\n", i);
                        text_printf(&added, "+ %d\n", 3001 - i);
                }
        }
        text_add(&removed, added.data);
        assert_made(diff(old.data, new.data, 0), removed.data);
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_examples),
                cmocka_unit_test(test_open_ends),
                cmocka_unit_test(test_random_diffs_are_right_and_shortest),
                cmocka_unit_test(test_indentation_and_flags_only_take_edits_away),
                cmocka_unit_test(test_too_many_edits_replace_all_between_the_common_ends),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
