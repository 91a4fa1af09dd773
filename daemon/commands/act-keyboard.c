/* Acts of the keyboard. */

#include "commands/handlers.h"
#include "config/secrets.h"
#include "page/aim.h"
#include "page/keyboard.h"
#include "page/keys.h"
#include "page/passwords.h"
#include "page/pointer.h"
#include "page/refs.h"
#include "page/secret.h"
#include "page/settle.h"

/* An editor may apply what was typed in a later frame. */
#define READ_BACK_PATIENCE (300 * MSEC)

static int focus(Request *request, Element *element) {
        int r = element_call(request, element, nullptr, "focus", "");

        return r < 0 ? r : tab_act(request, element->tab, future_new(), nullptr);
}

int act_focus(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *element = nullptr;

        int r = element_locate(request, tab, &element);
        if (r >= 0)
                r = aim_check(request, element, AIM_ENABLED | AIM_KEYBOARD);
        return r < 0 ? r : focus(request, element);
}

/* Escape is how a picker or a full screen is left, and then the page does not see it. */
static int press(Request *request, Tab *tab, Frame *frame, const char *chord, const Key *key) {
        int r = keyboard_press(request, tab, frame, chord);

        return r < 0 || streq(key->name, "Escape") ? r : keyboard_confirm(request, tab, frame);
}

int act_press(Request *request, Tab *tab) {
        const char *chord = json_get_text(request->params, "key");
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_(frame_unrefp) Frame *frame = nullptr;
        _cleanup_json_ json_t *focused = nullptr;
        InputEvent events[CHORD_EVENTS_MAX];

        int r = keys_parse_chord(chord, events, &request->error);
        if (r < 0)
                return r;

        const Key *key = &events[r / 2].key;
        if (!element_is_given(request, &target_keys)) {
                r = keyboard_find_focus(request, tab, &frame);
                return r < 0 ? r : press(request, tab, frame, chord, key);
        }

        r = element_locate(request, tab, &element);
        if (r >= 0)
                r = aim_check(request, element, AIM_ENABLED | AIM_KEYBOARD);
        if (r >= 0)
                r = element_call(request, element, &focused, "focus", "");
        if (r >= 0)
                r = keyboard_check_reach(request, tab, focused);
        if (r < 0)
                return r;
        ref_table_set_pressed(tab->set->refs, element->ref);
        return press(request, tab, element->frame, chord, key);
}

static int submit(Request *request, Tab *tab, Frame *frame) {
        return json_get_bool(request->params, "submit") ? keyboard_press(request, tab, frame, "Enter") : 0;
}

/* Refuses what cannot be edited before anything is touched. */
static int locate_field(Request *request, Tab *tab, Element **element, json_t **field) {
        Aim aim = { .flags = AIM_ENABLED | AIM_KEYBOARD, .until = now() + AIM_PATIENCE, .field = field };

        int r = element_locate_for_aim(request, tab, element);
        if (r >= 0)
                r = aim_at(request, *element, &aim);
        if (r < 0)
                return r;
        passwords_note_typing(tab->set, *field, json_get_text(request->params, "text"));
        ref_table_set_acted_on(tab->set->refs, (*element)->ref);
        return r;
}

/* Refuses a text that is not in the field's format before anything is touched. */
static int set_formatted(Request *request, Element *element, const char *text) {
        int r = element_call(request, element, nullptr, "setFormatted", "sb", text, false);
        if (r < 0)
                return r;
        return tab_act(
                request, element->tab,
                script_send(element->tab, element_frame(element), "setFormatted", "[isb]", element->node, text, true),
                nullptr);
}

static int type_into_field(Request *request, Tab *tab, const char *text) {
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_json_ json_t *field = nullptr, *caret = nullptr;

        int r = locate_field(request, tab, &element, &field);
        /* The keys of an ISO date would be scattered over the parts of a local one. */
        if (r >= 0 && json_get_bool(field, "formatted") && !isempty(text)) {
                r = set_formatted(request, element, text);
                if (r != -ERROR_INVALID_PARAMS)
                        return r < 0 ? r : submit(request, tab, element->frame);
                request_recover(request);
                r = 0;
        }
        if (r >= 0)
                r = element_call(request, element, &caret, "beginEditing", "b", false);
        if (r >= 0 && json_get_bool(caret, "needsEnd") && !json_get_bool(field, "formatted"))
                r = keyboard_press(request, tab, element->frame, "End");
        if (r < 0)
                return r;

        json_int_t room = json_get_integer(field, "maxLength");
        bool overflows = room >= 0 && utf8_count(text, strlen(text)) > (size_t) room && room <= 8;
        r = keyboard_type(request, tab, element->frame, text, overflows || json_get_bool(field, "boxed"));
        if (r >= 0 && !isempty(text))
                r = keyboard_confirm(request, tab, element->frame);
        return r < 0 ? r : submit(request, tab, element->frame);
}

int act_type(Request *request, Tab *tab) {
        const char *text = json_get_text(request->params, "text");
        _cleanup_(frame_unrefp) Frame *frame = nullptr;

        if (utf8_count(text, strlen(text)) > TYPE_CHARACTERS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "type takes up to %d characters. Use fill for more.",
                                    TYPE_CHARACTERS_MAX);
        if (element_is_given(request, &target_keys))
                return type_into_field(request, tab, text);

        int r = keyboard_find_focus(request, tab, &frame);
        if (r >= 0)
                r = keyboard_type(request, tab, frame, text, false);
        if (r >= 0 && !isempty(text))
                r = keyboard_confirm(request, tab, frame);
        return r < 0 ? r : submit(request, tab, frame);
}

/* A field that is gone, as when the last digit of a code submits it, has taken its text. */
static int read_back(Request *request, Element *element, const char *text) {
        usec_t until = now() + READ_BACK_PATIENCE;

        for (;;) {
                _cleanup_json_ json_t *result = nullptr;

                if (frame_is_navigating(element->tab->surface->top))
                        return 0;

                int r = element_recall(request, element, &result, "holds", "s", text);
                if (script_lost_document(request, r) || json_get_bool(result, "holds"))
                        return 0;
                if (r >= 0 && now() >= until)
                        return request_fail(request, ERROR_ACTION_FAILED,
                                            "%s did not keep the text: the page changed or refused it. Take a snapshot "
                                            "to see what it holds, or try type.",
                                            element->label);
                if (r >= 0)
                        r = settle_pause(request, element->tab, element->frame, 50 * MSEC);
                if (r < 0)
                        return r;
        }
}

/* Input goes to whichever frame has the focus by then, so a secret is handed to its own document instead. */
static int insert(Request *request, Element *element, const char *text) {
        Tab *tab = element->tab;

        if (!json_get_string(request->params, "secret"))
                return keyboard_insert(request, tab, element->frame, text);
        return tab_act(request, tab, script_send(tab, element_frame(element), "insertText", "[s]", text), nullptr);
}

/* Returns 1 if the field is already known to hold the text. */
static int replace_text(Request *request, Element *element, const json_t *field, const char *text) {
        json_int_t room = json_get_integer(field, "maxLength");
        Tab *tab = element->tab;

        if (json_get_bool(field, "formatted"))
                return set_formatted(request, element, text);

        if (room >= 0 && utf8_count(text, strlen(text)) > (size_t) room)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s takes at most %" JSON_INTEGER_FORMAT
                                    " characters. For a code that is spread over several boxes, use type.",
                                    element->label, room);

        /* Without settling, the read-back is asked for in advance: after the input it would queue behind a frame. */
        Frame *frame = element_frame(element);
        Future *begun = script_send(tab, frame, "beginEditing", "[ib]", element->node, true);
        _cleanup_future_ Future *answer =
                tab->watch.active ? future_new()
                                  : script_send(tab, frame, "holdsAfterInput", "[is]", element->node, text);

        int r = element_await(request, element, begun, nullptr);
        if (r < 0 || (isempty(text) && json_get_bool(field, "empty")))
                return r;
        r = insert(request, element, text);
        return r < 0 ? r : json_get_bool(answer->value, "holds");
}

/* If the text alone has made the page move on, Enter would go to whatever has come instead. */
static int submit_filled(Request *request, Element *element) {
        if (frame_is_navigating(element->tab->surface->top))
                return 0;

        int r = element_recall(request, element, nullptr, "resumeEditing", "");
        if (r < 0)
                return script_lost_document(request, r) ? 0 : r;
        return keyboard_press(request, element->tab, element->frame, "Enter");
}

int act_fill(Request *request, Tab *tab) {
        const char *name = json_get_string(request->params, "secret");
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_json_ json_t *field = nullptr;
        _cleanup_free_ char *secret = nullptr;

        if (name && json_object_get(request->params, "text"))
                return request_fail(request, ERROR_INVALID_PARAMS, "Give either text or secret.");

        int r = name ? secret_check_name(tab->set->config, name, &request->error) : 0;
        if (r >= 0)
                r = locate_field(request, tab, &element, &field);
        if (r >= 0 && name)
                r = secret_release(request, element, name, &secret);

        const char *text = secret ?: json_get_text(request->params, "text");
        if (r >= 0)
                r = replace_text(request, element, field, text);
        if (r == 0)
                r = settle(request, tab);
        if (r == 0)
                r = read_back(request, element, text);
        return r < 0 || !json_get_bool(request->params, "submit") ? MIN(r, 0) : submit_filled(request, element);
}
