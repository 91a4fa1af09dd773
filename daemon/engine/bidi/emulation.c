/* Overrides belong to a tab, and reach its frames. The top frame's notes hold those in force. */

#include "base/strv.h"
#include "engine/bidi/bidi.h"

static const struct {
        const char *key, *method, *parameter;
} overrides[] = {
        { "deviceScaleFactor", "browsingContext.setViewport", "devicePixelRatio" },
        { "locale", "emulation.setLocaleOverride", "locale" },
        { "timezone", "emulation.setTimezoneOverride", "timezone" },
        { "geolocation", "emulation.setGeolocationOverride", "coordinates" },
        { "offline", "emulation.setNetworkConditions", "networkConditions" },
};

static json_t *override_value(json_t *setting) {
        if (json_is_true(setting))
                return json_pack("{ss}", "type", "offline");
        return setting && !json_is_false(setting) ? json_incref(setting) : json_null();
}

static Future *refuse(const char *what) {
        _cleanup_free_ char *message =
                xasprintf("Firefox cannot emulate %s. Chrome, Chromium, Edge and Brave can.", what);

        return future_new_failed(ERROR_UNSUPPORTED, message);
}

Future *bidi_emulate(Surface *surface, json_t *settings) {
        _cleanup_json_ json_t *before = json_incref(json_object_get(surface->top->notes, "emulation"));

        STRV_FOREACH(key, STRV("touch", "colorScheme", "reducedMotion"))
                if (json_object_get(settings, key) && !json_is_false(json_object_get(settings, key)))
                        return refuse(key);

        Future *future = future_new();
        json_object_set(surface->top->notes, "emulation", settings);
        for (size_t i = 0; i < ELEMENTSOF(overrides); i++) {
                if (!setting_differs(before, settings, overrides[i].key))
                        continue;

                json_t *params = startswith(overrides[i].method, "emulation.")
                                         ? json_pack("{s[s]}", "contexts", surface->id)
                                         : json_pack("{ss}", "context", surface->id);
                json_object_set_new(params, overrides[i].parameter,
                                    override_value(json_object_get(settings, overrides[i].key)));
                engine_send(surface->engine, bidi_message(overrides[i].method, params), nullptr, future,
                            decode_setting);
        }
        return future;
}

Future *bidi_permit(Engine *engine, const char *context, const char *origin, const char *name, bool granted) {
        if (startswith(name, "clipboard-"))
                return refuse("a permission for the clipboard");
        return bidi_send(engine, "permissions.setPermission",
                         json_pack("{s{ss} ss ss ss}", "descriptor", "name", name, "state",
                                   granted ? "granted" : "prompt", "origin", origin, "userContext",
                                   context ?: "default"));
}
