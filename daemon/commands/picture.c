/* Screenshots and PDFs. */

#include <libwebsockets.h>
#include <math.h>

#include "commands/handlers.h"
#include "commands/output.h"
#include "page/observe.h"
#include "page/survey.h"

/* Browsers draw larger pictures wrongly, or not at all. */
#define SIDE_MAX 16384
/* Even noise then fits into one message from the browser. */
#define PIXELS_MAX 40e6
#define LABELS_MAX 1000
#define DRAW_PATIENCE (500 * MSEC)

/* Parts of the document. */
typedef struct Scene {
        Box page, viewport, area;
        double scale; /* pixels of the picture for each of the page */
} Scene;

static int save(Request *request, Tab *tab, const char *name, const json_t *picture) {
        const char *base64 = json_get_text(picture, "data");
        int length = (int) strlen(base64);
        _cleanup_free_ char *bytes = xmalloc(length + 4);

        int n = lws_b64_decode_string_len(base64, length, bytes, length + 4);
        if (n <= 0)
                return request_fail(request, ERROR_ACTION_FAILED, "The browser drew nothing. Ask for a smaller part.");
        return output_save(request, tab->set->config, name, bytes, n);
}

static Box moved(Box box, Box origin) {
        return (Box){ box.x + origin.x, box.y + origin.y, box.width, box.height };
}

static int check_clip(Request *request, const json_t *clip) {
        double x, y, width, height;

        if (element_is_given(request, &target_keys) && (clip || json_get_bool(request->params, "fullPage")))
                return request_fail(request, ERROR_INVALID_PARAMS, "An element goes with neither clip nor fullPage.");
        if (clip &&
            (json_unpack((json_t *) clip, "{sF sF sF sF!}", "x", &x, "y", &y, "width", &width, "height", &height) < 0 ||
             width < 1 || height < 1))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "clip must have the numbers x, y, width and height, the last two at least 1.");
        return 0;
}

static int measure(Request *request, Tab *tab, Scene *scene) {
        _cleanup_json_ json_t *extent = nullptr;

        int r = script_await(request, tab->surface->top, FOREVER);
        if (r >= 0)
                r = script_call(request, tab, tab->surface->top, &extent, "extents", "[b]",
                                tab->set->engine->crops_scrollbars);
        scene->scale = MAX(json_get_number(extent, "scale"), 1);
        scene->page = box_from_json(json_object_get(extent, "page"));
        scene->viewport = box_from_json(json_object_get(extent, "viewport"));
        return r;
}

static int frame_element(Request *request, Tab *tab, Scene *scene) {
        _cleanup_(element_freep) Element *element = nullptr;
        Box box = {};

        int r = element_locate_by(request, tab, &target_keys, &element);
        if (r >= 0)
                r = survey_reveal(request, element, &box);
        if (r >= 0)
                r = measure(request, tab, scene);
        if (r < 0)
                return r;

        json_set_string(request->data, "target", element->label);
        scene->area = box_intersect(moved(box, scene->viewport), scene->page);
        if (scene->area.width == 0)
                return request_fail(request, ERROR_ELEMENT_HIDDEN, "%s takes up no room on the page.", element->label);
        return 0;
}

static int frame_page(Request *request, Tab *tab, const json_t *clip, Scene *scene) {
        int r = measure(request, tab, scene);
        if (r < 0)
                return r;

        Box whole = json_get_bool(request->params, "fullPage") ? scene->page : scene->viewport;
        scene->area = clip ? box_intersect(moved(box_from_json(clip), whole), whole) : whole;
        if (clip && tab->set->engine->crops_scrollbars)
                scene->area = box_intersect(scene->area, scene->page);
        if (scene->area.width == 0)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "clip lies outside the %g by %g pixels there are. Scroll, or add fullPage.",
                                    whole.width, whole.height);
        return 0;
}

static int compose(Request *request, Tab *tab, Scene *scene) {
        const json_t *clip = json_object_get(request->params, "clip");
        Box *area = &scene->area;

        int r = check_clip(request, clip);
        if (r >= 0)
                r = element_is_given(request, &target_keys) ? frame_element(request, tab, scene)
                                                            : frame_page(request, tab, clip, scene);
        if (r < 0)
                return r;

        double side = floor(SIDE_MAX / scene->scale), width = MIN(round(area->width), side);
        double height = MIN(round(area->height), MIN(side, floor(PIXELS_MAX / (width * scene->scale * scene->scale))));
        if (width < round(area->width) || height < round(area->height))
                json_set_bool(request->data, "truncated", true);
        *area = (Box){ area->x, area->y, width, height };
        json_set_integer(request->data, "width", (json_int_t) area->width);
        json_set_integer(request->data, "height", (json_int_t) area->height);
        return 0;
}

static Shot shot_of(const Scene *scene, unsigned quality) {
        Box seen = box_intersect(scene->area, scene->viewport);
        bool beyond = seen.width + 1 <= scene->area.width || seen.height + 1 <= scene->area.height;
        bool is_viewport =
                !beyond && seen.width + 1 > scene->viewport.width && seen.height + 1 > scene->viewport.height;

        return (Shot){ is_viewport ? (Box){} : scene->area, beyond, quality };
}

/* Fills marks with [ref, x, y, width, height] within the picture, and lists the same refs in the reply. */
static int find_marks(Request *request, Tab *tab, const Scene *scene, json_t *marks) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        _cleanup_json_ json_t *boxes = nullptr;
        _cleanup_(text_clear) Text legend = {};

        int r = capture(request, tab, &(CaptureOptions){ .viewport = !shot_of(scene, 0).beyond }, &outline);
        if (r >= 0)
                r = survey_boxes(request, tab, outline, &boxes);
        if (r < 0)
                return r;

        for (size_t i = 0; i < outline->n_nodes && json_array_size(marks) < LABELS_MAX; i++) {
                const Node *node = &outline->nodes[i];
                Box box = box_intersect(moved(box_from_json(json_array_get(boxes, i)), scene->viewport), scene->area);
                if (box.width == 0)
                        continue;

                _cleanup_free_ char *label = render_label(node->role, node->name, node->ref);
                text_printf(&legend, "%s%s", legend.length ? "\n" : "", label);
                json_array_append_new(marks, json_pack("[iffff]", node->ref, box.x - scene->area.x,
                                                       box.y - scene->area.y, box.width, box.height));
        }
        json_set_string(request->data, "text", text_string(&legend));
        return 0;
}

static int shoot(Request *request, Tab *tab, const Scene *scene, unsigned quality, json_t **ret) {
        Shot shot = shot_of(scene, quality);
        _cleanup_future_ Future *drawing = tab_ops(tab)->screenshot(tab->surface, &shot);
        int r;

        /* Another task may have taken the front meanwhile. */
        while ((r = future_wait_until(request, drawing, now() + DRAW_PATIENCE, "the page to be drawn")) == 0)
                future_unref(tab_ops(tab)->activate_tab(tab->surface));
        if (r > 0)
                *ret = json_incref(drawing->value);
        return MIN(r, 0);
}

/* The marks are drawn on the picture, so the page never has them. */
static int shoot_with_labels(Request *request, Tab *tab, const Scene *scene, unsigned quality, json_t **ret) {
        _cleanup_json_ json_t *marks = json_array(), *plain = nullptr;

        int r = find_marks(request, tab, scene, marks);
        if (r >= 0)
                r = shoot(request, tab, scene, 0, &plain);
        if (r < 0)
                return r;
        return script_call(request, tab, tab->surface->top, ret, "drawMarks", "[OOfi]", plain, marks, scene->area.width,
                           quality);
}

int command_screenshot(Request *request, Tab *tab) {
        bool jpeg = streq(json_get_string(request->params, "format"), "jpeg");
        unsigned quality = jpeg ? json_get_integer(request->params, "quality") : 0;
        _cleanup_json_ json_t *picture = nullptr;
        Scene scene = {};

        int r = tab_check_usable(request, tab);
        if (r >= 0)
                r = compose(request, tab, &scene);
        if (r >= 0)
                r = json_get_bool(request->params, "labels")
                            ? shoot_with_labels(request, tab, &scene, quality, &picture)
                            : shoot(request, tab, &scene, quality, &picture);
        return r < 0 ? r : save(request, tab, jpeg ? "screenshot.jpg" : "screenshot.png", picture);
}

static Paper paper_from(const json_t *params) {
        static const struct {
                const char *name;
                double width, height;
        } sizes[] = {
                { "a3", 297, 420 },         { "a4", 210, 297 },        { "a5", 148, 210 },
                { "letter", 215.9, 279.4 }, { "legal", 215.9, 355.6 }, { "tabloid", 279.4, 431.8 },
        };
        size_t i = 0;

        while (i + 1 < ELEMENTSOF(sizes) && !streq(sizes[i].name, json_get_string(params, "paper")))
                i++;
        return (Paper){
                .width = sizes[i].width,
                .height = sizes[i].height,
                .margin = json_get_number(params, "margin"),
                .scale = json_get_number(params, "scale"),
                .landscape = json_get_bool(params, "landscape"),
                .background = json_get_bool(params, "background"),
        };
}

int command_pdf(Request *request, Tab *tab) {
        _cleanup_json_ json_t *document = nullptr;
        Paper paper = paper_from(request->params);

        int r = tab_check_usable(request, tab);
        if (r >= 0)
                r = future_await(request, tab_ops(tab)->print(tab->surface, &paper), "the page to be printed",
                                 &document);
        return r < 0 ? r : save(request, tab, "page.pdf", document);
}
