#include "page/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"

typedef struct NamedKey {
        const char *name, *code;
        unsigned key_code;
        const char *text, *alias;
} NamedKey;

static const NamedKey named_keys[] = {
        { "Enter", "Enter", 13, "\r", "Return" },
        { "Tab", "Tab", 9, "", nullptr },
        { "Escape", "Escape", 27, "", "Esc" },
        { "Backspace", "Backspace", 8, "", nullptr },
        { "Delete", "Delete", 46, "", "Del" },
        { "Insert", "Insert", 45, "", nullptr },
        { "Home", "Home", 36, "", nullptr },
        { "End", "End", 35, "", nullptr },
        { "PageUp", "PageUp", 33, "", nullptr },
        { "PageDown", "PageDown", 34, "", nullptr },
        { "ArrowLeft", "ArrowLeft", 37, "", "Left" },
        { "ArrowUp", "ArrowUp", 38, "", "Up" },
        { "ArrowRight", "ArrowRight", 39, "", "Right" },
        { "ArrowDown", "ArrowDown", 40, "", "Down" },
        { "ContextMenu", "ContextMenu", 93, "", nullptr },
        { "Alt", "AltLeft", 18, "", "Option" },
        { "Control", "ControlLeft", 17, "", "Ctrl" },
        { "Meta", "MetaLeft", 91, "", "Cmd" },
        { "Shift", "ShiftLeft", 16, "", nullptr },
        { "F1", "F1", 112, "", nullptr },
        { "F2", "F2", 113, "", nullptr },
        { "F3", "F3", 114, "", nullptr },
        { "F4", "F4", 115, "", nullptr },
        { "F5", "F5", 116, "", nullptr },
        { "F6", "F6", 117, "", nullptr },
        { "F7", "F7", 118, "", nullptr },
        { "F8", "F8", 119, "", nullptr },
        { "F9", "F9", 120, "", nullptr },
        { "F10", "F10", 121, "", nullptr },
        { "F11", "F11", 122, "", nullptr },
        { "F12", "F12", 123, "", nullptr },
};

typedef struct PrintingKey {
        char levels[3]; /* without and with Shift */
        unsigned key_code;
        const char *code;
} PrintingKey;

static const PrintingKey printing_keys[] = {
        { "aA", 'A', "KeyA" },       { "bB", 'B', "KeyB" },         { "cC", 'C', "KeyC" },
        { "dD", 'D', "KeyD" },       { "eE", 'E', "KeyE" },         { "fF", 'F', "KeyF" },
        { "gG", 'G', "KeyG" },       { "hH", 'H', "KeyH" },         { "iI", 'I', "KeyI" },
        { "jJ", 'J', "KeyJ" },       { "kK", 'K', "KeyK" },         { "lL", 'L', "KeyL" },
        { "mM", 'M', "KeyM" },       { "nN", 'N', "KeyN" },         { "oO", 'O', "KeyO" },
        { "pP", 'P', "KeyP" },       { "qQ", 'Q', "KeyQ" },         { "rR", 'R', "KeyR" },
        { "sS", 'S', "KeyS" },       { "tT", 'T', "KeyT" },         { "uU", 'U', "KeyU" },
        { "vV", 'V', "KeyV" },       { "wW", 'W', "KeyW" },         { "xX", 'X', "KeyX" },
        { "yY", 'Y', "KeyY" },       { "zZ", 'Z', "KeyZ" },         { "1!", '1', "Digit1" },
        { "2@", '2', "Digit2" },     { "3#", '3', "Digit3" },       { "4$", '4', "Digit4" },
        { "5%", '5', "Digit5" },     { "6^", '6', "Digit6" },       { "7&", '7', "Digit7" },
        { "8*", '8', "Digit8" },     { "9(", '9', "Digit9" },       { "0)", '0', "Digit0" },
        { "  ", ' ', "Space" },      { ";:", 186, "Semicolon" },    { "=+", 187, "Equal" },
        { ",<", 188, "Comma" },      { "-_", 189, "Minus" },        { ".>", 190, "Period" },
        { "/?", 191, "Slash" },      { "`~", 192, "Backquote" },    { "[{", 219, "BracketLeft" },
        { "\\|", 220, "Backslash" }, { "]}", 221, "BracketRight" }, { "'\"", 222, "Quote" },
};

Modifiers keys_modifier(const char *name) {
        int index = strv_index(STRV("Alt", "Control", "Meta", "Shift"), name);

        return index < 0 ? 0 : 1U << index;
}

/* By its character or its code. A capital letter in a shortcut such as Control+A does not mean Shift. */
static bool find_printing(const char *name, Modifiers *modifiers, Key *ret) {
        for (const PrintingKey *key = printing_keys; key < printing_keys + ELEMENTSOF(printing_keys); key++) {
                bool single = name[0] && !name[1];

                if (single ? !strchr(key->levels, name[0]) : strcasecmp(key->code, name) != 0)
                        continue;
                if (single && name[0] != key->levels[0] && !(isalpha((unsigned char) name[0]) && *modifiers))
                        *modifiers |= MODIFIER_SHIFT;

                char c = key->levels[!!(*modifiers & MODIFIER_SHIFT)];
                *ret = (Key){ .name = { c }, .code = key->code, .key_code = key->key_code, .text = { c } };
                return true;
        }
        return false;
}

static bool find_key(const char *name, Modifiers *modifiers, Key *ret) {
        uint32_t c;

        if (strcasecmp(name, "ControlOrMeta") == 0)
                name = "Control";
        for (const NamedKey *key = named_keys; key < named_keys + ELEMENTSOF(named_keys); key++)
                if (strcasecmp(key->name, name) == 0 || (key->alias && strcasecmp(key->alias, name) == 0)) {
                        *ret = (Key){ .code = key->code, .key_code = key->key_code, .text = { key->text[0] } };
                        snprintf(ret->name, sizeof(ret->name), "%s", key->name);
                        return true;
                }
        if (find_printing(name, modifiers, ret))
                return true;

        /* One character of another layout. */
        if (!name[0] || utf8_decode(name, strlen(name), &c) != strlen(name) || c < 0xa0)
                return false;
        *ret = (Key){ .code = "" };
        memcpy(ret->name, name, strlen(name));
        memcpy(ret->text, name, strlen(name));
        return true;
}

/* The name is not shown: it may be text that was meant for type. */
static int fail_unknown_key(Error *error, const char *name) {
        const char *names[ELEMENTSOF(named_keys) + 2] = { "Space" };

        for (size_t i = 0; i < ELEMENTSOF(named_keys); i++)
                names[i + 1] = named_keys[i].name;

        _cleanup_free_ char *hint = suggest(name, names);
        return error_set(error, ERROR_INVALID_PARAMS,
                         "Unknown key. Give one character or a name, after any modifiers, as in Control+a. %s", hint);
}

int keys_parse_chord(const char *chord, InputEvent events[CHORD_EVENTS_MAX], Error *error) {
        Modifiers held = 0;
        int n = 0;

        for (bool last = false; !last; n++) {
                /* A plus sign that begins a part is the key itself. */
                size_t length = chord[0] ? strcspn(chord + 1, "+") + 1 : 0;
                _cleanup_free_ char *name = xstrndup(chord, length);
                Modifiers modifiers = held;
                Key key;

                last = chord[length] == '\0';
                chord += length + !last;
                if (!find_key(name, &modifiers, &key))
                        return fail_unknown_key(error, name);

                Modifiers own = keys_modifier(key.name);
                if ((own & held) || (!own && !last))
                        return error_set(
                                error, ERROR_INVALID_PARAMS,
                                "A chord is Alt, Control, Meta or Shift, each at most once, and then one key.");
                if (held & ~MODIFIER_SHIFT)
                        key.text[0] = '\0';
                held |= own;
                events[n] = (InputEvent){ .type = INPUT_KEY_DOWN, .key = key, .modifiers = modifiers | own };
        }

        for (int i = 0; i < n; i++) {
                InputEvent *up = &events[2 * n - 1 - i];

                *up = events[i];
                up->type = INPUT_KEY_UP;
                up->modifiers &= ~keys_modifier(up->key.name);
        }
        return 2 * n;
}

bool keys_for_character(uint32_t c, InputEvent events[2]) {
        const char single[] = { (char) c, '\0' };

        events[0] = (InputEvent){ .type = INPUT_KEY_DOWN };
        if (c == '\n' || c == '\t')
                find_key(c == '\n' ? "Enter" : "Tab", &events[0].modifiers, &events[0].key);
        else if (c >= 0x7f || !find_printing(single, &events[0].modifiers, &events[0].key))
                return false;
        events[1] = events[0];
        events[1].type = INPUT_KEY_UP;
        return true;
}
