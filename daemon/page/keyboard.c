#include "page/keyboard.h"

#include "page/keys.h"
#include "page/paint.h"
#include "page/passwords.h"
#include "page/settle.h"

/* Keys are sent ahead in bursts of this many, so that a long text can be cancelled. */
#define BURST 128
/* A page that is slower to answer is busy with its keys, or is being left. */
#define CONFIRM_PATIENCE (300 * MSEC)

int keyboard_press(Request *request, Tab *tab, Frame *frame, const char *chord) {
        InputEvent events[CHORD_EVENTS_MAX];

        int n = keys_parse_chord(chord, events, &request->error);
        if (n < 0)
                return n;

        int r = paint_await(request, tab, frame);
        if (r < 0)
                return r;
        tab->watch.expects_change |= streq(events[n / 2].key.name, "Enter");
        return tab_act(request, tab, tab_ops(tab)->input(frame, events, n), nullptr);
}

/* Advances the text past the characters that it sends. */
static Future *send_burst(Tab *tab, Frame *frame, const char **text, size_t most) {
        InputEvent events[2 * BURST];
        char characters[BURST][5] = {};
        size_t n = 0;

        for (size_t i = 0; i < most && **text; i++) {
                uint32_t c = 0;
                size_t length = utf8_decode(*text, strnlen(*text, 4), &c);

                memcpy(characters[i], *text, length);
                *text += MAX(length, 1);
                if (c == '\r' && **text == '\n')
                        continue;
                if (keys_for_character(c == '\r' ? '\n' : c, events + n))
                        n += 2;
                else
                        events[n++] = (InputEvent){ .type = INPUT_TEXT, .text = characters[i] };
        }
        return tab_ops(tab)->input(frame, events, n);
}

int keyboard_type(Request *request, Tab *tab, Frame *frame, const char *text, bool paced) {
        int r = paint_await(request, tab, frame);

        while (*text && r >= 0) {
                r = tab_act(request, tab, send_burst(tab, frame, &text, paced ? 1 : BURST), nullptr);
                if (r >= 0 && *text) {
                        request->status = ACTION_UNKNOWN;
                        if (paced)
                                r = settle_pause(request, tab, frame, 0);
                }
        }
        return r;
}

int keyboard_insert(Request *request, Tab *tab, Frame *frame, const char *text) {
        if (isempty(text))
                return keyboard_press(request, tab, frame, "Delete");
        return tab_act(request, tab, tab_ops(tab)->input(frame, &(InputEvent){ .type = INPUT_TEXT, .text = text }, 1),
                       nullptr);
}

int keyboard_confirm(Request *request, Tab *tab, Frame *frame) {
        if (!tab->watch.active)
                return 0;

        _cleanup_future_ Future *lost = script_send(tab, frame, "lostKeys", "[]");
        int r = future_wait_until(request, lost, now() + CONFIRM_PATIENCE, "the page to answer");
        if (r <= 0 || !json_is_true(lost->value))
                return script_lost_document(request, r) ? 0 : MIN(r, 0);
        request->status = ACTION_UNKNOWN;
        return request_fail(request, ERROR_ELEMENT_OBSCURED,
                            "The page got none of the keys. Text needs a field with the focus. If a picker of the "
                            "browser is open, press Escape. " BROWSER_DIALOG_ADVICE);
}

int keyboard_check_reach(Request *request, const Tab *tab, const json_t *focused) {
        if (tab->set->engine->has_deaf_lists && json_get_bool(focused, "listOpen"))
                return request_fail(request, ERROR_UNSUPPORTED,
                                    "A drop-down list is open, and Firefox gives it no keys. Choose with select, or "
                                    "click the list to close it.");
        return 0;
}

int keyboard_find_focus(Request *request, Tab *tab, Frame **ret) {
        _cleanup_(frame_unrefp) Frame *frame = frame_ref(tab->surface->top);

        while (frame->document) {
                _cleanup_json_ json_t *focused = nullptr;

                int r = script_call(request, tab, frame, &focused, "focused", "[]");
                if (r >= 0)
                        r = keyboard_check_reach(request, tab, focused);
                if (r >= 0)
                        r = script_link_children(request, tab, frame, FOREVER);
                if (r < 0 && !script_lost_document(request, r))
                        return r;
                passwords_note_typing(tab->set, focused, json_get_text(request->params, "text"));

                Frame *child = json_get_integer(focused, "number")
                                       ? script_find_child(frame, json_get_integer(focused, "number"))
                                       : nullptr;
                if (!child)
                        break;
                frame_ref(child);
                frame_unref(frame);
                frame = child;
        }
        settle_include(tab, frame);
        *ret = TAKE_PTR(frame);
        return 0;
}
