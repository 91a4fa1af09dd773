#include "page/search.h"

#include "page/capture.h"
#include "page/render.h"

#define CANDIDATES_MAX 8
/* How long a frame other than the top one gets to search itself. */
#define QUERY_PATIENCE SEC

/* Takes the list of labels. */
static int check_count(Request *request, const char *what, size_t n, Text *candidates) {
        _cleanup_free_ char *list = text_take(candidates);
        json_t *nth = json_object_get(request->params, "nth");

        if (n == 0)
                return request_fail(request, ERROR_ELEMENT_NOT_FOUND, "Nothing matches %s.%s%s Take a snapshot.", what,
                                    list[0] ? " Similar:" : "", list);
        if (nth && (size_t) json_integer_value(nth) >= n)
                return request_fail(request, ERROR_ELEMENT_NOT_FOUND, "Only %zu match %s, and nth counts from 0.", n,
                                    what);
        if (!nth && n > 1)
                return request_fail(request, ERROR_ELEMENT_AMBIGUOUS, "%zu elements match %s:%s Use a ref, or nth.", n,
                                    what, list);
        return 0;
}

static void add_candidate(Text *candidates, const Node *node) {
        _cleanup_free_ char *label = render_label(node->role, node->name, node->ref);
        _cleanup_free_ char *row = xstrndup(node->surroundings, strcspn(node->surroundings, "\r\f")),
                            *quoted = quote(row);

        text_printf(candidates, " %s%s%s;", label, row[0] ? " in " : "", row[0] ? quoted : "");
}

/* Those that can be operated count alone, as in the nth of a snapshot, unless there is none. */
static size_t find_namesakes(const Outline *outline, const char *role, const char *name, const Node **found) {
        size_t n = 0;

        for (int pass = 0; pass < 2 && n == 0; pass++)
                for (const Node *node = outline->nodes; node < outline->nodes + outline->n_nodes; node++)
                        if (node->number && node->operable == (pass == 0) && (!role || streq(node->role, role)) &&
                            (!name || streq(node->name, name)))
                                found[n++] = node;
        return n;
}

int search_by_role(Request *request, Tab *tab, Element **ret) {
        const char *role = json_get_string(request->params, "role"), *name = json_get_string(request->params, "name");
        _cleanup_free_ char *what = render_label(role ?: "the name", name ?: "", 0);
        _cleanup_(outline_freep) Outline *outline = nullptr;
        Text candidates = {};

        int r = capture(request, tab, &(CaptureOptions){ .number_all = true }, &outline);
        if (r < 0)
                return r;

        _cleanup_free_ const Node **found = xcalloc(outline->n_nodes, sizeof(Node *));
        size_t n = find_namesakes(outline, streq(role, "img") ? "image" : role, name, found);
        for (size_t i = 0; i < MIN(n, CANDIDATES_MAX); i++)
                add_candidate(&candidates, found[i]);
        for (size_t i = 0, listed = 0; n == 0 && !isempty(name) && i < outline->n_nodes && listed < CANDIDATES_MAX; i++)
                if (outline->nodes[i].operable && strcasestr(outline->nodes[i].name, name) && ++listed)
                        add_candidate(&candidates, &outline->nodes[i]);

        r = check_count(request, what, n, &candidates);
        if (r < 0)
                return r;

        const Node *node = found[json_get_integer(request->params, "nth")];
        _cleanup_free_ char *ref = xasprintf("e%u", node->ref);
        return node->ref ? element_from_ref(request, tab, ref, ret)
                         : element_from_node(request, tab, node->frame, node->number, ret);
}

typedef struct Query {
        Frame *frame;
        Future *future;
} Query;

static int take_matches(Request *request, const Query *query, usec_t until, Frame **frame, json_t **best) {
        int r = future_wait_until(request, query->future, query->frame->parent ? until : FOREVER, "the page to answer");
        if (r <= 0)
                return script_lost_document(request, r) ? 0 : r;

        json_t *result = query->future->value;
        if (json_object_get(result, "problem"))
                return request_fail(request, ERROR_INVALID_PARAMS, "The selector is not valid CSS.");
        if (json_array_size(json_object_get(result, "numbers")) > 0 && (!*best || json_get_bool(result, "visible"))) {
                *frame = query->frame;
                *best = result;
        }
        return 0;
}

int element_query(Request *request, Tab *tab, const char *selector, Frame **ret_frame, json_t **ret) {
        _cleanup_free_ Query *queries = nullptr;
        Frame *frame, *found = nullptr;
        json_t *best = nullptr;
        size_t n = 0;

        int r = script_await(request, tab->surface->top, FOREVER);
        if (r < 0)
                return r;
        TAILQ_FOREACH(frame, &tab->surface->frames, surface_link)
                *ARRAY_APPEND(queries, n) =
                        (Query){ frame_ref(frame), script_send(tab, frame, "query", "[s]", selector) };

        usec_t until = now() + QUERY_PATIENCE;
        for (size_t i = 0; i < n && r >= 0 && !json_get_bool(best, "visible"); i++)
                r = take_matches(request, &queries[i], until, &found, &best);
        if (r >= 0) {
                *ret_frame = found ? frame_ref(found) : nullptr;
                *ret = json_incref(best);
        }
        for (size_t i = 0; i < n; i++) {
                frame_unref(queries[i].frame);
                future_unref(queries[i].future);
        }
        return MIN(r, 0);
}

int search_by_selector(Request *request, Tab *tab, const char *selector, Element **ret) {
        _cleanup_free_ char *quoted = quote(selector), *what = xasprintf("the selector %s", quoted);
        _cleanup_(frame_unrefp) Frame *frame = nullptr;
        _cleanup_(text_clear) Text candidates = {};
        _cleanup_json_ json_t *result = nullptr;

        int r = element_query(request, tab, selector, &frame, &result);
        if (r < 0)
                return r;

        json_t *numbers = json_object_get(result, "numbers");
        size_t n = frame ? json_array_size(numbers) : 0;
        for (size_t i = 0; n > 1 && i < MIN(n, CANDIDATES_MAX) && !json_object_get(request->params, "nth"); i++) {
                _cleanup_(element_freep) Element *candidate = nullptr;

                r = element_describe(request, tab, frame, json_integer_value(json_array_get(numbers, i)), &candidate);
                if (r < 0)
                        return r;
                if (r > 0)
                        text_printf(&candidates, " %s;", candidate->label);
        }
        r = check_count(request, what, n, &candidates);
        if (r < 0)
                return r;
        return element_from_node(request, tab, frame,
                                 json_integer_value(json_array_get(numbers, json_get_integer(request->params, "nth"))),
                                 ret);
}
