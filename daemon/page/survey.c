#include "page/survey.h"

Box box_from_json(const json_t *box) {
        return (Box){ json_get_number(box, "x"), json_get_number(box, "y"), json_get_number(box, "width"),
                      json_get_number(box, "height") };
}

Box box_intersect(Box a, Box b) {
        Box both = { .x = MAX(a.x, b.x), .y = MAX(a.y, b.y) };

        both.width = MIN(a.x + a.width, b.x + b.width) - both.x;
        both.height = MIN(a.y + a.height, b.y + b.height) - both.y;
        return both.width >= 1 && both.height >= 1 ? both : (Box){};
}

/* Replaces boxes in a frame's viewport by what shows of them in the top one. */
static int pass_to_top(Request *request, Tab *tab, Frame *frame, json_t **boxes) {
        int r = 0;

        for (; r >= 0 && frame->parent; frame = frame->parent) {
                _cleanup_json_ json_t *inner = TAKE_PTR(*boxes);

                r = frame->owner ? 0 : script_link_children(request, tab, frame->parent, FOREVER);
                if (r >= 0)
                        r = script_call(request, tab, frame->parent, boxes, "boxesThrough", "[iO]", frame->owner,
                                        inner);
        }
        return r;
}

static int survey_frame(Request *request, Tab *tab, const Outline *outline, Frame *frame, const char *function,
                        json_t **ret) {
        json_t *numbers = json_array();

        for (const Node *node = outline->nodes; node < outline->nodes + outline->n_nodes; node++)
                if (node->operable && node->frame == frame)
                        json_array_append_new(numbers, json_integer(node->number));
        return script_call(request, tab, frame, ret, function, "[o]", numbers);
}

static int survey_frames(Request *request, Tab *tab, const Outline *outline, const char *function, bool are_boxes,
                         json_t **ret) {
        _cleanup_json_ json_t *all = json_array();

        while (json_array_size(all) < outline->n_nodes)
                json_array_append_new(all, json_null());
        for (Frame **frame = outline->frames; frame < outline->frames + outline->n_frames; frame++) {
                _cleanup_json_ json_t *answers = nullptr;

                int r = survey_frame(request, tab, outline, *frame, function, &answers);
                if (r >= 0 && are_boxes)
                        r = pass_to_top(request, tab, *frame, &answers);
                if (r < 0 && !script_lost_document(request, r))
                        return r;
                for (size_t i = 0, j = 0; i < outline->n_nodes && j < json_array_size(answers); i++)
                        if (outline->nodes[i].operable && outline->nodes[i].frame == *frame)
                                json_array_set(all, i, json_array_get(answers, j++));
        }
        *ret = TAKE_PTR(all);
        return 0;
}

int survey(Request *request, Tab *tab, const Outline *outline, const char *function, json_t **ret) {
        return survey_frames(request, tab, outline, function, false, ret);
}

int survey_boxes(Request *request, Tab *tab, const Outline *outline, json_t **ret) {
        return survey_frames(request, tab, outline, "seenBoxes", true, ret);
}

int survey_reveal(Request *request, const Element *element, Box *ret) {
        _cleanup_json_ json_t *boxes = nullptr;

        int r = element_call(request, element, &boxes, "revealBox", "");
        if (r >= 0)
                r = pass_to_top(request, element->tab, element->frame, &boxes);
        if (r >= 0)
                *ret = box_from_json(json_array_get(boxes, 0));
        return r;
}
