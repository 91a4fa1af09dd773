/* The input is a key chord, such as Control+Shift+Tab. */

#include "fuzz.h"
#include "page/keys.h"

void fuzz_set_up() {
}

/* Keys go up in the opposite order, and nothing stays held. */
static void check_balance(const InputEvent *events, int n) {
        Modifiers held = 0;

        require(n >= 2 && n <= CHORD_EVENTS_MAX && n % 2 == 0);
        for (int i = 0; i < n / 2; i++) {
                const InputEvent *down = &events[i], *up = &events[n - 1 - i];
                Modifiers own = keys_modifier(down->key.name);

                require(down->type == INPUT_KEY_DOWN && up->type == INPUT_KEY_UP);
                require(down->key.name[0] && text_is_clean(down->key.name) && text_is_clean(down->key.text));
                require(streq(down->key.name, up->key.name) && streq(down->key.code, up->key.code));
                require(i == n / 2 - 1 || own);
                require(!(held & own) && !(up->modifiers & own));
                require(!(held & ~MODIFIER_SHIFT) || !down->key.text[0]);
                held |= own;
                require((down->modifiers & held) == held && !(down->modifiers & ~held & ~MODIFIER_SHIFT));
        }
}

/* The names that the page sees spell the same chord. */
static void check_spelling(const InputEvent *events, int n) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(text_clear) Text chord = {};
        InputEvent again[CHORD_EVENTS_MAX];

        for (int i = 0; i < n / 2; i++)
                text_printf(&chord, "%s%s", i > 0 ? "+" : "", events[i].key.name);
        require(keys_parse_chord(chord.data, again, &error) == n);
        for (int i = 0; i < n; i++)
                require(streq(again[i].key.name, events[i].key.name) && streq(again[i].key.text, events[i].key.text) &&
                        streq(again[i].key.code, events[i].key.code) && again[i].modifiers == events[i].modifiers);
}

static void check_typing(unsigned char c) {
        InputEvent events[2];
        bool has_key = keys_for_character(c, events);

        require(has_key == (c == '\n' || c == '\t' || (c >= ' ' && c <= '~')));
        if (has_key)
                check_balance(events, 2);
        if (has_key && c >= ' ')
                require(events[0].key.text[0] == (char) c);
}

void fuzz_one(char *input, size_t size) {
        _cleanup_(error_clear) Error error = {};
        InputEvent events[CHORD_EVENTS_MAX];

        if (input[0])
                check_typing(input[0]);

        int n = keys_parse_chord(utf8_repair(input), events, &error);
        require_explained(n, &error);
        if (n < 0)
                return;
        check_balance(events, n);
        check_spelling(events, n);
}
