/* Cookies, to and from the form in engine.h. */

#include "base/strv.h"
#include "engine/cdp/cdp.h"

static json_t *neutral_cookie(const json_t *cookie) {
        const json_t *partition = json_object_get(cookie, "partitionKey");
        json_t *neutral = json_object();

        STRV_FOREACH(key, STRV("name", "value", "domain", "path", "expires", "httpOnly", "secure"))
                json_object_set(neutral, key, json_object_get(cookie, key));
        json_set_integer(neutral, "expires", (json_int_t) json_get_number(cookie, "expires"));
        json_set_string(neutral, "sameSite", json_get_string(cookie, "sameSite") ?: "Lax");
        json_set_string(neutral, "partitionKey", json_get_string(partition, "topLevelSite"));
        json_object_set(neutral, "_crHasCrossSiteAncestor", json_object_get(partition, "hasCrossSiteAncestor"));
        return neutral;
}

static void decode_cookies(Future *future, json_t *reply) {
        decode_list(future, reply, "cookies", neutral_cookie);
}

Future *cdp_get_cookies(Engine *engine, const char *context) {
        return cdp_send(browser_session(engine), "Storage.getCookies", json_pack("{ss*}", "browserContextId", context),
                        decode_cookies);
}

static json_t *cookie_param(json_t *cookie) {
        json_t *param = json_copy(cookie);
        const char *site = json_get_string(cookie, "partitionKey");

        json_object_del(param, "_crHasCrossSiteAncestor");
        if (json_get_integer(cookie, "expires") < 0)
                json_object_del(param, "expires");
        if (site)
                json_object_set_new(param, "partitionKey",
                                    json_pack("{ss sb}", "topLevelSite", site, "hasCrossSiteAncestor",
                                              !json_is_false(json_object_get(cookie, "_crHasCrossSiteAncestor"))));
        return param;
}

/* One by one, since a bad cookie would fail all that are sent with it. */
static Future *store(Engine *engine, const char *context, json_t *cookies, bool expired) {
        Future *future = future_new();

        JSON_FOREACH(cookie, cookies) {
                json_t *param = cookie_param(cookie);

                if (expired) {
                        json_set_integer(param, "expires", 1);
                        json_set_string(param, "value", "x"); /* its own may have been repaired on the way here */
                }
                cdp_send_part(browser_session(engine), "Storage.setCookies",
                              json_pack("{s[o] ss*}", "cookies", param, "browserContextId", context), future,
                              expired ? nullptr : decode_anyhow);
        }
        return future;
}

Future *cdp_set_cookies(Engine *engine, const char *context, json_t *cookies) {
        return store(engine, context, cookies, false);
}

Future *cdp_delete_cookies(Engine *engine, const char *context, json_t *cookies) {
        return store(engine, context, cookies, true);
}
