/* BiDi gives each value with its type. This makes of it the JSON that Chromium would have given. */

#include "engine/bidi/bidi.h"

static json_t *unwrap(json_t *remote, json_t *seen);

static json_t *unwrap_members(json_t *members, bool array, json_t *seen) {
        _cleanup_json_ json_t *result = array ? json_array() : json_object();

        JSON_FOREACH(member, members) {
                json_t *remote = array ? member : json_array_get(member, 1);

                if (!array && streq(json_get_string(remote, "type"), "undefined"))
                        continue;

                json_t *value = unwrap(remote, seen);
                if (!value)
                        return NULL;
                if (array)
                        json_array_append_new(result, value);
                else
                        json_object_set_new(result, json_string_value(json_array_get(member, 0)) ?: "", value);
        }
        return TAKE_PTR(result);
}

static json_t *unwrap(json_t *remote, json_t *seen) {
        const char *type = json_get_string(remote, "type"), *id = json_get_string(remote, "internalId");
        json_t *value = json_object_get(remote, "value");

        if (STR_IN_SET(type, "string", "number", "boolean"))
                return json_incref(value);
        if (streq(type, "bigint"))
                return json_sprintf("%sn", json_get_text(remote, "value"));
        if (streq(type, "window"))
                return json_string(json_get_text(value, "context"));
        if (!type || STR_IN_SET(type, "undefined", "null", "symbol"))
                return json_null();
        if (!STR_IN_SET(type, "array", "object"))
                return json_object();
        /* What occurs twice is spelled out only the first time. */
        if (id && !value)
                return json_incref(json_object_get(seen, id));

        json_t *result = unwrap_members(value, streq(type, "array"), seen);
        if (id && result)
                json_object_set(seen, id, result);
        return result;
}

json_t *bidi_unwrap(json_t *remote) {
        _cleanup_json_ json_t *seen = json_object();

        return unwrap(remote, seen);
}
