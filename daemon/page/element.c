#include "page/element.h"

#include "page/render.h"

void element_free(Element *element) {
        if (!element)
                return;
        frame_unref(element->frame);
        free(element->label);
        free(element);
}

Frame *element_frame(const Element *element) {
        static Frame gone;

        return element->frame->document == element->document ? element->frame : &gone;
}

typedef struct Problem {
        const char *name;
        ErrorCode code;
        const char *message; /* follows the element's label */
} Problem;

static const Problem problems[] = {
        { "gone", ERROR_STALE_ELEMENT, "is gone from the page. Take a new snapshot." },
        { "changed", ERROR_STALE_ELEMENT, "keeps changing as it is approached. Take a new snapshot." },
        { "hidden", ERROR_ELEMENT_HIDDEN, "is not visible. Open or hover over what reveals it." },
        { "moving", ERROR_ELEMENT_OBSCURED, "keeps moving. Wait until it rests." },
        { "disabled", ERROR_ELEMENT_DISABLED, "is disabled." },
        { "readonly", ERROR_ELEMENT_READ_ONLY, "is read-only." },
        { "no-field", ERROR_ELEMENT_READ_ONLY, "takes no text. Choose a text field, or use click, select or check." },
        { "no-focus", ERROR_ACTION_FAILED, "does not take the focus. Click it, then type or press without a target." },
        { "single", ERROR_INVALID_PARAMS, "takes exactly one value." },
};

static int fail_covered(Request *request, const Element *element, const json_t *cover) {
        _cleanup_free_ char *label = render_label(json_get_text(cover, "role"), json_get_text(cover, "name"), 0);

        return request_fail(request, ERROR_ELEMENT_OBSCURED, "%s is covered by %s. Dismiss that first.", element->label,
                            cover ? label : "something else");
}

static int fail_option(Request *request, const Element *element, const json_t *refusal) {
        const char *problem = json_get_text(refusal, "problem");
        _cleanup_free_ char *wanted = quote(json_get_text(refusal, "wanted"));
        _cleanup_(text_clear) Text list = {};
        json_t *options = json_object_get(refusal, "options");

        JSON_FOREACH(option, options) {
                _cleanup_free_ char *quoted = quote(json_string_value(option) ?: "");

                text_printf(&list, "%s%s", list.length ? ", " : "", quoted);
        }
        if ((size_t) json_get_integer(refusal, "count") > json_array_size(options))
                text_printf(&list, " and %zu more",
                            (size_t) json_get_integer(refusal, "count") - json_array_size(options));

        if (streq(problem, "option-disabled"))
                return request_fail(request, ERROR_ELEMENT_DISABLED, "The option %s of %s is disabled.", wanted,
                                    element->label);
        if (streq(problem, "ambiguous"))
                return request_fail(request, ERROR_ELEMENT_AMBIGUOUS,
                                    "%s has several such options: %s. Give the value.", element->label, list.data);
        return request_fail(request, ERROR_ELEMENT_NOT_FOUND, "%s has no option %s. It offers: %s.", element->label,
                            wanted, list.data ?: "nothing");
}

static int fail_format(Request *request, const Element *element, const char *type) {
        static const char *const examples[] = { "2031-03-09", "14:30",    "2031-03-09T14:30",
                                                "2031-03",    "2031-W10", "#3366cc" };
        int index = strv_index(STRV("date", "time", "datetime-local", "month", "week", "color"), type);

        return request_fail(request, ERROR_INVALID_PARAMS, "%s takes %s%s.", element->label,
                            index < 0 ? "a number within its range and on one of its steps" : "a value like ",
                            index < 0 ? "" : examples[index]);
}

int element_fail(Request *request, const Element *element, const json_t *refusal) {
        const char *name = json_get_text(refusal, "problem");

        if (STR_IN_SET(name, "gone", "changed"))
                element->tab->watch.raced = true;
        element->tab->watch.hover_held = json_get_bool(refusal, "hoverHeld");
        for (const Problem *problem = problems; problem < problems + ELEMENTSOF(problems); problem++)
                if (streq(problem->name, name))
                        return request_fail(request, problem->code, "%s %s", element->label, problem->message);
        if (streq(name, "format"))
                return fail_format(request, element, json_get_text(refusal, "type"));
        if (json_object_get(refusal, "wanted"))
                return fail_option(request, element, refusal);
        return fail_covered(request, element, json_object_get(refusal, "cover"));
}

int element_await(Request *request, const Element *element, Future *future, json_t **ret) {
        _cleanup_json_ json_t *result = nullptr;

        int r = future_await(request, future, "the page to answer", &result);
        if (r < 0)
                return r;
        if (json_object_get(result, "problem"))
                return element_fail(request, element, result);
        if (ret)
                *ret = TAKE_PTR(result);
        return 0;
}
