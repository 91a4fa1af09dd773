/* Runs a caller's expression or function. */

#include "page/evaluate.h"

#include <regex.h>

#include "commands/handlers.h"

#define FUNCTION_HEAD "^\\s*(async\\s*)?((\\([^()]*\\)|[[:alnum:]_$]+)\\s*=>|function\\s*\\()"

static bool opens_as_function(const char *source) {
        static regex_t head;
        static bool compiled;

        if (!TAKE(compiled, true))
                regcomp(&head, FUNCTION_HEAD, REG_EXTENDED | REG_NOSUB);
        return regexec(&head, source, 0, NULL, 0) == 0;
}

/* The arguments travel as a string of JSON, so that they are never code. */
static char *source_of(const json_t *params, bool has_element) {
        const char *expression = json_get_text(params, "expression");
        const json_t *args = json_object_get(params, "args");
        _cleanup_(text_clear) Text json = {};
        _cleanup_(text_clear) Text literal = {};

        if (!args && !has_element && !opens_as_function(expression))
                return xstrdup(expression);
        if (args)
                text_add_json(&json, args);
        text_add_quoted(&literal, json.data ?: "[]");
        return xasprintf(has_element ? "function () { return (%s\n)(arguments[0], ...JSON.parse(%s)) }"
                                     : "(%s\n)(...JSON.parse(%s))",
                         expression, literal.data);
}

static int find_frame(Request *request, Tab *tab, Frame **ret) {
        _cleanup_(element_freep) Element *holder = NULL;

        if (element_is_given(request, &target_keys))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "An element is looked for in all frames, and brings its own. Leave out frame.");

        int r = element_locate_by(request, tab, &(TargetKeys){ .selector = "frame" }, &holder);
        if (r >= 0)
                r = script_link_children(request, tab, holder->frame, FOREVER);
        if (r < 0)
                return r;

        Frame *frame = script_find_child(holder->frame, holder->node);
        if (!frame)
                return request_fail(request, ERROR_INVALID_PARAMS, "frame must select an iframe, not %s.",
                                    holder->label);
        *ret = frame_ref(frame);
        return script_await(request, frame, FOREVER);
}

static int run(Request *request, Tab *tab, Frame *frame, const Element *element) {
        _cleanup_free_ char *source = source_of(request->params, element);
        json_t *result;

        request->status = ACTION_UNKNOWN;
        tab->watch.settled = false;

        int r = evaluate(request, tab, frame, element, source, &result);
        tab_set_save_logins_soon(tab->set);
        json_array_clear(tab->set->errors);
        if (r >= 0)
                json_object_set_new(request->data, "result", result);
        if (r >= 0 || r == -ERROR_SCRIPT_ERROR || r == -ERROR_LIMIT_EXCEEDED)
                request->status = ACTION_COMPLETED;
        else if (r == -ERROR_POLICY_DENIED)
                request->status = ACTION_NOT_STARTED;
        else if (r == -ERROR_STALE_ELEMENT)
                return request_fail(request, ERROR_SCRIPT_ERROR,
                                    "The page navigated before the script had its result.");
        return r;
}

int command_evaluate(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *element = NULL;
        _cleanup_(frame_unrefp) Frame *frame = NULL;

        int r = tab_check_usable(request, tab);
        if (r >= 0 && json_object_get(request->params, "frame"))
                r = find_frame(request, tab, &frame);
        else if (r >= 0 && element_is_given(request, &target_keys))
                r = element_locate_by(request, tab, &target_keys, &element);
        if (r < 0)
                return r;
        return run(request, tab, element ? element->frame : frame ?: tab->surface->top, element);
}
