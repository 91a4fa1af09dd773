/* Gets data out of a page, in one of several formats. */

#include "commands/handlers.h"
#include "commands/visit.h"
#include "page/observe.h"
#include "page/prose.h"
#include "page/survey.h"

#define LISTENERS_MAX 200

typedef struct Reader {
        Tab *tab;
        Element *target; /* nullptr for the page */
        View view;
} Reader;

/* Pages through a list: the offset counts items, and the budget their characters. */
static void report_items(Request *request, const View *view, const char *key, const json_t *all) {
        _cleanup_(text_clear) Text spent = {};
        json_t *items = json_array();
        size_t i = view->offset;

        for (size_t n = 0; i < json_array_size(all); i++) {
                text_truncate(&spent, 0);
                text_add_json(&spent, json_array_get(all, i));
                n += utf8_count(spent.data, spent.length);
                if (view->budget > 0 && n > view->budget && i > view->offset)
                        break;
                json_array_append(items, json_array_get(all, i));
        }
        json_object_set_new(request->data, key, items);
        if (i < json_array_size(all)) {
                json_set_bool(request->data, "truncated", true);
                json_set_integer(request->data, "nextOffset", (json_int_t) i);
        }
}

static int read_prose(Request *request, Reader *reader) {
        reader->view.capture.prose = true;
        reader->view.markdown = streq(json_get_string(request->params, "format"), "markdown");
        return observe_prose(request, reader->tab, &reader->view);
}

/* For what does not need the outline itself, a walk still finds the shadow roots and the frames. */
static int walk(Request *request, Reader *reader, bool prose, Outline **ret) {
        reader->view.capture.prose = prose;
        return capture(request, reader->tab, &reader->view.capture, ret);
}

static int read_html(Request *request, Reader *reader) {
        const View *view = &reader->view;
        _cleanup_(outline_freep) Outline *outline = nullptr;
        _cleanup_json_ json_t *html = nullptr;

        int r = walk(request, reader, true, &outline);
        if (r >= 0)
                r = script_call(request, reader->tab,
                                reader->target ? element_frame(reader->target) : reader->tab->surface->top, &html,
                                "htmlOf", "[iI]", view->capture.root,
                                (json_int_t) (view->budget ? view->offset + view->budget + 2 : 0));
        if (r < 0)
                return r;
        observe_place(request, reader->tab);
        observe_excerpt(request, view, json_string_value(html) ?: "", "text", "read");
        return 0;
}

static int read_table(Request *request, Reader *reader) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        size_t index = 0, n_tables = 0;
        bool has_header;

        int r = walk(request, reader, true, &outline);
        if (r < 0)
                return r;
        for (size_t i = 0; i < outline->n_nodes; i++)
                if (streq(outline->nodes[i].role, "table") && n_tables++ == 0)
                        index = i;
        if (n_tables == 0)
                return request_fail(request, ERROR_ELEMENT_NOT_FOUND,
                                    "No table of data shows there. Read it as markdown.");
        if (n_tables > 1)
                return request_fail(request, ERROR_ELEMENT_AMBIGUOUS,
                                    "There are %zu tables. Choose one, such as by the selector table and nth.",
                                    n_tables);

        _cleanup_json_ json_t *rows = prose_table(outline, index, false, &(size_t){ TABLE_FILLING_MAX }, &has_header);
        if (!rows)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The table's cells span too many places. Read it as html, or with evaluate.");
        if (has_header) {
                json_object_set(request->data, "columns", json_array_get(rows, 0));
                json_array_remove(rows, 0);
        }
        report_items(request, &reader->view, "rows", rows);
        return 0;
}

static int read_form(Request *request, Reader *reader) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        _cleanup_json_ json_t *answers = nullptr, *fields = json_array();

        int r = walk(request, reader, false, &outline);
        if (r >= 0)
                r = survey(request, reader->tab, outline, "fieldFacts", &answers);
        if (r < 0)
                return r;
        for (size_t i = 0; i < outline->n_nodes; i++) {
                const Node *node = &outline->nodes[i];
                if (!json_is_object(json_array_get(answers, i)))
                        continue;

                json_t *field = json_pack("{so ss}", "ref", json_sprintf("e%u", node->ref), "label", node->name);
                json_object_update(field, json_array_get(answers, i));
                json_array_append_new(fields, field);
        }
        report_items(request, &reader->view, "fields", fields);
        return 0;
}

static int report_listeners(Request *request, const Element *element) {
        const EngineOps *ops = tab_ops(element->tab);
        _cleanup_json_ json_t *handle = nullptr, *listeners = nullptr;

        int r = ops->share_node(request, element_frame(element), element->node, &handle);
        if (r >= 0)
                r = future_await(request, ops->list_listeners(element_frame(element), handle), "the page to answer",
                                 &listeners);
        if (r == -ERROR_UNSUPPORTED) {
                json_set_string(request->data, "note", request->error.message);
                request_recover(request);
                return 0;
        }
        while (json_array_size(listeners) > LISTENERS_MAX)
                json_array_remove(listeners, json_array_size(listeners) - 1);
        json_object_set(request->data, "listeners", listeners);
        return r;
}

static int read_element(Request *request, Reader *reader) {
        _cleanup_json_ json_t *facts = nullptr;

        if (!reader->target)
                return request_fail(request, ERROR_INVALID_PARAMS, "The format element needs a ref or a selector.");

        int r = element_call(request, reader->target, &facts, "elementFacts", "O?",
                             json_object_get(request->params, "styles"));
        if (r < 0)
                return r;
        json_set_string(request->data, "target", reader->target->label);
        json_object_update(request->data, facts);
        return report_listeners(request, reader->target);
}

static int read_count(Request *request, Reader *reader) {
        const char *selector = json_get_string(request->params, "selector");
        _cleanup_(outline_freep) Outline *outline = nullptr;
        json_int_t count = 0, visible = 0;

        if (!selector)
                return request_fail(request, ERROR_INVALID_PARAMS, "The format count needs a selector.");

        int r = walk(request, reader, true, &outline);
        for (size_t i = 0; r >= 0 && i < outline->n_frames; i++) {
                _cleanup_json_ json_t *matches = nullptr;

                r = script_call(request, reader->tab, outline->frames[i], &matches, "countMatches", "[s]", selector);
                count += json_get_integer(matches, "count");
                visible += json_get_integer(matches, "visible");
        }
        if (r == -ERROR_SCRIPT_ERROR)
                return request_fail(request, ERROR_INVALID_PARAMS, "The selector is not valid CSS.");
        if (r < 0)
                return r;
        json_set_integer(request->data, "count", count);
        json_set_integer(request->data, "visible", visible);
        return 0;
}

static int read_format(Request *request, Reader *reader, const char *format) {
        static const struct {
                const char *name;
                int (*read)(Request *request, Reader *reader);
        } formats[] = {
                { "html", read_html },       { "table", read_table }, { "form", read_form },
                { "element", read_element }, { "count", read_count },
        };

        for (size_t i = 0; i < ELEMENTSOF(formats); i++)
                if (streq(formats[i].name, format))
                        return formats[i].read(request, reader);
        return read_prose(request, reader);
}

int command_read(Request *request, Tab *tab) {
        const char *format = json_get_string(request->params, "format");
        _cleanup_(element_freep) Element *target = nullptr;

        int r = json_object_get(request->params, "url") ? visit(request, tab) : tab_check_usable(request, tab);
        if (r >= 0 && !streq(format, "count") && element_is_given(request, &target_keys))
                r = element_locate_by(request, tab, &target_keys, &target);
        if (r < 0)
                return r;

        View view = {
                .capture = { .frame = target ? target->frame : nullptr, .root = target ? target->node : 0 },
                .offset = json_get_integer(request->params, "offset"),
                .budget = json_get_integer(request->params, "maxChars"),
        };
        return read_format(request, &(Reader){ tab, target, view }, format);
}
