/* Cookies, to and from the form in engine.h. */

#include "base/strv.h"
#include "engine/bidi/bidi.h"

static const char *const same_site_names[] = { "Strict", "Lax", "None", nullptr };
static const char *const same_site_values[] = { "strict", "lax", "none", nullptr };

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

/* Firefox gives each byte of a name as a character. Those that spell no UTF-8 stay so. */
static json_t *from_bytes(const char *text) {
        _cleanup_(text_clear) Text bytes = {};
        uint32_t c;

        for (const char *p = text, *end = strchr(text, '\0'); p < end;) {
                size_t n = utf8_decode(p, end - p, &c);

                if (n == 0 || c > UINT8_MAX)
                        return json_text(text);
                text_add_bytes(&bytes, &(char){ (char) c }, 1);
                p += n;
        }
        return json_string(text_string(&bytes)) ?: json_text(text);
}

/* It takes a name in the same way. */
static json_t *with_name_as_bytes(json_t *cookie) {
        json_object_set_new(cookie, "name", bidi_latin1(json_get_text(cookie, "name")));
        return cookie;
}

static json_t *neutral_cookie(const json_t *cookie) {
        json_t *neutral = pick(cookie, STRV("name", "value", "domain", "path", "httpOnly", "secure"));
        int same_site = strv_index(same_site_values, json_get_string(cookie, "sameSite"));

        json_object_set_new(neutral, "name", from_bytes(json_get_text(cookie, "name")));
        json_set_string(neutral, "value", json_get_text(json_object_get(cookie, "value"), "value"));
        json_set_integer(neutral, "expires", json_get_integer(cookie, "expiry") ?: -1);
        json_set_string(neutral, "sameSite", same_site < 0 ? "Lax" : same_site_names[same_site]);
        return neutral;
}

static void decode_cookies(Future *future, json_t *reply) {
        decode_list(future, reply, "cookies", neutral_cookie);
}

static void send_part(Engine *engine, const char *method, json_t *params, Future *future, Decoder decoder) {
        engine_send(engine, bidi_message(method, params), nullptr, future, decoder);
}

/* Firefox does not say which partition a cookie is in. Asked for an origin, it gives those of that partition, and the
 * unpartitioned ones of its host; and the empty host of file: stands for all. */
static json_t *unpartitioned(const char *context) {
        return json_pack("{so}", "partition", partition(context, "file:///"));
}

/* The future has the unpartitioned cookies, and the reply has all. */
static void add_partitioned(Future *future, json_t *reply) {
        _cleanup_json_ json_t *known = json_object();

        JSON_FOREACH(cookie, future->value) {
                _cleanup_free_ char *key = json_dumps(cookie, JSON_COMPACT);

                json_set_bool(known, key, true);
        }
        JSON_FOREACH(item, json_object_get(json_object_get(reply, "result"), "cookies")) {
                _cleanup_json_ json_t *cookie = neutral_cookie(item);
                _cleanup_free_ char *key = json_dumps(cookie, JSON_COMPACT);

                if (json_object_del(known, key) < 0) {
                        json_set_bool(cookie, "partitioned", true);
                        json_array_append(future->value, cookie);
                }
        }
        if (reply_error(reply))
                reply_decode(future, reply);
        else
                future_resolve(future, nullptr);
}

Future *bidi_get_cookies(Engine *engine, const char *context) {
        Future *future = future_new();

        send_part(engine, "storage.getCookies", unpartitioned(context), future, decode_cookies);
        send_part(engine, "storage.getCookies", json_pack("{so}", "partition", partition(context, nullptr)), future,
                  add_partitioned);
        return future;
}

Future *bidi_get_unpartitioned_cookies(Engine *engine, const char *context) {
        return bidi_send(engine, "storage.getCookies", unpartitioned(context));
}

static bool is_ascii(const char *text) {
        return utf8_count(text, strlen(text)) == strlen(text);
}

Future *bidi_set_cookies(Engine *engine, const char *context, json_t *cookies) {
        Future *future = future_new();

        JSON_FOREACH(cookie, cookies) {
                /* Firefox would encode it twice, and spoil a good cookie of that name. */
                if (!is_ascii(json_get_text(cookie, "value")))
                        continue;

                json_t *param = with_name_as_bytes(pick(cookie, STRV("name", "domain", "path", "httpOnly", "secure")));
                int same_site = strv_index(same_site_names, json_get_string(cookie, "sameSite"));

                json_object_set_new(param, "value",
                                    json_pack("{ss ss}", "type", "string", "value", json_get_text(cookie, "value")));
                json_set_string(param, "sameSite", same_site < 0 ? nullptr : same_site_values[same_site]);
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
                          json_pack("{so so}", "filter",
                                    with_name_as_bytes(pick(cookie, STRV("name", "domain", "path"))), "partition",
                                    partition(context, nullptr)),
                          future, nullptr);
        return future;
}
