/* From the parameters that name an element to one that is known to be what was meant. */

#include "page/capture.h"
#include "page/element.h"
#include "page/refs.h"
#include "page/render.h"
#include "page/search.h"
#include "page/settle.h"

const TargetKeys target_keys = { "ref", "selector", "x", "y", true };

static Identity identity_from(const json_t *description) {
        return (Identity){ json_get_text(description, "role"), json_get_text(description, "name"),
                           json_get_text(description, "surroundings"), place_hash(description) };
}

static Ref *find_ref(const Element *element, unsigned number) {
        RefDocument *document = ref_table_document(element->tab->set->refs, element->frame);
        Ref *ref = number ? ref_document_find(document, number) : ref_of_node(document, element->node);

        return ref && !ref->retired ? ref : nullptr;
}

/* Gives the element the ref, or its node's, if that still means it. */
static int confirm(Request *request, Element *element, unsigned number, const Identity *identity) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        Ref *ref = find_ref(element, number);

        if (ref && number && identity_row_differs(&ref->identity, identity)) {
                int r = capture(request, element->tab, &(CaptureOptions){ .frame = element->frame }, &outline);
                if (r < 0)
                        return r;
                ref = find_ref(element, number);
        }
        if (ref && ref_confirm(element->tab->set->refs, ref, identity))
                element->ref = ref->number;
        return 0;
}

/* Returns 0 if the node is gone. Else the ref, which may be 0, has been held against what the node is now. */
static int describe(Request *request, Tab *tab, Frame *frame, unsigned node, unsigned number, Element **ret) {
        _cleanup_(element_freep) Element *element = NEW(Element);
        _cleanup_json_ json_t *description = nullptr;

        *element = (Element){ .tab = tab, .frame = frame_ref(frame), .document = frame->document, .node = node };
        int r = script_call(request, tab, frame, &description, "describe", "[i]", node);
        if (r < 0)
                return r;
        if (json_object_get(description, "problem") || frame->document != element->document)
                return 0;

        Identity identity = identity_from(description);
        r = confirm(request, element, number, &identity);
        if (r < 0)
                return r;

        element->label = render_label(identity.role, identity.name, element->ref);
        *ret = TAKE_PTR(element);
        return 1;
}

int element_describe(Request *request, Tab *tab, Frame *frame, unsigned node, Element **ret) {
        return describe(request, tab, frame, node, 0, ret);
}

int element_from_node(Request *request, Tab *tab, Frame *frame, unsigned node, Element **ret) {
        int r = element_describe(request, tab, frame, node, ret);

        if (r != 0)
                return MIN(r, 0);
        tab->watch.raced = true;
        return request_fail(request, ERROR_STALE_ELEMENT, "The element is gone from the page. Take a new snapshot.");
}

/* A walk finds the node that has replaced one that is gone, and a page may replace that again at once. */
int element_from_ref(Request *request, Tab *tab, const char *text, Element **ret) {
        for (unsigned tried = 0;;) {
                _cleanup_(element_freep) Element *element = nullptr;
                _cleanup_(outline_freep) Outline *outline = nullptr;
                Ref *ref;

                int r = ref_table_find(request, tab->set->refs, text, &ref);
                if (r < 0)
                        return r;
                if (ref->document->frame->surface != tab->surface)
                        return request_fail(request, ERROR_ELEMENT_NOT_FOUND,
                                            "%s is in another tab. Switch to it with switch_tab.", text);

                _cleanup_(frame_unrefp) Frame *frame = frame_ref(ref->document->frame);
                _cleanup_free_ char *label = render_label(ref->identity.role, ref->identity.name, ref->number);
                if (ref->node == tried)
                        return request_fail(request, ERROR_STALE_ELEMENT,
                                            "%s is gone from the page. Take a new snapshot.", label);

                r = describe(request, tab, frame, tried = ref->node, ref->number, &element);
                if (r > 0 && !element->ref)
                        return request_fail(request, ERROR_STALE_ELEMENT,
                                            "%s now stands for something else: its name, row or heading has changed. "
                                            "Take a new snapshot.",
                                            label);
                if (r > 0) {
                        *ret = TAKE_PTR(element);
                        return 0;
                }
                if (r == 0)
                        r = capture(request, tab, &(CaptureOptions){ .frame = frame }, &outline);
                if (r < 0)
                        return r;
        }
}

int element_follow(Request *request, Element *element) {
        _cleanup_free_ char *ref = xasprintf("e%u", element->ref);
        _cleanup_(element_freep) Element *heir = nullptr;

        if (!element->ref)
                return request_fail(request, ERROR_STALE_ELEMENT, "%s is gone from the page. Take a new snapshot.",
                                    element->label);

        int r = element_from_ref(request, element->tab, ref, &heir);
        if (heir)
                element->node = heir->node;
        return r;
}

static int locate_by_point(Request *request, Tab *tab, Point point, Element **ret) {
        _cleanup_json_ json_t *hit = nullptr;

        int r = script_await(request, tab->surface->top, FOREVER);
        if (r >= 0)
                r = script_call(request, tab, tab->surface->top, &hit, "at", "[ff]", point.x, point.y);
        if (r < 0)
                return r;
        if (json_get_integer(hit, "number") == 0)
                return request_fail(request, ERROR_ELEMENT_NOT_FOUND,
                                    "The point %g, %g is outside the viewport. Scroll, or use a ref.", point.x,
                                    point.y);

        r = element_from_node(request, tab, tab->surface->top, json_get_integer(hit, "number"), ret);
        if (r >= 0) {
                (*ret)->at_point = true;
                (*ret)->point = point;
        }
        return r;
}

static bool has(const Request *request, const char *key) {
        return json_object_get(request->params, key);
}

static unsigned count_ways(const Request *request, const TargetKeys *keys) {
        return has(request, keys->ref) + has(request, keys->selector) +
               (has(request, keys->x) || has(request, keys->y)) +
               (keys->by_role && (has(request, "role") || has(request, "name")));
}

bool element_is_given(const Request *request, const TargetKeys *keys) {
        return count_ways(request, keys) > 0;
}

int element_locate_by(Request *request, Tab *tab, const TargetKeys *keys, Element **ret) {
        const json_t *params = request->params;

        if (count_ways(request, keys) != 1 || has(request, keys->x) != has(request, keys->y))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "Give the element in exactly one way: %s; %s%s; or %s and %s.", keys->ref,
                                    keys->by_role ? "role and name; " : "", keys->selector, keys->x, keys->y);
        if (has(request, keys->ref))
                return element_from_ref(request, tab, json_get_text(params, keys->ref), ret);
        if (has(request, keys->selector))
                return search_by_selector(request, tab, json_get_text(params, keys->selector), ret);
        if (has(request, keys->x))
                return locate_by_point(request, tab,
                                       (Point){ json_get_number(params, keys->x), json_get_number(params, keys->y) },
                                       ret);
        return search_by_role(request, tab, ret);
}

static void announce(Request *request, const Element *element) {
        json_set_string(request->data, "target", element->label);
        settle_include(element->tab, element->frame);
}

int element_locate(Request *request, Tab *tab, Element **ret) {
        int r = element_locate_by(request, tab, &target_keys, ret);

        if (r >= 0)
                announce(request, *ret);
        return r;
}

int element_locate_for_aim(Request *request, Tab *tab, Element **ret) {
        const char *text = json_get_string(request->params, "ref");
        Ref *ref;

        if (!text || count_ways(request, &target_keys) != 1 || TAKE(tab->watch.presumed, true))
                return element_locate(request, tab, ret);

        int r = ref_table_find(request, tab->set->refs, text, &ref);
        if (r < 0)
                return r;

        Frame *frame = ref->document->frame;
        const Identity *seen = &ref->identity;
        if (frame->surface != tab->surface || !frame->url || hash_bytes(frame->url, strlen(frame->url)) != seen->place)
                return element_locate(request, tab, ret);

        script_post(tab, frame, "describe", "[i[ssss]]", ref->node, seen->role, seen->name, seen->surroundings,
                    frame->url);
        *ret = NEW(Element);
        **ret = (Element){ .tab = tab,
                           .frame = frame_ref(frame),
                           .document = frame->document,
                           .node = ref->node,
                           .ref = ref->number,
                           .label = render_label(seen->role, seen->name, ref->number) };
        announce(request, *ret);
        return 0;
}
