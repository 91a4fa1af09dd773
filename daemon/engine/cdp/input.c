/* All input goes to the tab, whose browser process routes it to the right frame. */

#include "engine/cdp/cdp.h"

static const char *button_name(const InputEvent *event) {
        static const char *const names[] = { [BUTTON_LEFT] = "left",
                                             [BUTTON_MIDDLE] = "middle",
                                             [BUTTON_RIGHT] = "right" };

        if (event->type == INPUT_DOWN || event->type == INPUT_UP)
                return names[event->button];
        return event->buttons ? names[__builtin_ctz(event->buttons)] : "none";
}

static json_t *mouse_params(const InputEvent *event) {
        static const char *const types[] = {
                [INPUT_MOVE] = "mouseMoved",
                [INPUT_DOWN] = "mousePressed",
                [INPUT_UP] = "mouseReleased",
                [INPUT_WHEEL] = "mouseWheel",
        };
        int buttons = (event->buttons & 1 << BUTTON_LEFT ? 1 : 0) | (event->buttons & 1 << BUTTON_RIGHT ? 2 : 0) |
                      (event->buttons & 1 << BUTTON_MIDDLE ? 4 : 0);

        return json_pack("{ss sf sf ss si si si sf sf sf}", "type", types[event->type], "x", event->at.x, "y",
                         event->at.y, "button", button_name(event), "buttons", buttons, "clickCount", event->clicks,
                         "modifiers", event->modifiers, "force", buttons ? 0.5 : 0.0, "deltaX", event->delta.x,
                         "deltaY", event->delta.y);
}

static json_t *key_params(const InputEvent *event) {
        const Key *key = &event->key;
        bool types = event->type == INPUT_KEY_DOWN && key->text[0];
        const char *type = event->type == INPUT_KEY_UP ? "keyUp" : types ? "keyDown" : "rawKeyDown";
        bool modifier = STR_IN_SET(key->name, "Alt", "Control", "Meta", "Shift");

        return json_pack("{ss ss ss si si si ss*}", "type", type, "key", key->name, "code", key->code,
                         "windowsVirtualKeyCode", key->key_code, "modifiers", event->modifiers, "location", modifier,
                         "text", types ? key->text : nullptr);
}

Future *cdp_input(Frame *frame, const InputEvent *events, size_t n) {
        Session *session = frame->surface ? frame->surface->top->link : nullptr;
        Future *future = future_new();

        for (const InputEvent *event = events; event < events + n; event++)
                if (event->type == INPUT_TEXT)
                        cdp_send_part(session, "Input.insertText", json_pack("{ss}", "text", event->text), future,
                                      nullptr);
                else if (event->type == INPUT_KEY_DOWN || event->type == INPUT_KEY_UP)
                        cdp_send_part(session, "Input.dispatchKeyEvent", key_params(event), future, nullptr);
                else
                        cdp_send_part(session, "Input.dispatchMouseEvent", mouse_params(event), future, nullptr);
        return future;
}
