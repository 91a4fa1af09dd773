/* Sending a command whose reply ends a part of a future. */

#include "engine/model.h"

typedef struct Part {
        Future *future;
        Decoder decoder;
        const Engine *engine;
} Part;

const char *reply_error(const json_t *reply) {
        const json_t *error = json_object_get(reply, "error");

        return json_get_string(json_is_string(error) ? reply : error, "message")
                       ?: json_get_string(reply, WIRE_UNREADABLE);
}

void reply_decode(Future *future, json_t *reply) {
        if (reply_error(reply)) {
                _cleanup_free_ char *message = xasprintf("The browser refused: %s.", reply_error(reply));
                future_reject(future, ERROR_ACTION_FAILED, message);
        } else
                future_resolve(future, json_incref(json_object_get(reply, "result")));
}

void decode_setting(Future *future, json_t *reply) {
        if (reply_error(reply)) {
                _cleanup_free_ char *message = xasprintf("The browser refused the setting: %s.", reply_error(reply));
                future_reject(future, ERROR_INVALID_PARAMS, message);
        } else
                future_resolve(future, nullptr);
}

void decode_anyhow(Future *future, json_t *reply) {
        future_resolve(future, nullptr);
}

void decode_list(Future *future, json_t *reply, const char *key, json_t *(*convert)(const json_t *item)) {
        if (reply_error(reply)) {
                reply_decode(future, reply);
                return;
        }

        json_t *list = json_array();
        JSON_FOREACH(item, json_object_get(json_object_get(reply, "result"), key))
                json_array_append_new(list, convert(item));
        future_resolve(future, list);
}

void resolve_course(Future *future, Course course, const char *detail) {
        future_resolve(future, json_pack("{si ss*}", "course", course, "detail", detail));
}

bool setting_differs(const json_t *before, const json_t *after, const char *key) {
        const json_t *a = json_object_get(before, key), *b = json_object_get(after, key);

        return a != b && !json_equal(a, b);
}

void reject_gone(Future *future, const Engine *engine) {
        if (engine && engine->gone)
                future_reject(future, ERROR_BROWSER_GONE, "The browser is gone. Close the task and start again.");
        else
                future_reject(future, ERROR_STALE_ELEMENT, "The document is gone. Take a new snapshot.");
}

void reject_script(Future *future, const char *reason) {
        _cleanup_free_ char *quoted = quote(reason ?: "no result");
        _cleanup_free_ char *message = xasprintf("The script failed: %s", quoted);

        future_reject(future, ERROR_SCRIPT_ERROR, message);
}

void reject_excess(Future *future, const char *reason) {
        _cleanup_free_ char *quoted = quote(reason);
        _cleanup_free_ char *message = xasprintf(
                "A message to or from the browser is too large or nested too deeply: %s. Try with less.", quoted);

        future_reject(future, ERROR_LIMIT_EXCEEDED, message);
}

static void on_reply(void *userdata, json_t *reply) {
        _cleanup_free_ Part *part = userdata;

        if (json_object_get(reply, WIRE_UNREADABLE))
                reject_excess(part->future, json_get_text(reply, WIRE_UNREADABLE));
        else if (reply)
                part->decoder(part->future, reply);
        else
                reject_gone(part->future, part->engine);
}

void engine_send(const Engine *engine, json_t *message, const void *owner, Future *future, Decoder decoder) {
        Part *part = NEW(Part);

        *part = (Part){ future_expect(future), decoder ?: reply_decode, engine };
        wire_send(engine ? engine->wire : nullptr, message, owner, on_reply, part);
}
