/* Input is a chain of actions: a keyboard, a mouse and a wheel that act in turn, pausing while another does. */

#include "engine/bidi/bidi.h"

/* WebDriver takes these private characters for keys. */
#define SPECIAL_FIRST 0xe000
#define SPECIAL_LAST 0xe05d
/* Firefox skips a move to where the pointer is, so every other one is off by less than can be seen. */
#define TREMOR 0.001

typedef enum Device {
        DEVICE_KEYBOARD,
        DEVICE_MOUSE,
        DEVICE_WHEEL,
        N_DEVICES,
} Device;

typedef struct Chain {
        Bidi *bidi;
        json_t *actions[N_DEVICES];
        size_t n_ticks;
        bool untypable;
} Chain;

static const char *special_key(const char *name) {
        static const struct {
                const char *name, *value;
        } keys[] = {
                { "Backspace", "\ue003" }, { "Tab", "\ue004" },        { "Enter", "\ue006" },
                { "Shift", "\ue008" },     { "Control", "\ue009" },    { "Alt", "\ue00a" },
                { "Escape", "\ue00c" },    { "PageUp", "\ue00e" },     { "PageDown", "\ue00f" },
                { "End", "\ue010" },       { "Home", "\ue011" },       { "ArrowLeft", "\ue012" },
                { "ArrowUp", "\ue013" },   { "ArrowRight", "\ue014" }, { "ArrowDown", "\ue015" },
                { "Insert", "\ue016" },    { "Delete", "\ue017" },     { "F1", "\ue031" },
                { "F2", "\ue032" },        { "F3", "\ue033" },         { "F4", "\ue034" },
                { "F5", "\ue035" },        { "F6", "\ue036" },         { "F7", "\ue037" },
                { "F8", "\ue038" },        { "F9", "\ue039" },         { "F10", "\ue03a" },
                { "F11", "\ue03b" },       { "F12", "\ue03c" },        { "Meta", "\ue03d" },
        };

        for (size_t i = 0; i < ELEMENTSOF(keys); i++)
                if (streq(keys[i].name, name))
                        return keys[i].value;
        return nullptr;
}

static void add(Chain *chain, Device device, json_t *action) {
        json_t *actions = chain->actions[device] = chain->actions[device] ?: json_array();

        while (json_array_size(actions) < chain->n_ticks)
                json_array_append_new(actions, json_pack("{ss}", "type", "pause"));
        json_array_append_new(actions, action);
        chain->n_ticks++;
}

/* By its name, or by the one character that it types. */
static void add_key(Chain *chain, const char *name, bool down) {
        const char *special = special_key(name);
        uint32_t c = 0;

        if (!special &&
            (utf8_decode(name, strlen(name), &c) != strlen(name) || (c >= SPECIAL_FIRST && c <= SPECIAL_LAST)))
                chain->untypable = true;
        add(chain, DEVICE_KEYBOARD, json_pack("{ss ss}", "type", down ? "keyDown" : "keyUp", "value", special ?: name));
}

static void add_modifiers(Chain *chain, Modifiers modifiers, bool down) {
        static const char *const names[] = { "Alt", "Control", "Meta", "Shift" };

        for (size_t i = 0; i < ELEMENTSOF(names); i++)
                if (modifiers & 1U << i)
                        add_key(chain, names[i], down);
}

/* A line break is Shift+Enter, since Enter alone sends what is in many an editor. */
static void add_text(Chain *chain, const char *text) {
        for (size_t length; *text; text += length) {
                _cleanup_free_ char *character = xstrndup(text, length = utf8_prefix(text, 1));
                bool breaks = *text == '\n' || *text == '\r';

                if (startswith(text, "\r\n"))
                        continue;
                add_modifiers(chain, breaks ? MODIFIER_SHIFT : 0, true);
                add_key(chain, breaks ? "Enter" : character, true);
                add_key(chain, breaks ? "Enter" : character, false);
                add_modifiers(chain, breaks ? MODIFIER_SHIFT : 0, false);
        }
}

static void add_move(Chain *chain, Point to) {
        add(chain, DEVICE_MOUSE,
            json_pack("{ss sf sf}", "type", "pointerMove", "x", to.x + TREMOR * (chain->bidi->n_moves++ % 2), "y",
                      to.y));
}

static void add_pointer(Chain *chain, const InputEvent *event) {
        if (event->type == INPUT_MOVE)
                add_move(chain, event->local);
        else if (event->type == INPUT_WHEEL)
                add(chain, DEVICE_WHEEL,
                    json_pack("{ss si si si si}", "type", "scroll", "x", (int) event->local.x, "y",
                              (int) event->local.y, "deltaX", (int) event->delta.x, "deltaY", (int) event->delta.y));
        else
                add(chain, DEVICE_MOUSE,
                    json_pack("{ss si}", "type", event->type == INPUT_DOWN ? "pointerDown" : "pointerUp", "button",
                              event->button));
}

/* The modifiers of a key are events of their own, and a capital letter brings its Shift. */
static void add_events(Chain *chain, const InputEvent *events, size_t n) {
        Modifiers held = n > 0 && events->type <= INPUT_WHEEL ? events->modifiers : 0;

        add_modifiers(chain, held, true);
        for (const InputEvent *event = events; event < events + n; event++)
                if (event->type == INPUT_TEXT)
                        add_text(chain, event->text);
                else if (event->type == INPUT_KEY_DOWN || event->type == INPUT_KEY_UP)
                        add_key(chain, event->key.name, event->type == INPUT_KEY_DOWN);
                else
                        add_pointer(chain, event);
        add_modifiers(chain, held, false);
}

json_t *bidi_chain(Bidi *bidi, const InputEvent *events, size_t n) {
        static const char *const types[N_DEVICES] = { "key", "pointer", "wheel" };
        Chain chain = { .bidi = bidi };
        _cleanup_json_ json_t *sources = json_array();

        add_events(&chain, events, n);
        for (Device device = 0; device < N_DEVICES; device++)
                if (chain.actions[device])
                        json_array_append_new(sources, json_pack("{ss ss so}", "type", types[device], "id",
                                                                 types[device], "actions", chain.actions[device]));
        return chain.untypable ? nullptr : TAKE_PTR(sources);
}
