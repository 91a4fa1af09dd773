/* Holds bad certificates until the guard has judged them. */

#include "engine/cdp/cdp.h"

static const Guard *guard_of(const Session *session) {
        return &session->cdp->engine.options.guard;
}

void cdp_guard_certificates(Session *session) {
        if (!guard_of(session)->trusts)
                return;
        cdp_post(session, "Security.enable", nullptr);
        cdp_post(session, "Security.setOverrideCertificateErrors", json_pack("{sb}", "override", true));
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
        { "Security.certificateError", on_bad_certificate },
        {},
};
