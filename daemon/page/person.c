#include "page/person.h"

#include "config/policy.h"
#include "page/keyboard.h"
#include "page/keys.h"

static const char *const *const pointer_kinds =
        STRV([INPUT_MOVE] = "move", [INPUT_DOWN] = "down", [INPUT_UP] = "up", [INPUT_WHEEL] = "wheel");

/* Where the pointer rests. The tab keeps track, because the agent goes on from there. */
static Future *send_pointer(Tab *tab, InputEvent event) {
        if (event.type == INPUT_DOWN)
                tab->buttons |= 1U << event.button;
        else if (event.type == INPUT_UP)
                tab->buttons &= ~(1U << event.button);
        event.at = event.local = tab->pointer;
        event.unaimed = true;
        event.buttons = tab->buttons;
        return tab_ops(tab)->input(tab->surface->top, &event, 1);
}

static int point(Request *request, Tab *tab, InputType type) {
        const json_t *deed = request->params;
        json_int_t button = json_get_integer(deed, "button");
        InputEvent event = {
                .type = type,
                .button = (Button) button,
                .clicks = json_get_integer(deed, "clicks"),
                .delta = { json_get_number(deed, "deltaX"), json_get_number(deed, "deltaY") },
        };
        int r = 0;

        if (button < BUTTON_LEFT || button > BUTTON_RIGHT)
                return request_fail(request, ERROR_INVALID_PARAMS, "The mouse has three buttons.");
        JSON_FOREACH(name, json_object_get(deed, "modifiers"))
                event.modifiers |= keys_modifier(json_string_value(name));

        Point from = tab->pointer, to = { json_get_number(deed, "x"), json_get_number(deed, "y") };
        tab->pointer = to;
        if (type != INPUT_MOVE && (from.x != to.x || from.y != to.y))
                r = tab_act(request, tab, send_pointer(tab, (InputEvent){ .type = INPUT_MOVE }), nullptr);
        return r < 0 ? r : tab_act(request, tab, send_pointer(tab, event), nullptr);
}

static int type_into_focus(Request *request, Tab *tab, int (*send)(Request *, Tab *, Frame *, const char *),
                           const char *key) {
        _cleanup_(frame_unrefp) Frame *frame = nullptr;

        int r = keyboard_find_focus(request, tab, &frame);
        return r < 0 ? r : send(request, tab, frame, json_get_text(request->params, key));
}

static int press(Request *request, Tab *tab) {
        return type_into_focus(request, tab, keyboard_press, "key");
}

static int insert(Request *request, Tab *tab) {
        return type_into_focus(request, tab, keyboard_insert, "text");
}

static int answer_dialog(Request *request, Tab *tab) {
        const char *text = json_get_string(request->params, "text");

        return tab_act(request, tab,
                       tab_ops(tab)->answer_dialog(tab->surface, json_get_bool(request->params, "accept"), text),
                       nullptr);
}

/* The picture shows how it goes, so a slow server holds up no later deed. */
static int navigate(Request *request, Tab *tab) {
        _cleanup_free_ char *url = nullptr;

        int r = policy_check_url(tab->set->config, json_get_text(request->params, "url"), &url, &request->error);
        if (r < 0)
                return r;

        _cleanup_future_ Future *future = tab_ops(tab)->navigate(tab->surface, url);
        return future_wait_until(request, future, 0, "the page");
}

static int reload(Request *request, Tab *tab) {
        future_unref(tab_ops(tab)->reload(tab->surface));
        return 0;
}

static int go_back(Request *request, Tab *tab) {
        return tab_ops(tab)->traverse(request, tab->surface, -1);
}

static int go_forward(Request *request, Tab *tab) {
        return tab_ops(tab)->traverse(request, tab->surface, 1);
}

int person_act(Request *request, Tab *tab) {
        static const struct {
                const char *kind;
                int (*perform)(Request *request, Tab *tab);
                bool needs_page;
        } deeds[] = {
                { "press", press, true },         { "insert", insert, true },  { "dialog", answer_dialog, false },
                { "navigate", navigate, false },  { "reload", reload, false }, { "back", go_back, false },
                { "forward", go_forward, false },
        };
        const char *kind = json_get_text(request->params, "kind");
        int type = strv_index(pointer_kinds, kind);

        if (type != INPUT_MOVE)
                tab_set_save_logins_soon(tab->set);
        if (type >= 0)
                return tab_check_usable(request, tab) ?: point(request, tab, type);
        for (size_t i = 0; i < ELEMENTSOF(deeds); i++)
                if (streq(deeds[i].kind, kind))
                        return (deeds[i].needs_page ? tab_check_usable(request, tab) : 0)
                                       ?: deeds[i].perform(request, tab);
        return request_fail(request, ERROR_INVALID_PARAMS, "Unknown kind of input. Load the viewer again.");
}

void person_leave(Tab *tab) {
        for (Button button = BUTTON_LEFT; button <= BUTTON_RIGHT; button++)
                if (tab->buttons & 1U << button)
                        future_unref(send_pointer(tab, (InputEvent){ .type = INPUT_UP, .button = button }));
}
