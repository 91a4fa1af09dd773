/* What pages log, what they throw, and what the browser has to say of them. */

#include "engine/cdp/cdp.h"

/* The browser keeps each logged object alive for us until it is released. */
#define RELEASE_EVERY 200
#define HEARD_MAX 2000

static void add_preview(Text *text, const json_t *preview) {
        bool array = streq(json_get_string(preview, "subtype"), "array");
        const char *separator = "";

        text_add(text, array ? "[" : "{");
        JSON_FOREACH(property, json_object_get(preview, "properties")) {
                text_add(text, separator);
                if (!array) {
                        text_add_quoted(text, json_get_text(property, "name"));
                        text_add(text, ":");
                }
                if (streq(json_get_string(property, "type"), "string"))
                        text_add_quoted(text, json_get_text(property, "value"));
                else if (isempty(json_get_string(property, "value"))) /* a function or an accessor */
                        text_add(text, json_get_text(property, "type"));
                else
                        text_add(text, json_get_text(property, "value"));
                separator = ",";
        }
        text_printf(text, "%s%s", json_get_bool(preview, "overflow") ? ",…" : "", array ? "]" : "}");
}

static void add_argument(Text *text, const json_t *argument) {
        const json_t *value = json_object_get(argument, "value"), *preview = json_object_get(argument, "preview");
        const char *subtype = json_get_string(argument, "subtype");

        if (json_is_string(value))
                text_add(text, json_string_value(value));
        else if (preview && (!subtype || streq(subtype, "array")))
                add_preview(text, preview);
        else if (value && !json_is_number(value))
                text_add_json(text, value);
        else
                text_add(text, json_get_string(argument, "description") ?: "undefined");
}

/* Anything can be thrown. The description of an error includes its stack. */
char *cdp_describe_exception(const json_t *details) {
        const json_t *exception = json_object_get(details, "exception");
        _cleanup_(text_clear) Text text = {};

        if (!exception)
                return xstrdup(json_get_text(details, "text"));
        add_argument(&text, exception);

        const char *all = text_string(&text), *stack = strstr(all, "\n    at ");
        return xstrndup(all, stack ? (size_t) (stack - all) : text.length);
}

/* A leading string is a format, whose specifiers take the arguments that follow. */
static char *format_arguments(const json_t *arguments) {
        const char *format = json_get_string(json_array_get(arguments, 0), "value");
        size_t next = format ? 1 : 0, n = json_array_size(arguments);
        Text text = {};

        for (const char *c = format; c && *c; c++)
                if (c[0] != '%' || !c[1] || !strchr("sdifoOc", c[1]) || next == n)
                        text_add_bytes(&text, c, 1);
                else if (*++c == 'c')
                        next++;
                else
                        add_argument(&text, json_array_get(arguments, next++));
        for (; next < n; next++) {
                text_add(&text, next > 0 ? " " : "");
                add_argument(&text, json_array_get(arguments, next));
        }
        return text_take(&text);
}

static const char *level_of(const char *type) {
        if (STR_IN_SET(type, "error", "assert"))
                return "error";
        if (STR_IN_SET(type, "debug", "verbose"))
                return "debug";
        return STR_IN_SET(type, "info", "warning") ? type : "log";
}

/* A page that returns from the back/forward cache tells all its messages again, each with its own microsecond. Its
 * frames do so in new sessions. */
static bool is_repeated(Session *session, const json_t *message, double time) {
        const char *text = json_get_text(message, "text");
        _cleanup_free_ char *key = xasprintf("%a %jx", time, (uintmax_t) hash_bytes(text, strlen(text)));

        while (session->parent)
                session = session->parent;
        session->heard = session->heard ?: json_object();
        if (json_object_get(session->heard, key))
                return true;
        json_set_bounded(session->heard, key, json_true(), HEARD_MAX);
        return false;
}

static void emit(Session *session, json_t *message, const json_t *origin, const json_t *timed) {
        _cleanup_json_ json_t *record =
                record_locate(message, origin, json_object_get(json_object_get(origin, "stackTrace"), "callFrames"));

        if (is_repeated(session, record, json_get_number(timed, "timestamp")))
                return;
        surface_emit(session->surface, &(SurfaceEvent){ .type = SURFACE_CONSOLE, .record = record });
        if (++session->n_messages % RELEASE_EVERY == 0)
                cdp_post(session, "Runtime.releaseObjectGroup", json_pack("{ss}", "objectGroup", "console"));
}

static void on_console(Session *session, json_t *params) {
        const char *type = json_get_string(params, "type");
        _cleanup_free_ char *text = format_arguments(json_object_get(params, "args"));

        if (!streq(type, "endGroup"))
                emit(session, json_pack("{ss ss}", "level", level_of(type), "text", text), params, params);
}

static void on_exception(Session *session, json_t *params) {
        const json_t *details = json_object_get(params, "exceptionDetails");
        _cleanup_free_ char *text = cdp_describe_exception(details);

        emit(session, json_pack("{ss ss sb}", "level", "error", "text", text, "uncaught", true), details, params);
}

static void on_entry(Session *session, json_t *params) {
        const json_t *entry = json_object_get(params, "entry");

        emit(session,
             json_pack("{ss ss}", "level", level_of(json_get_string(entry, "level")), "text",
                       json_get_text(entry, "text")),
             entry, entry);
}

const EventHandler cdp_console_events[] = {
        { "Runtime.consoleAPICalled", on_console },
        { "Runtime.exceptionThrown", on_exception },
        { "Log.entryAdded", on_entry },
        {},
};
