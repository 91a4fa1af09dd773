/* Cookies, to and from the form in engine.h. */

#include "base/strv.h"
#include "engine/bidi/bidi.h"

static const char *const same_site_names[] = { "Strict", "Lax", "None", NULL };
static const char *const same_site_values[] = { "strict", "lax", "none", NULL };

static json_t *partition(const char *context, const char *site) {
        return json_pack("{ss ss ss*}", "type", "storageKey", "userContext", context ?: "default", "sourceOrigin",
                         site);
}

static json_t *pick(const json_t *cookie, const char *const *keys) {
        json_t *picked = json_object();

        STRV_FOREACH(key, keys)
                json_object_set(picked, key, json_object_get(cookie, key));
        return picked;
}

static json_t *neutral_cookie(const json_t *cookie) {
        json_t *neutral = pick(cookie, STRV("name", "value", "domain", "path", "httpOnly", "secure"));
        int same_site = strv_index(same_site_values, json_get_string(cookie, "sameSite"));

        json_set_string(neutral, "value", json_get_text(json_object_get(cookie, "value"), "value"));
        json_set_integer(neutral, "expires", json_get_integer(cookie, "expiry") ?: -1);
        json_set_string(neutral, "sameSite", same_site < 0 ? "Lax" : same_site_names[same_site]);
        return neutral;
}

static void decode_cookies(Future *future, json_t *reply) {
        decode_list(future, reply, "cookies", neutral_cookie);
}

static void send_part(Engine *engine, const char *method, json_t *params, Future *future, Decoder decoder) {
        engine_send(engine, bidi_message(method, params), NULL, future, decoder);
}

Future *bidi_get_cookies(Engine *engine, const char *context) {
        Future *future = future_new();

        send_part(engine, "storage.getCookies", json_pack("{so}", "partition", partition(context, NULL)), future,
                  decode_cookies);
        return future;
}

Future *bidi_set_cookies(Engine *engine, const char *context, json_t *cookies) {
        Future *future = future_new();

        JSON_FOREACH(cookie, cookies) {
                json_t *param = pick(cookie, STRV("name", "domain", "path", "httpOnly", "secure"));
                int same_site = strv_index(same_site_names, json_get_string(cookie, "sameSite"));

                json_object_set_new(param, "value",
                                    json_pack("{ss ss}", "type", "string", "value", json_get_text(cookie, "value")));
                json_set_string(param, "sameSite", same_site < 0 ? NULL : same_site_values[same_site]);
                if (json_get_integer(cookie, "expires") >= 0)
                        json_set_integer(param, "expiry", json_get_integer(cookie, "expires"));
                send_part(engine, "storage.setCookie",
                          json_pack("{so so}", "cookie", param, "partition",
                                    partition(context, json_get_string(cookie, "partitionKey"))),
                          future, decode_anyhow);
        }
        return future;
}

Future *bidi_delete_cookies(Engine *engine, const char *context, json_t *cookies) {
        Future *future = future_new();

        JSON_FOREACH(cookie, cookies)
                send_part(engine, "storage.deleteCookies",
                          json_pack("{so so}", "filter", pick(cookie, STRV("name", "domain", "path")), "partition",
                                    partition(context, NULL)),
                          future, NULL);
        return future;
}
