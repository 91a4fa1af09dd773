/* The course of each request, in the terms of engine/record.h. */

#include "base/strv.h"
#include "engine/cdp/cdp.h"

/* Takes the facts. */
static void emit(Session *session, const json_t *params, json_t *facts) {
        surface_emit(
                session->surface,
                &(SurfaceEvent){ .type = SURFACE_EXCHANGE, .id = json_get_text(params, "requestId"), .record = facts });
        json_decref(facts);
}

static double clock_of(const json_t *params) {
        return json_get_number(params, "timestamp") * 1000;
}

static const char *type_of(const json_t *params) {
        STRV_FOREACH(type, STRV("document", "stylesheet", "script", "image", "font", "media", "xhr", "fetch"))
                if (strcasecmp(type, json_get_text(params, "type")) == 0)
                        return type;
        return "other";
}

/* Only this tells of the cache in memory. The response follows at once. */
static void on_cached(Session *session, json_t *params) {
        json_set_string(session->surface->top->notes, "cached", json_get_string(params, "requestId"));
}

static void emit_response(Session *session, const json_t *params, const json_t *response) {
        bool cached =
                json_get_bool(response, "fromDiskCache") ||
                streq(json_get_string(session->surface->top->notes, "cached"), json_get_text(params, "requestId"));

        emit(session, params,
             json_pack("{sI ss ss ss sb sO*}", "status", json_get_integer(response, "status"), "statusText",
                       json_get_text(response, "statusText"), "mimeType", json_get_text(response, "mimeType"),
                       "protocol", json_get_text(response, "protocol"), "fromCache", cached, "responseHeaders",
                       json_object_get(response, "headers")));
}

/* The request of a frame's document can begin in one process and end in another, which then has the body. */
static void on_finished(Session *session, json_t *params) {
        emit(session, params,
             json_pack("{sf sI ss}", "clockAtEnd", clock_of(params), "size",
                       (json_int_t) json_get_number(params, "encodedDataLength"), "session", session->id));
}

/* nullptr unless the text is true to the bytes: those that are no UTF-8 come as if they were Latin-1. */
static json_t *posted_text(const json_t *request) {
        json_t *text = json_object_get(request, "postData");
        size_t size = 0;

        JSON_FOREACH(entry, json_object_get(request, "postDataEntries"))
                size += strcspn(json_get_text(entry, "bytes"), "=") * 3 / 4;
        return json_string_length(text) == size ? text : nullptr;
}

static void on_request(Session *session, json_t *params) {
        const json_t *request = json_object_get(params, "request");
        const json_t *redirect = json_object_get(params, "redirectResponse");

        /* The script of a worker has no loader, and its end is told only to the worker. */
        if (isempty(json_get_string(params, "loaderId")))
                return;
        if (redirect) {
                emit_response(session, params, redirect);
                on_finished(session, params);
        }
        emit(session, params,
             json_pack("{ss ss ss sO* sf sf sO* sb ss}", "url", json_get_text(request, "url"), "method",
                       json_get_text(request, "method"), "type", type_of(params), "requestHeaders",
                       json_object_get(request, "headers"), "startedAt", json_get_number(params, "wallTime") * 1000,
                       "clockAtStart", clock_of(params), "requestBody", posted_text(request), "hasBody",
                       json_get_bool(request, "hasPostData"), "session", session->id));
}

static void on_response(Session *session, json_t *params) {
        emit_response(session, params, json_object_get(params, "response"));
}

static void on_failed(Session *session, json_t *params) {
        const char *cors = json_get_string(json_object_get(params, "corsErrorStatus"), "corsError");
        const char *reason = json_get_text(params, "errorText");

        emit(session, params,
             json_pack("{sf so}", "clockAtEnd", clock_of(params), "failure",
                       cors ? json_sprintf("CORS: %s", cors)
                            : json_string(*reason ? reason : json_get_text(params, "blockedReason"))));
}

/* A page's process never sees cookies, so the full headers come from another, and in no order with the rest. */
static void on_wire(Session *session, json_t *params) {
        json_t *status = json_object_get(params, "statusCode");

        emit(session, params,
             json_pack("{s{sO* sO*}}", status ? "received" : "sent", "headers", json_object_get(params, "headers"),
                       "status", status));
}

const EventHandler cdp_exchange_events[] = {
        { "Network.requestWillBeSent", on_request },      { "Network.requestWillBeSentExtraInfo", on_wire },
        { "Network.requestServedFromCache", on_cached },  { "Network.responseReceived", on_response },
        { "Network.responseReceivedExtraInfo", on_wire }, { "Network.loadingFinished", on_finished },
        { "Network.loadingFailed", on_failed },           {},
};

static void decode_body(Future *future, json_t *reply) {
        const json_t *result = json_object_get(reply, "result");
        const char *text = json_get_string(result, "body") ?: json_get_string(result, "postData");

        future_resolve(future, text ? record_body(text, json_get_bool(result, "base64Encoded")) : nullptr);
}

Future *cdp_read_body(Engine *engine, const char *id, const json_t *facts, bool posted) {
        return cdp_send(session_find((Cdp *) engine, json_get_text(facts, "session")),
                        posted ? "Network.getRequestPostData" : "Network.getResponseBody",
                        json_pack("{ss}", "requestId", id), decode_body);
}
