#include "unit.h"

#include "page/keys.h"

/* Such as "+Control/2 +a/2 -a/2 -Control/0": down or up, the key, the modifiers, and any text after a colon. */
static char *spell(const char *chord) {
        _cleanup_(error_clear) Error error = {};
        InputEvent events[CHORD_EVENTS_MAX];
        Text text = {};

        int n = keys_parse_chord(chord, events, &error);
        for (const InputEvent *event = events; event < events + MAX(n, 0); event++) {
                bool types = event->type == INPUT_KEY_DOWN && event->key.text[0];

                text_printf(&text, "%s%c%s/%d%s%s", text.length ? " " : "", event->type == INPUT_KEY_DOWN ? '+' : '-',
                            event->key.name, event->modifiers, types ? ":" : "", types ? event->key.text : "");
        }
        return n < 0 ? xstrdup(error_code_name(error.code)) : text_take(&text);
}

static void test_chords(void **state) {
        assert_made(spell("enter"), "+Enter/0:\r -Enter/0");
        assert_made(spell("A"), "+A/8:A -A/8");
        assert_made(spell("Ctrl+A"), "+Control/2 +a/2 -a/2 -Control/0");
        assert_made(spell("Shift+Digit1"), "+Shift/8 +!/8:! -!/8 -Shift/0");
        assert_made(spell("Control++"), "+Control/2 ++/10 -+/10 -Control/0");
        assert_made(spell("Space"), "+ /0:  - /0");
        assert_made(spell("é"), "+é/0:é -é/0");
        assert_made(spell("Alt+Control+Meta+Shift+F5"),
                    "+Alt/1 +Control/3 +Meta/7 +Shift/15 +F5/15 -F5/15 -Shift/7 -Meta/3 -Control/1 -Alt/0");
}

static void test_bad_chords(void **state) {
        for (const char *const *chord = STRV("", "Entr", "a+b", "Control+", "Shift+Shift+a", "éé", "\x01"); *chord;
             chord++)
                assert_made(spell(*chord), "INVALID_PARAMS");
}

static void test_every_printable_character_has_a_key(void **state) {
        InputEvent events[2];

        for (uint32_t c = ' '; c <= '~'; c++) {
                assert_true(keys_for_character(c, events));
                assert_int_equal(events[0].key.text[0], c);
        }
        keys_for_character('.', events);
        assert_int_equal(events[0].key.key_code, 190); /* its ASCII value is the code of Delete */
        assert_false(keys_for_character(0x6771, events));
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_chords),
                cmocka_unit_test(test_bad_chords),
                cmocka_unit_test(test_every_printable_character_has_a_key),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
