/* Holds requests for the guard, for a proxy's password and for the owner of a tab. Only what one of them names is held,
 * since interception slows a page down. */

#include <libwebsockets.h>

#include "base/strv.h"
#include "engine/cdp/cdp.h"

static void add_pattern(json_t *patterns, const char *part) {
        _cleanup_(text_clear) Text glob = {};

        for (const char *c = part; *c; c++)
                text_printf(&glob, "%s%c", strchr("?\\", *c) ? "\\" : "", *c);
        json_array_append_new(patterns, json_pack("{ss++}", "urlPattern", "*", text_string(&glob), "*"));
}

/* A challenge is told only of a request that was held. */
static json_t *make_patterns(const Session *session) {
        const EngineOptions *options = &session->cdp->engine.options;
        const json_t *wanted = session->surface ? session->surface->interception : nullptr;
        bool guards = options->attached || !session->surface;
        json_t *patterns = json_array();

        if (guards && options->guard.documents)
                json_array_append_new(patterns, json_pack("{ss}", "resourceType", "Document"));
        if (guards && options->guard.files)
                json_array_append_new(patterns, json_pack("{ss}", "urlPattern", "file:*"));
        if (guards && options->proxy_user)
                json_array_append_new(patterns, json_pack("{ss}", "urlPattern", "http*"));
        STRV_FOREACH(key, STRV("patterns", "origins"))
                JSON_FOREACH(part, json_object_get(wanted, key))
                        add_pattern(patterns, json_string_value(part));
        return patterns;
}

static void update(Session *session, Future *future, bool at_start) {
        _cleanup_json_ json_t *patterns = make_patterns(session);
        bool uncached = session->surface && json_get_bool(session->surface->interception, "uncached");

        if (json_array_size(patterns) > 0)
                cdp_send_setting(session, "Fetch.enable",
                                 json_pack("{sO sb}", "patterns", patterns, "handleAuthRequests", true), future,
                                 nullptr);
        else if (!at_start)
                cdp_send_setting(session, "Fetch.disable", nullptr, future, nullptr);
        if (uncached || !at_start)
                cdp_post(session, "Network.setCacheDisabled", json_pack("{sb}", "cacheDisabled", uncached));
}

Future *cdp_hold_requests(Session *session) {
        Future *future = future_new();

        update(session, future, true);
        return future;
}

Future *cdp_intercept(Surface *surface) {
        if (json_get_bool(surface->interception, "workerless"))
                cdp_post(surface->top->link, "Network.setBypassServiceWorker", json_pack("{sb}", "bypass", true));

        Future *future = future_new();
        SESSION_FOREACH(session, surface)
                update(session, future, false);
        return future;
}

static json_t *list_headers(json_t *headers) {
        json_t *list = headers ? json_array() : nullptr, *value;
        const char *name;

        json_object_foreach(headers, name, value)
                json_array_append_new(list, json_pack("{ss sO}", "name", name, "value", value));
        return list;
}

static void fulfill(Session *session, const char *id, const json_t *mock) {
        const char *body = json_get_text(mock, "body");
        int length = (int) strlen(body), size = 2 * length + 8;
        _cleanup_free_ char *encoded = xmalloc(size);

        lws_b64_encode_string(body, length, encoded, size);
        cdp_post(session, "Fetch.fulfillRequest",
                 json_pack("{ss sI ss so ss}", "requestId", id, "responseCode", json_get_integer(mock, "status"),
                           "responsePhrase", MOCK_PHRASE, "responseHeaders",
                           list_headers(json_object_get(mock, "headers")), "body", encoded));
}

static void on_paused(Session *session, json_t *params) {
        const Guard *guard = &session->cdp->engine.options.guard;
        const json_t *request = json_object_get(params, "request");
        const char *id = json_get_text(params, "requestId");
        _cleanup_json_ json_t *verdict =
                guard->allows(guard->policy, json_get_text(request, "url"))
                        ? surface_judge_request(session->surface, request, json_object_get(request, "headers"))
                        : json_pack("{sb}", "block", true);

        if (json_get_bool(verdict, "block"))
                cdp_post(session, "Fetch.failRequest",
                         json_pack("{ss ss}", "requestId", id, "errorReason", "BlockedByClient"));
        else if (json_object_get(verdict, "status"))
                fulfill(session, id, verdict);
        else
                cdp_post(session, "Fetch.continueRequest",
                         json_pack("{ss so*}", "requestId", id, "headers",
                                   list_headers(json_object_get(verdict, "headers"))));
}

/* Of the sessions that hold a request only one hears of its challenge, and that may be the browser's. */
static void on_challenge(Session *session, json_t *params) {
        Engine *engine = &session->cdp->engine;
        const json_t *challenge = json_object_get(params, "authChallenge");
        const Frame *frame = engine_find_frame(engine, json_get_string(params, "frameId"));
        const char *id = json_get_text(params, "requestId");
        _cleanup_json_ json_t *verdict = engine_judge_challenge(engine, frame ? frame->surface : session->surface, id,
                                                                json_get_text(challenge, "origin"),
                                                                streq(json_get_string(challenge, "source"), "Proxy"));
        const char *user = json_get_string(verdict, "username");
        const char *otherwise = json_get_bool(verdict, "cancel") ? "CancelAuth" : "Default";

        cdp_post(session, "Fetch.continueWithAuth",
                 json_pack("{ss s{ss ss* ss*}}", "requestId", id, "authChallengeResponse", "response",
                           user ? "ProvideCredentials" : otherwise, "username", user, "password",
                           json_get_string(verdict, "password")));
}

const EventHandler cdp_intercept_events[] = {
        { "Fetch.requestPaused", on_paused },
        { "Fetch.authRequired", on_challenge },
        {},
};
