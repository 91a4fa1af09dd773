#include "unit.h"

#include "page/render.h"

static Outline *pruned(const char *records, bool partial) {
        Outline *outline = outline_new();

        outline->nodes = outline_parse(outline, nullptr, records, &outline->n_nodes);
        outline->partial = partial;
        outline_prune(outline);
        outline_count_namesakes(outline);
        return outline;
}

static char *rendered(const char *records, bool partial) {
        _cleanup_(outline_freep) Outline *outline = pruned(records, partial);
        Text text = {};

        render_outline(&text, outline, &(RenderOptions){ .nth = true, .urls = true });
        return text_take(&text);
}

#define assert_renders(records, expected) assert_made(rendered(records, false), expected)

static void test_fields(void **state) {
        assert_renders("", "");
        assert_renders("0\tlink\tGo\t7\t current\tnear\ta\rb\t/x\n0\tlink\tGo\t8\n0\tiframe\t\t-9\n",
                       "link \"Go\" nth=0 value=\"a\\nb\" current url=\"/x\"\nlink \"Go\" nth=1\niframe\n");
}

static void test_surroundings_repeat_past_other_nodes(void **state) {
        _cleanup_(outline_freep) Outline *outline = pruned("0\tlink\ta\t1\t\trow\n0\t\tb\n0\tlink\tc\t2\t\t=\n", false);

        assert_string_equal(outline->nodes[1].surroundings, "");
        assert_string_equal(outline->nodes[2].surroundings, "row");
}

static void test_malformed_records(void **state) {
        assert_renders("9\tmain\n99999999999\t\ta\n0\tunfinished", "main\n  \"a\"\n");
        assert_renders("0\tlink \"x\"\ta\t1\t [e2]\n", "generic \"a\" nth=0\n");
        assert_renders("0\t\ttext\t5\n", "\"text\"\n");
}

static void test_pruning(void **state) {
        assert_renders("0\tlist\n1\tlistitem\n2\t\ta\n1\tlistitem\n2\t\tb\n1\tlistitem\n", "list\n  \"a\"\n  \"b\"\n");
        assert_renders("0\tnavigation\n1\tlist\n", "");
        assert_renders("0\trow\n1\tcell\n1\tcell\n2\t\ta\n", "row\n  cell\n  \"a\"\n");
        assert_renders("0\talert\n1\t\tSaved\n0\t\ta\n", "alert \"Saved\"\n\"a\"\n");
        assert_renders("0\t\tName\n0\ttextbox\tName\t1\n", "textbox \"Name\" nth=0\n");
        assert_renders("0\t\tSave\n0\tbutton\tSave\t1\n", "\"Save\"\nbutton \"Save\" nth=0\n");
}

static void test_text_is_found_across_nodes(void **state) {
        _cleanup_(outline_freep) Outline *outline = pruned("0\t\tRead\u00a0the\n0\tlink\tterms\t1\n0\t\t.\n", false);

        assert_true(outline_shows(outline, "Read the terms."));
        assert_false(outline_shows(outline, "read the terms"));
}

static void add_random_records(Text *records) {
        const char *const wrappers[] = { "list", "listitem", "cell", "group", "alert", "main" };

        for (unsigned n = 0, depth = 0; n < 60; n++) {
                unsigned kind = random_below(9);
                int length = random_below(8) ? 1 : (int) random_below(1500);

                if (kind < 6)
                        text_printf(records, "%u\t%s\n", depth++, wrappers[kind]);
                else if (kind < 8)
                        text_printf(records, "%u\t\t%0*u\n", depth, length, n / 2);
                else
                        text_printf(records, "%u\ttextbox\t%u\t%u\n", depth, n / 2, n + 1);
                depth -= random_below(3) ? 0 : random_below(MIN(depth, 4) + 1);
        }
}

static void test_a_partial_outline_is_the_start_of_the_whole(void **state) {
        size_t compared = 0;

        for (int round = 0; round < 200; round++) {
                _cleanup_(text_clear) Text records = {};

                add_random_records(&records);
                _cleanup_free_ char *whole = rendered(records.data, false);
                for (char *end; (end = strrchr(records.data, '\n')); *end = '\0') {
                        _cleanup_free_ char *start = rendered(records.data, true);

                        assert_non_null(startswith(whole, start));
                        compared += start[0] != '\0';
                }
        }
        assert_true(compared > 1000);
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_fields),
                cmocka_unit_test(test_surroundings_repeat_past_other_nodes),
                cmocka_unit_test(test_malformed_records),
                cmocka_unit_test(test_pruning),
                cmocka_unit_test(test_text_is_found_across_nodes),
                cmocka_unit_test(test_a_partial_outline_is_the_start_of_the_whole),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
