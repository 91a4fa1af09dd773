/* Acts on checkboxes and lists. */

#include "commands/handlers.h"
#include "page/aim.h"
#include "page/keyboard.h"
#include "page/pointer.h"
#include "page/settle.h"

/* A page may show the new state only once a server has agreed. */
#define STATE_PATIENCE SEC

/* Returns whether the box is in that state. One that is gone, like a done item that leaves its list, counts. */
static int has_state(Request *request, Element *element, bool wanted) {
        _cleanup_json_ json_t *box = nullptr;

        int r = frame_is_navigating(element->tab->surface->top)
                        ? 1
                        : element_recall(request, element, &box, "checkable", "");
        if (script_lost_document(request, r))
                return 1;
        return r != 0 ? r : streq(json_get_string(box, "state"), wanted ? "true" : "false");
}

static int await_state(Request *request, Element *element, bool wanted, usec_t patience) {
        int r = settle(request, element->tab);

        for (usec_t until = now() + patience;
             r == 0 && (r = has_state(request, element, wanted)) == 0 && now() < until;)
                r = settle_pause(request, element->tab, element->frame, 50 * MSEC);
        return r;
}

static int inspect_box(Request *request, Element *element, bool wanted, json_t **box) {
        int r = element_call(request, element, box, "checkable", "");

        if (r < 0)
                return r;
        if (!json_is_object(*box))
                return request_fail(request, ERROR_INVALID_PARAMS, "%s cannot be checked. Use click.", element->label);
        if (!wanted && json_get_bool(*box, "radio") && streq(json_get_string(*box, "state"), "true"))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s is a radio button. Check another of its group instead.", element->label);
        return 0;
}

static int set_checked(Request *request, Tab *tab, bool wanted) {
        _cleanup_(element_freep) Element *named = nullptr, *element = nullptr;
        _cleanup_json_ json_t *box = nullptr;

        int r = element_locate(request, tab, &named);
        if (r >= 0)
                r = inspect_box(request, named, wanted, &box);
        if (r < 0 || streq(json_get_string(box, "state"), wanted ? "true" : "false"))
                return r;
        if (json_get_bool(box, "readOnly"))
                return request_fail(request, ERROR_ELEMENT_READ_ONLY, "%s is read-only.", named->label);

        if (json_get_integer(box, "number") == named->node)
                element = TAKE_PTR(named);
        else
                r = element_from_node(request, tab, named->frame, json_get_integer(box, "number"), &element);

        /* From mixed, a click may lead to either state. */
        for (int clicks = streq(json_get_string(box, "state"), "mixed") ? 2 : 1; r == 0 && clicks > 0; clicks--) {
                r = pointer_click(request, element, &(Click){ .count = 1 });
                if (r >= 0)
                        r = await_state(request, element, wanted, clicks > 1 ? STATE_PATIENCE / 4 : STATE_PATIENCE);
        }
        if (r == 0 && element->ref) {
                /* The item may have left its list, and its box have gone to the next. */
                r = element_follow(request, element);
                if (script_lost_document(request, r))
                        return 0;
        }
        if (r != 0)
                return MIN(r, 0);
        return request_fail(request, ERROR_ACTION_FAILED, "%s was clicked, but the page left it %s.", element->label,
                            wanted ? "unchecked" : "checked");
}

int act_check(Request *request, Tab *tab) {
        return set_checked(request, tab, true);
}

int act_uncheck(Request *request, Tab *tab) {
        return set_checked(request, tab, false);
}

static int select_native(Request *request, Element *list, json_t *values) {
        Tab *tab = list->tab;
        _cleanup_json_ json_t *result = nullptr;

        int r = aim_check(request, list, AIM_ENABLED | AIM_KEYBOARD);
        if (r >= 0)
                r = element_call(request, list, nullptr, "selectNative", "Ob", values, false);
        if (r >= 0)
                r = tab_act(request, tab,
                            script_send(tab, element_frame(list), "selectNative", "[iOb]", list->node, values, true),
                            nullptr);
        if (r >= 0)
                r = settle(request, tab);
        if (r < 0 || frame_is_navigating(tab->surface->top))
                return r;

        r = element_recall(request, list, &result, "selectNative", "Ob", values, false);
        if (script_lost_document(request, r) || json_get_bool(result, "stands"))
                return 0;
        return r < 0 ? r : request_fail(request, ERROR_ACTION_FAILED, "The page undid the choice in %s.", list->label);
}

/* Options may be fetched once the list is open. */
static int await_option(Request *request, Element *list, const char *value, usec_t patience, json_t **option) {
        for (usec_t until = now() + patience;;) {
                int r = element_recall(request, list, option, "findOption", "s", value);
                if (r != -ERROR_ELEMENT_NOT_FOUND || now() >= until)
                        return r;

                request_recover(request);
                r = settle_pause(request, list->tab, list->frame, 100 * MSEC);
                if (r < 0)
                        return r;
        }
}

/* An editable list may offer only what matches the text in it. */
static int search_option(Request *request, Element *list, const char *value, json_t **option) {
        int r = await_option(request, list, value, AIM_PATIENCE / 8, option);
        if (r != -ERROR_ELEMENT_NOT_FOUND)
                return r;

        request_recover(request);
        r = element_call(request, list, nullptr, "beginEditing", "b", true);
        if (r >= 0)
                r = keyboard_type(request, list->tab, list->frame, value, false);
        return r < 0 ? r : await_option(request, list, value, AIM_PATIENCE, option);
}

static int select_custom(Request *request, Element *list, const char *value) {
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_json_ json_t *state = nullptr, *option = nullptr;

        int r = element_recall(request, list, &state, "inspectList", "s", value);
        if (r >= 0 && !json_get_bool(state, "open"))
                r = pointer_click(request, list, &(Click){ .count = 1 });
        if (r >= 0)
                r = json_get_bool(state, "editable") ? search_option(request, list, value, &option)
                                                     : await_option(request, list, value, AIM_PATIENCE, &option);
        if (r >= 0 && !json_get_bool(option, "chosen")) {
                r = element_from_node(request, list->tab, list->frame, json_get_integer(option, "number"), &element);
                if (r >= 0)
                        r = pointer_click(request, element, &(Click){ .count = 1 });
        }
        /* The list may have been opened, but nothing was chosen. */
        if (r < 0 && request->status == ACTION_COMPLETED)
                request->status = ACTION_UNKNOWN;
        return r;
}

/* The verdict stays nullptr if the choice was taken, or has led away from the list. */
static int await_choice(Request *request, Element *list, json_t **ret_verdict) {
        int r = settle(request, list->tab);

        for (usec_t until = now() + STATE_PATIENCE; r >= 0 && !frame_is_navigating(list->tab->surface->top);) {
                _cleanup_json_ json_t *verdict = nullptr;

                r = element_recall(request, list, &verdict, "judgeChoice", "");
                if (script_lost_document(request, r) || streq(json_string_value(verdict), "taken"))
                        return 0;
                if (r < 0 || now() >= until) {
                        *ret_verdict = TAKE_PTR(verdict);
                        break;
                }
                r = settle_pause(request, list->tab, list->frame, 50 * MSEC);
        }
        return r;
}

static int confirm_choice(Request *request, Element *list, const char *value) {
        _cleanup_json_ json_t *verdict = nullptr;

        int r = await_choice(request, list, &verdict);
        if (r < 0 || !verdict)
                return r;

        _cleanup_free_ char *quoted = quote(value);
        _cleanup_free_ char *message = xasprintf(
                "The option %s was clicked, but %s does not show it as chosen. Look at the page.", quoted, list->label);
        if (streq(json_string_value(verdict), "refused"))
                return request_fail(request, ERROR_ACTION_FAILED, "%s", message);
        json_set_string(request->data, "note", message);
        return 0;
}

int act_select(Request *request, Tab *tab) {
        json_t *values = json_object_get(request->params, "values");
        _cleanup_(element_freep) Element *list = nullptr;
        _cleanup_json_ json_t *state = nullptr;

        int r = element_locate(request, tab, &list);
        if (r >= 0)
                r = element_call(request, list, &state, "inspectList", "s", "");
        if (r < 0)
                return r;
        if (json_get_bool(state, "native"))
                return select_native(request, list, values);
        if (json_get_bool(state, "suggests"))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s is a text field, and its list only suggests. Use fill.", list->label);
        if (!json_get_bool(state, "opens"))
                return request_fail(request, ERROR_INVALID_PARAMS, "%s is not a list of options. Use click.",
                                    list->label);
        if (json_array_size(values) == 0)
                return request_fail(request, ERROR_INVALID_PARAMS, "Give at least one value.");

        JSON_FOREACH(value, values) {
                r = select_custom(request, list, json_string_value(value));
                if (r >= 0)
                        r = confirm_choice(request, list, json_string_value(value));
                if (r < 0)
                        return r;
        }
        return 0;
}
