/* Acts of the mouse. */

#include "commands/handlers.h"
#include "page/keys.h"
#include "page/pointer.h"
#include "page/settle.h"

static Click click_from(const json_t *params, unsigned count) {
        Click click = { .button = strv_index(STRV("left", "middle", "right"), json_get_string(params, "button")),
                        .count = count };

        JSON_FOREACH(modifier, json_object_get(params, "modifiers"))
                click.modifiers |= keys_modifier(json_string_value(modifier));
        return click;
}

static int click_target(Request *request, Tab *tab, unsigned count) {
        _cleanup_(element_freep) Element *element = nullptr;
        Click click = click_from(request->params, count);

        int r = element_locate_for_aim(request, tab, &element);
        return r < 0 ? r : pointer_click(request, element, &click);
}

int act_click(Request *request, Tab *tab) {
        return click_target(request, tab, 1);
}

int act_dblclick(Request *request, Tab *tab) {
        return click_target(request, tab, 2);
}

int act_hover(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *element = nullptr;

        int r = element_locate(request, tab, &element);
        return r < 0 ? r : pointer_hover(request, element);
}

int act_drag(Request *request, Tab *tab) {
        static const TargetKeys destination_keys = { "toRef", "toSelector", "toX", "toY", false };
        _cleanup_(element_freep) Element *source = nullptr, *destination = nullptr;

        int r = element_locate(request, tab, &source);
        if (r >= 0)
                r = element_locate_by(request, tab, &destination_keys, &destination);
        return r < 0 ? r : pointer_drag(request, source, destination);
}

int act_mouse(Request *request, Tab *tab) {
        static const InputType types[] = { INPUT_MOVE, INPUT_DOWN, INPUT_UP, INPUT_WHEEL };
        const json_t *params = request->params;
        bool has_point = json_object_get(params, "x");
        Click click = click_from(params, 0);
        InputEvent event = {
                .type = types[strv_index(STRV("move", "down", "up", "wheel"), json_get_string(params, "action"))],
                .at = has_point ? (Point){ json_get_number(params, "x"), json_get_number(params, "y") } : tab->pointer,
                .delta = { json_get_number(params, "deltaX"), json_get_number(params, "deltaY") },
                .button = click.button,
                .modifiers = click.modifiers,
        };

        if (has_point != !!json_object_get(params, "y") || (event.type == INPUT_MOVE && !has_point))
                return request_fail(request, ERROR_INVALID_PARAMS, "Give both x and y.");
        if (event.type == INPUT_WHEEL && event.delta.x == 0 && event.delta.y == 0)
                return request_fail(request, ERROR_INVALID_PARAMS, "wheel needs deltaX or deltaY.");
        tab->watch.expects_change = event.type == INPUT_WHEEL;

        int r = has_point && event.type != INPUT_MOVE
                        ? pointer_send(request, tab, (InputEvent){ .type = INPUT_MOVE, .at = event.at })
                        : 0;
        return r < 0 ? r : pointer_send(request, tab, event);
}

/* Where the main pane is a frame, the one to scroll is that frame's. */
static int scroll_pane(Request *request, Tab *tab, Frame *start, unsigned node) {
        _cleanup_(frame_unrefp) Frame *frame = frame_ref(start);
        _cleanup_json_ json_t *result = nullptr;

        int r = tab_act(request, tab,
                        script_send(tab, frame, "scrollPane", "[isf]", node,
                                    json_get_text(request->params, "direction"),
                                    json_get_number(request->params, "amount")),
                        &result);
        if (r >= 0 && json_object_get(result, "frame"))
                r = script_link_children(request, tab, frame, FOREVER);
        if (r < 0)
                return r;

        Frame *child = json_object_get(result, "frame") ? script_find_child(frame, json_get_integer(result, "frame"))
                                                        : nullptr;
        if (child && child->document) {
                settle_include(tab, child);
                return scroll_pane(request, tab, child, 0);
        }
        json_object_del(result, "frame");
        json_object_set(request->data, "scrolled", result);
        tab->watch.responded |= json_get_integer(result, "x") != 0 || json_get_integer(result, "y") != 0;
        return 0;
}

int act_scroll(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *element = nullptr;
        bool has_direction = json_object_get(request->params, "direction");

        if (!element_is_given(request, &target_keys)) {
                if (!has_direction)
                        return request_fail(request, ERROR_INVALID_PARAMS,
                                            "scroll needs a direction, or an element to bring into view.");
                int r = script_await(request, tab->surface->top, FOREVER);
                return r < 0 ? r : scroll_pane(request, tab, tab->surface->top, 0);
        }

        int r = element_locate(request, tab, &element);
        if (r < 0)
                return r;
        if (has_direction)
                return scroll_pane(request, tab, element->frame, element->node);
        r = element_call(request, element, nullptr, "reveal", "");
        return r < 0 ? r : tab_act(request, tab, future_new(), nullptr);
}
