/* Asks the owner of a tab what is to become of a request that is held. */

#include "engine/model.h"

#define ANSWERED_MAX 256

json_t *surface_judge_request(Surface *surface, const json_t *request, json_t *headers) {
        json_t *verdict = json_object();
        _cleanup_json_ json_t *record =
                json_pack("{ss sO*}", "method", json_get_text(request, "method"), "headers", headers);

        if (surface && surface->interception)
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_HELD,
                                                       .url = json_get_text(request, "url"),
                                                       .record = record,
                                                       .verdict = verdict });
        return verdict;
}

json_t *engine_judge_challenge(Engine *engine, Surface *surface, const char *id, const char *url, bool from_proxy) {
        _cleanup_free_ char *key = xasprintf("%s %d %jx", id, from_proxy, (uintmax_t) hash_bytes(url, strlen(url)));
        json_t *verdict = json_object();

        if (from_proxy ? !engine->options.proxy_user : !surface || !surface->interception)
                return verdict;
        json_set_bool(verdict, "cancel", true);
        if (json_object_get(engine->answered, key)) /* the password is wrong */
                return verdict;
        json_set_bounded(engine->answered, key, json_true(), ANSWERED_MAX);

        if (from_proxy) {
                json_set_string(verdict, "username", engine->options.proxy_user);
                json_set_string(verdict, "password", engine->options.proxy_password);
        } else
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_CHALLENGE, .url = url, .verdict = verdict });
        return verdict;
}
