#include "page/aim.h"

#include "page/settle.h"

/* Inside a frame several points are proposed, since the frames around it may rule some out. */
#define PROPOSALS 25
#define RETRY (50 * MSEC)

static Point point_from(const json_t *spot) {
        return (Point){ json_number_value(json_array_get(spot, 0)), json_number_value(json_array_get(spot, 1)) };
}

/* Replaces the result by one whose spots are in the parent's viewport. */
static int pass_to_parent(Request *request, Element *element, Frame *frame, json_t **result) {
        _cleanup_json_ json_t *inner = TAKE_PTR(*result);

        int r = frame->owner ? 0 : script_link_children(request, element->tab, frame->parent, FOREVER);
        if (r < 0)
                return r;
        return element_await(request, element,
                             script_send(element->tab, frame->parent, "aimThrough", "[iO]", frame->owner,
                                         json_object_get(inner, "spots") ?: json_null()),
                             result);
}

static int aim_once(Request *request, Element *element, Aim *aim) {
        _cleanup_json_ json_t *own = nullptr;

        int r = element_call(request, element, &own, "aim", "{si so si sb sb sb sb sO* sb}", "attempt", aim->attempt++,
                             "avoid", aim->avoid ? json_incref(aim->avoid) : json_array(), "want",
                             element->frame->parent ? PROPOSALS : 1, "enabled", aim->flags & AIM_ENABLED, "keyboard",
                             aim->flags & AIM_KEYBOARD, "container", aim->flags & AIM_CONTAINER, "stay",
                             aim->flags & AIM_STAY, "press", aim->press, "field", aim->field != nullptr);
        _cleanup_json_ json_t *outer = json_incref(own);
        for (Frame *frame = element->frame; r >= 0 && frame->parent; frame = frame->parent)
                r = pass_to_parent(request, element, frame, &outer);
        if (r < 0)
                return r;

        aim->attempt = 0;
        if (aim->field)
                *aim->field = json_incref(json_object_get(own, "field"));

        size_t i = 0;
        while (json_is_null(json_array_get(json_object_get(outer, "spots"), i)))
                i++;
        aim->at = point_from(json_array_get(json_object_get(outer, "spots"), i));
        aim->local = point_from(json_array_get(json_object_get(own, "spots"), i));
        return 0;
}

static bool may_pass(int r) {
        return r == -ERROR_ELEMENT_HIDDEN || r == -ERROR_ELEMENT_OBSCURED || r == -ERROR_ELEMENT_DISABLED;
}

/* A person's pointer closes a menu or tooltip on its way; ours is still where the last action left it. */
static void withdraw_pointer(Tab *tab) {
        if (!TAKE(tab->watch.hover_held, false) || tab->buttons || (tab->pointer.x == 0 && tab->pointer.y == 0))
                return;

        tab->pointer = (Point){};
        future_unref(tab_ops(tab)->input(tab->surface->top, &(InputEvent){ .type = INPUT_MOVE }, 1));
}

int aim_at(Request *request, Element *element, Aim *aim) {
        if (element->at_point && !aim->field) {
                aim->at = aim->local = element->point;
                return 0;
        }

        /* The obstacle is a better answer than a timeout. */
        usec_t until = request_bound(request, aim->until);
        for (;;) {
                int r = aim_once(request, element, aim);
                if (!may_pass(r) || now() >= until)
                        return r;

                request_recover(request);
                json_array_clear(aim->avoid);
                withdraw_pointer(element->tab);
                r = settle_pause(request, element->tab, element->tab->surface->top, aim->attempt > 3 ? RETRY : 0);
                if (r < 0)
                        return r;
        }
}

int aim_check(Request *request, Element *element, AimFlags flags) {
        return aim_at(request, element, &(Aim){ .flags = flags, .until = now() + AIM_PATIENCE });
}
