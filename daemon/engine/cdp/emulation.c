/* Overrides belong to a session, so each process of a tab is told. The top frame's notes hold those in force. */

#include "engine/cdp/cdp.h"

static json_t *touch_params(const json_t *settings) {
        return json_pack("{sb si}", "enabled", json_get_bool(settings, "touch"), "maxTouchPoints", 5);
}

static json_t *media_params(const json_t *settings) {
        const json_t *reduced = json_object_get(settings, "reducedMotion");
        const char *motion = json_is_true(reduced) ? "reduce" : "no-preference";

        return json_pack("{s[{ss ss} {ss ss}]}", "features", "name", "prefers-color-scheme", "value",
                         json_get_text(settings, "colorScheme"), "name", "prefers-reduced-motion", "value",
                         reduced ? motion : "");
}

static json_t *locale_params(const json_t *settings) {
        return json_pack("{ss*}", "locale", json_get_string(settings, "locale"));
}

/* An empty user agent stays the browser's own. */
static json_t *language_params(const json_t *settings) {
        return json_pack("{ss ss*}", "userAgent", "", "acceptLanguage", json_get_string(settings, "locale"));
}

static json_t *timezone_params(const json_t *settings) {
        return json_pack("{ss}", "timezoneId", json_get_text(settings, "timezone"));
}

/* A zone that replaces another is not checked, so the other is cleared first. */
static json_t *no_timezone_params(const json_t *settings) {
        return timezone_params(nullptr);
}

static json_t *position_params(const json_t *settings) {
        return json_incref(json_object_get(settings, "geolocation"));
}

static json_t *network_params(const json_t *settings) {
        return json_pack("{sb si si si}", "offline", json_get_bool(settings, "offline"), "latency", 0,
                         "downloadThroughput", -1, "uploadThroughput", -1);
}

static const struct {
        const char *key, *method;
        json_t *(*params)(const json_t *settings);
        const char *undo; /* the method for a setting that is absent, if that is another */
} overrides[] = {
        { "touch", "Emulation.setTouchEmulationEnabled", touch_params, nullptr },
        { "colorScheme", "Emulation.setEmulatedMedia", media_params, nullptr },
        { "reducedMotion", "Emulation.setEmulatedMedia", media_params, nullptr },
        { "locale", "Emulation.setLocaleOverride", locale_params, nullptr },
        { "locale", "Emulation.setUserAgentOverride", language_params, nullptr },
        { "timezone", "Emulation.setTimezoneOverride", no_timezone_params, nullptr },
        { "timezone", "Emulation.setTimezoneOverride", timezone_params, nullptr },
        { "geolocation", "Emulation.setGeolocationOverride", position_params, "Emulation.clearGeolocationOverride" },
        { "offline", "Network.emulateNetworkConditions", network_params, nullptr },
};

/* Locale and time zone belong to a process, which a popup may share with the tab that has set them. */
static void decode_beside_owner(Future *future, json_t *reply) {
        if (strstr(reply_error(reply) ?: "", "already in effect"))
                future_resolve(future, nullptr);
        else
                decode_setting(future, reply);
}

static void send_changes(Session *session, const json_t *before, Future *future) {
        const Surface *surface = session->surface;
        const json_t *settings = json_object_get(surface->top->notes, "emulation");
        Decoder decoder = surface->opener_id ? decode_beside_owner : decode_setting;

        for (size_t i = 0; i < ELEMENTSOF(overrides); i++) {
                const char *undo = json_object_get(settings, overrides[i].key) ? nullptr : overrides[i].undo;

                if (setting_differs(before, settings, overrides[i].key))
                        cdp_send_setting(session, undo ?: overrides[i].method, overrides[i].params(settings), future,
                                         decoder);
        }
}

void cdp_emulate_in(Session *session) {
        _cleanup_future_ Future *future = future_new();

        send_changes(session, nullptr, future);
}

/* Resizing the window would resize whichever tab is in front. */
static void send_metrics(Surface *surface, Future *future) {
        const json_t *notes = surface->top->notes;

        cdp_send_part(surface->top->link, "Emulation.setDeviceMetricsOverride",
                      json_pack("{sI sI sf sb}", "width", json_get_integer(notes, "width"), "height",
                                json_get_integer(notes, "height"), "deviceScaleFactor",
                                json_get_number(json_object_get(notes, "emulation"), "deviceScaleFactor"), "mobile",
                                false),
                      future, nullptr);
}

Future *cdp_resize(Surface *surface, Viewport viewport) {
        Future *future = future_new();

        json_set_integer(surface->top->notes, "width", viewport.width);
        json_set_integer(surface->top->notes, "height", viewport.height);
        send_metrics(surface, future);
        return future;
}

Future *cdp_emulate(Surface *surface, json_t *settings) {
        _cleanup_json_ json_t *before = json_incref(json_object_get(surface->top->notes, "emulation"));
        Future *future = future_new();

        json_object_set(surface->top->notes, "emulation", settings);
        if (setting_differs(before, settings, "deviceScaleFactor"))
                send_metrics(surface, future);
        SESSION_FOREACH(session, surface)
                send_changes(session, before, future);
        return future;
}

Future *cdp_permit(Engine *engine, const char *context, const char *origin, const char *name, bool granted) {
        return cdp_send(browser_session(engine), "Browser.setPermission",
                        json_pack("{s{ss} ss ss ss*}", "permission", "name", name, "setting",
                                  granted ? "granted" : "prompt", "origin", origin, "browserContextId", context),
                        decode_setting);
}
