/* What pages log and the course of each request, in the terms of engine/record.h. */

#include "engine/bidi/bidi.h"

#define ARGUMENTS_BYTES_MAX ((size_t) 1024 * 1024)

/* Firefox's own text says no more of an object than its size. */
static char *format_arguments(json_t *params) {
        _cleanup_(text_clear) Text text = {};
        size_t room = ARGUMENTS_BYTES_MAX;
        bool structured = false;

        JSON_FOREACH(argument, json_object_get(params, "args")) {
                const char *type = json_get_text(argument, "type");
                _cleanup_json_ json_t *value = bidi_unwrap(argument, &room);

                if (!value || streq(type, "error"))
                        return xstrdup(json_get_text(params, "text"));
                structured |= STR_IN_SET(type, "object", "array");
                text_add(&text, text.length > 0 ? " " : "");
                if (STR_IN_SET(type, "object", "array") || json_is_number(value) || json_is_boolean(value))
                        text_add_json(&text, value);
                else
                        text_add(&text, json_string_value(value) ?: type);
        }
        return structured ? text_take(&text) : xstrdup(json_get_text(params, "text"));
}

static void on_log(Frame *frame, json_t *params) {
        const char *level = json_get_text(params, "level"), *method = json_get_string(params, "method");
        _cleanup_free_ char *text = format_arguments(params);

        if (streq(level, "warn"))
                level = "warning";
        else if (streq(level, "info") && !streq(method, "info"))
                level = "log";

        _cleanup_json_ json_t *record =
                record_locate(json_pack("{ss ss so*}", "level", level, "text", text, "uncaught",
                                        !method && streq(level, "error") ? json_true() : nullptr),
                              nullptr, json_object_get(json_object_get(params, "stackTrace"), "callFrames"));
        if (!streq(method, "groupEnd"))
                surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_CONSOLE, .record = record });
}

void bidi_tell(Surface *surface, const char *level, const char *text) {
        _cleanup_json_ json_t *record = json_pack("{ss ss+}", "level", level, "text", "browseruse: ", text);

        surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_CONSOLE, .record = record });
}

json_t *bidi_headers(const json_t *message) {
        json_t *headers = json_object();

        JSON_FOREACH(header, json_object_get(message, "headers")) {
                const char *name = json_get_text(header, "name"), *earlier = json_get_string(headers, name);
                _cleanup_json_ json_t *value = bidi_bytes_as_text(json_object_get(header, "value"));

                json_object_set_new(headers, name,
                                    earlier ? json_sprintf("%s\n%s", earlier, json_string_value(value))
                                            : json_incref(value));
        }
        return headers;
}

/* Takes the facts. */
static void emit(Frame *frame, const json_t *params, json_t *facts) {
        const char *id = json_get_text(json_object_get(params, "request"), "request");

        surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_EXCHANGE, .id = id, .record = facts });
        json_decref(facts);
}

static const char *type_of(const json_t *params) {
        const json_t *request = json_object_get(params, "request");
        const char *destination = json_get_text(request, "destination");
        const char *initiator = json_get_string(request, "initiatorType");

        if (json_get_string(params, "navigation") || STR_IN_SET(destination, "document", "iframe", "frame"))
                return "document";
        if (STR_IN_SET(destination, "script", "image", "font"))
                return destination;
        if (STR_IN_SET(destination, "audio", "video"))
                return "media";
        if (streq(destination, "style"))
                return "stylesheet";
        return streq(initiator, "fetch") ? "fetch" : streq(initiator, "xmlhttprequest") ? "xhr" : "other";
}

static void on_request(Frame *frame, json_t *params) {
        const json_t *request = json_object_get(params, "request");
        double time = json_get_number(params, "timestamp");

        bidi_count_body(engine_of(frame));
        emit(frame, params,
             json_pack("{ss ss ss so sf sf sb}", "url", json_get_text(request, "url"), "method",
                       json_get_text(request, "method"), "type", type_of(params), "requestHeaders",
                       bidi_headers(request), "startedAt", time, "clockAtStart", time, "hasBody",
                       json_get_integer(request, "bodySize") > 0));
}

static void on_response(Frame *frame, json_t *params) {
        const json_t *response = json_object_get(params, "response");
        const char *type = json_get_text(response, "mimeType");

        emit(frame, params,
             json_pack("{sI ss ss% ss sb so so}", "status", json_get_integer(response, "status"), "statusText",
                       json_get_text(response, "statusText"), "mimeType", type, strcspn(type, ";"), "protocol",
                       json_get_text(response, "protocol"), "fromCache", json_get_bool(response, "fromCache"),
                       "responseHeaders", bidi_headers(response), "requestHeaders",
                       bidi_headers(json_object_get(params, "request"))));
}

static void on_completed(Frame *frame, json_t *params) {
        emit(frame, params,
             json_pack("{sf sI}", "clockAtEnd", json_get_number(params, "timestamp"), "size",
                       json_get_integer(json_object_get(params, "response"), "bytesReceived")));
}

static void on_failed(Frame *frame, json_t *params) {
        emit(frame, params,
             json_pack("{sf ss}", "clockAtEnd", json_get_number(params, "timestamp"), "failure",
                       json_get_text(params, "errorText")));
}

const BidiHandler bidi_record_events[] = {
        { "log.entryAdded", on_log },
        { "network.beforeRequestSent", on_request },
        { "network.responseStarted", on_response },
        { "network.responseCompleted", on_completed },
        { "network.fetchError", on_failed },
        {},
};
