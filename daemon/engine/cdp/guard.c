/* Holds requests and bad certificates until the guard has judged them. Only what the guard names is held, since
 * interception slows a page down. */

#include "engine/cdp/cdp.h"

static const Guard *guard_of(const Session *session) {
        return &session->cdp->engine.options.guard;
}

Future *cdp_guard_requests(Session *session) {
        const Guard *guard = guard_of(session);
        _cleanup_json_ json_t *patterns = json_array();

        if (guard->documents)
                json_array_append_new(patterns, json_pack("{ss}", "resourceType", "Document"));
        if (guard->files)
                json_array_append_new(patterns, json_pack("{ss}", "urlPattern", "file:*"));
        if (json_array_size(patterns) == 0)
                return future_new();
        return cdp_send(session, "Fetch.enable", json_pack("{sO}", "patterns", patterns), NULL);
}

void cdp_guard_certificates(Session *session) {
        if (!guard_of(session)->trusts)
                return;
        cdp_post(session, "Security.enable", NULL);
        cdp_post(session, "Security.setOverrideCertificateErrors", json_pack("{sb}", "override", true));
}

static void on_paused(Session *session, json_t *params) {
        const Guard *guard = guard_of(session);
        bool allowed = guard->allows(guard->policy, json_get_text(json_object_get(params, "request"), "url"));

        cdp_post(session, allowed ? "Fetch.continueRequest" : "Fetch.failRequest",
                 json_pack("{ss ss*}", "requestId", json_get_text(params, "requestId"), "errorReason",
                           allowed ? NULL : "BlockedByClient"));
}

static void on_bad_certificate(Session *session, json_t *params) {
        const Guard *guard = guard_of(session);
        const Frame *top = session->surface->top;
        const char *url = json_get_text(params, "requestURL");
        bool trusted = guard->trusts && guard->trusts(guard->policy, url);

        cdp_post(session, "Security.handleCertificateError",
                 json_pack("{sI ss}", "eventId", json_get_integer(params, "eventId"), "action",
                           trusted ? "continue" : "cancel"));
        if (!trusted && top->navigating_until == FOREVER && startswith(url, json_get_text(top->notes, "destination")))
                surface_emit(session->surface, &(SurfaceEvent){ .type = SURFACE_UNTRUSTED,
                                                                .url = url,
                                                                .text = json_get_text(params, "errorType") });
}

const EventHandler cdp_guard_events[] = {
        { "Fetch.requestPaused", on_paused },
        { "Security.certificateError", on_bad_certificate },
        {},
};
