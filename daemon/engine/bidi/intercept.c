/* Holds requests for a proxy's password and for the owner of a tab. The protocol's patterns have no wildcard, so a tab
 * that names any has all its requests held. The id of its intercept is in the notes of its top frame. */

#include "engine/bidi/bidi.h"

static void remove_intercept(Engine *engine, const char *id) {
        if (id)
                bidi_post(engine, "network.removeIntercept", json_pack("{ss}", "intercept", id));
}

static void set_cache(Surface *surface, bool uncached) {
        if (uncached == json_get_bool(surface->top->notes, "uncached"))
                return;
        json_set_bool(surface->top->notes, "uncached", uncached);
        bidi_post(surface->engine, "network.setCacheBehavior",
                  json_pack("{ss s[s]}", "cacheBehavior", uncached ? "bypass" : "default", "contexts", surface->id));
}

void bidi_stop_intercepting(Surface *surface) {
        remove_intercept(surface->engine, json_get_string(surface->top->notes, "intercept"));
        json_object_del(surface->top->notes, "intercept");
        set_cache(surface, false);
}

/* The old intercept goes only now, so that no request slips through between the two. */
static void on_added(const Errand *errand, json_t *reply) {
        Engine *engine = *(Engine **) errand->data;
        const char *id = json_get_string(json_object_get(reply, "result"), "intercept");
        Frame *top = errand->frame;

        if (id && top->surface && top->surface->interception) {
                remove_intercept(engine, json_get_string(top->notes, "intercept"));
                json_set_string(top->notes, "intercept", id);
        } else
                remove_intercept(engine, id);
        reply_decode(errand->future, reply);
}

Future *bidi_intercept(Surface *surface) {
        Future *future = future_new();

        if (!surface->interception || !surface->engine) {
                bidi_stop_intercepting(surface);
                return future;
        }

        bool holds = json_array_size(json_object_get(surface->interception, "patterns")) > 0;
        Engine **engine = NEW(Engine *);
        *engine = surface->engine;
        set_cache(surface, json_get_bool(surface->interception, "uncached"));
        bidi_send_errand("network.addIntercept",
                         json_pack("{s[s] s[s s*]}", "contexts", surface->id, "phases", "authRequired",
                                   holds ? "beforeRequestSent" : nullptr),
                         (Errand){ on_added, surface->top, future, (void *) engine });
        return future;
}

/* Without a window, Firefox would still ask for a password, and wait for ever. */
void bidi_hear_challenges(Engine *engine) {
        bidi_post(engine, "session.subscribe", json_pack("{s[s]}", "events", "network.authRequired"));
        if (engine->options.proxy_user || ((Bidi *) engine)->headless)
                bidi_post(engine, "network.addIntercept", json_pack("{s[s]}", "phases", "authRequired"));
}

static json_t *string_value(const char *text) {
        return json_pack("{ss ss}", "type", "string", "value", text);
}

/* A header that stays as it was keeps its bytes. Firefox refuses a value with blanks at its ends. */
static json_t *header_value(const json_t *request, const char *name, const json_t *value) {
        JSON_FOREACH(header, json_object_get(request, "headers")) {
                json_t *bytes = json_object_get(header, "value");
                _cleanup_json_ json_t *text =
                        streq(json_get_string(header, "name"), name) ? bidi_bytes_as_text(bytes) : nullptr;

                if (json_equal(text, value))
                        return json_incref(bytes);
        }

        const char *start = json_string_value(value) + strspn(json_string_value(value), " \t");
        size_t length = strlen(start);
        while (length > 0 && strchr(" \t", start[length - 1]))
                length--;
        return json_pack("{ss ss%}", "type", "string", "value", start, length);
}

static json_t *list_headers(const json_t *request, json_t *headers) {
        json_t *list = headers ? json_array() : nullptr, *value;
        const char *name;

        json_object_foreach(headers, name, value)
                json_array_append_new(list,
                                      json_pack("{ss so}", "name", name, "value", header_value(request, name, value)));
        return list;
}

static void on_held(Engine *engine, Surface *surface, const json_t *request) {
        const char *id = json_get_text(request, "request");
        _cleanup_json_ json_t *headers = bidi_headers(request);
        _cleanup_json_ json_t *verdict = surface_judge_request(surface, request, headers);

        if (json_get_bool(verdict, "block"))
                bidi_post(engine, "network.failRequest", json_pack("{ss}", "request", id));
        else if (json_object_get(verdict, "status"))
                bidi_post(engine, "network.provideResponse",
                          json_pack("{ss sI ss so so}", "request", id, "statusCode",
                                    json_get_integer(verdict, "status"), "reasonPhrase", MOCK_PHRASE, "headers",
                                    list_headers(nullptr, json_object_get(verdict, "headers")), "body",
                                    string_value(json_get_text(verdict, "body"))));
        else
                bidi_post(engine, "network.continueRequest",
                          json_pack("{ss so*}", "request", id, "headers",
                                    list_headers(request, json_object_get(verdict, "headers"))));
}

static void on_challenge(Engine *engine, Surface *surface, const json_t *request, const json_t *response) {
        const char *id = json_get_text(request, "request");
        _cleanup_json_ json_t *verdict = engine_judge_challenge(engine, surface, id, json_get_text(request, "url"),
                                                                json_get_integer(response, "status") == 407);
        json_t *credentials =
                json_pack("{ss ss ss}", "type", "password", "username", json_get_string(verdict, "username"),
                          "password", json_get_string(verdict, "password"));
        const char *otherwise = json_get_bool(verdict, "cancel") || ((Bidi *) engine)->headless ? "cancel" : "default";

        bidi_post(engine, "network.continueWithAuth",
                  json_pack("{ss ss so*}", "request", id, "action", credentials ? "provideCredentials" : otherwise,
                            "credentials", credentials));
}

void bidi_on_blocked(Engine *engine, const json_t *params) {
        const Frame *frame = engine_find_frame(engine, json_get_string(params, "context"));
        const json_t *request = json_object_get(params, "request"), *response = json_object_get(params, "response");

        if (response)
                on_challenge(engine, frame ? frame->surface : nullptr, request, response);
        else
                on_held(engine, frame ? frame->surface : nullptr, request);
}
