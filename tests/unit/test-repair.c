/* Properties of text repair, on random text. jansson and sd-bus are the judges. */

#include "unit.h"

#include <sys/socket.h>
#include <systemd/sd-bus.h>
#include <unistd.h>

#define ROUNDS 2000

/* The first and last of each length and beside each gap, and what JSON escapes. */
static const char *const clean[] = {
        "a",      "?",      "\"",     "\\",     "\n",     "\x01",   "\x7f",   "\xc2\x80",   "\u07ff",
        "\u0800", "\u2028", "\ud7ff", "\ue000", "\ufdcf", "\ufdf0", "\ufffd", "\U00010000", "\U0010fffd",
};

/* Stray, cut, overlong and too large; a surrogate; noncharacters. */
static const char *const broken[] = {
        "\x80",
        "\xff",
        "\xc3",
        "\xe5\x88",
        "\xf0\x9f\x98",
        "\xc0\xaf",
        "\xe0\x9f\xbf",
        "\xed\xa0\x80",
        "\xef\xb7\x90",
        "\xef\xb7\xaf",
        "\xef\xbf\xbe",
        "\xef\xbf\xbf",
        "\xf0\x8f\xbf\xbd",
        "\xf0\x9f\xbf\xbe",
        "\xf4\x8f\xbf\xbf",
        "\xf4\x90\x80\x80",
};

#define ANY_OF(list) (list)[random_below(ELEMENTSOF(list))]

static sd_bus *bus;
static int peer;

/* A message needs a connection, though nothing is sent. */
static int set_up(void **state) {
        int fds[2];

        if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) < 0 || sd_bus_new(&bus) < 0)
                return -1;
        peer = fds[1];
        return sd_bus_set_fd(bus, fds[0], fds[0]) < 0 ? -1 : MIN(sd_bus_start(bus), 0);
}

static int tear_down(void **state) {
        sd_bus_close_unref(bus);
        return close(peer);
}

static bool both_take(const char *text) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = nullptr;
        _cleanup_json_ json_t *string = json_string(text);

        assert_true(sd_bus_message_new_signal(bus, &message, "/", "a.b", "C") >= 0);
        return string && sd_bus_message_append(message, "s", text) >= 0;
}

/* Now and then long enough for the paths that long strings take. */
static unsigned random_length() {
        return random_below(random_below(50) ? 8 : 3000);
}

static char *random_text(bool may_be_broken) {
        Text text = {};

        for (unsigned n = random_length(); n > 0; n--)
                text_add(&text, may_be_broken && random_below(4) == 0 ? ANY_OF(broken) : ANY_OF(clean));
        return text_take(&text);
}

static void test_repair_changes_just_the_text_that_is_refused(void **state) {
        for (int round = 0; round < ROUNDS; round++) {
                _cleanup_free_ char *text = random_text(true), *repaired = utf8_repair(xstrdup(text));

                assert_true(both_take(repaired));
                assert_int_equal(streq(repaired, text), both_take(text));
                assert_made(utf8_repair(xstrdup(repaired)), repaired);
        }
}

static void test_repair_keeps_the_characters_around_a_flaw(void **state) {
        for (int round = 0; round < ROUNDS; round++) {
                _cleanup_free_ char *before = random_text(false), *after = random_text(false);
                const char *flaw = ANY_OF(broken);

                _cleanup_free_ char *expected = xasprintf("%s%.*s%s", before, (int) strlen(flaw), "????", after);
                assert_made(utf8_repair(xasprintf("%s%s%s", before, flaw, after)), expected);
        }
}

static json_t *parse(Text *json) {
        return json_parse_repairing(json->data, json->length, nullptr);
}

static void test_clean_text_survives_json(void **state) {
        for (int round = 0; round < ROUNDS; round++) {
                _cleanup_free_ char *text = random_text(false);
                _cleanup_json_ json_t *string = json_string(text);
                _cleanup_free_ char *escaped = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
                _cleanup_(text_clear) Text ours = {};

                text_add_quoted(&ours, text);

                _cleanup_json_ json_t *from_ours = parse(&ours);
                _cleanup_json_ json_t *from_theirs = json_parse_repairing(escaped, strlen(escaped), nullptr);
                assert_true(json_equal(from_ours, string) && json_equal(from_theirs, string));
        }
}

/* Any sequence of UTF-16 units is a string to JavaScript. */
static void test_every_javascript_string_is_repaired(void **state) {
        static const unsigned units[] = { 0, '"', 'a', 0xd800, 0xd83f, 0xdbff, 0xdc00, 0xdffe, 0xfdd0, 0xfffd, 0xffff };

        for (int round = 0; round < ROUNDS; round++) {
                _cleanup_(text_clear) Text given = {}, written = {};
                unsigned n = random_length();

                text_add(&given, "\"");
                for (unsigned i = 0; i < n; i++)
                        text_printf(&given, "\\u%04x", random_below(4) ? ANY_OF(units) : random_below(0x10000));
                text_add(&given, "\"");

                _cleanup_json_ json_t *repaired = parse(&given);
                const char *text = json_string_value(repaired);
                assert_true(text && both_take(text));
                assert_in_range(utf8_count(text, strlen(text)), (n + 1) / 2, n);

                text_add_json(&written, repaired);
                _cleanup_json_ json_t *again = parse(&written);
                assert_true(json_equal(again, repaired));
        }
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_repair_changes_just_the_text_that_is_refused),
                cmocka_unit_test(test_repair_keeps_the_characters_around_a_flaw),
                cmocka_unit_test(test_clean_text_survives_json),
                cmocka_unit_test(test_every_javascript_string_is_repaired),
        };

        return cmocka_run_group_tests(tests, set_up, tear_down);
}
