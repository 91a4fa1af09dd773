/* Runs a caller's expression or function. */

#include "page/evaluate.h"

#include "base/regex.h"
#include "commands/handlers.h"

static Regex function_head = { .source = "^\\s*(async\\s*)?((\\([^()]*\\)|[[:alnum:]_$]+)\\s*=>|function\\s*\\()" };

/* Matches whatever may be more than one expression. */
static Regex statements = {
        .source = "[;\n\r]|^\\s*($|[{/]|(async|class|const|do|for|function|if|let|return|switch|throw|try|"
                  "var|while|with|debugger)\\b)",
};

static Regex function_words = { .source = "\\b(await|return)\\b" };

/* The value of statements can be had only through eval, which browsers allow a debugger whatever the page's policy. */
#define EVAL                                                                                                           \
        "(/\\[native code]/.test(eval) ? eval : () => { throw Error('The page has replaced eval, which statements "    \
        "need. Write a function: () => { ...; return value }') })"

/* result.js: one function. It is embedded by the build. */
extern const char result_script[];

/* The arguments travel as a string of JSON, so that they are never code. */
static char *call_of(const char *function, const json_t *args, bool has_element) {
        _cleanup_(text_clear) Text json = {};
        _cleanup_(text_clear) Text literal = {};

        if (args)
                text_add_json(&json, args);
        text_add_quoted(&literal, json.data ?: "[]");
        return xasprintf("(%s\n)(%s...JSON.parse(%s))", function, has_element ? "arguments[0], " : "", literal.data);
}

static char *expression_of(const json_t *params, bool has_element) {
        const char *code = json_get_text(params, "expression");
        const json_t *args = json_object_get(params, "args");
        _cleanup_(text_clear) Text literal = {};

        if (args || has_element || regex_finds(&function_head, code))
                return call_of(code, args, has_element);
        if (!regex_finds(&statements, code))
                return xasprintf("(%s\n)", code);
        text_add_quoted(&literal, code);
        return xasprintf(EVAL "(%s)", literal.data);
}

static char *source_of(const json_t *params, bool has_element) {
        _cleanup_free_ char *expression = expression_of(params, has_element);

        return xasprintf(has_element ? "function () { return (%s)(%s) }" : "(%s)(%s)", result_script, expression);
}

static int find_frame(Request *request, Tab *tab, Frame **ret) {
        _cleanup_(element_freep) Element *holder = nullptr;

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

/* A common first try. Browsers word their complaint differently. */
static void advise_function(Request *request) {
        const char *code = json_get_text(request->params, "expression");

        if (strstr(request->error.message, "SyntaxError") && regex_finds(&function_words, code) &&
            !regex_finds(&function_head, code))
                error_format(&request->error, ERROR_SCRIPT_ERROR,
                             "%s For return and await, write a function: async () => { ...; return value }",
                             request->error.message);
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
        if (r == -ERROR_SCRIPT_ERROR)
                advise_function(request);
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
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_(frame_unrefp) Frame *frame = nullptr;

        int r = tab_check_usable(request, tab);
        if (r >= 0 && json_object_get(request->params, "frame"))
                r = find_frame(request, tab, &frame);
        else if (r >= 0 && element_is_given(request, &target_keys))
                r = element_locate_by(request, tab, &target_keys, &element);
        if (r < 0)
                return r;
        return run(request, tab, element ? element->frame : frame ?: tab->surface->top, element);
}
