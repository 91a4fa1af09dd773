/* BiDi gives each value with its type. This makes of it the JSON that Chromium would have given. */

#include <libwebsockets.h>

#include "engine/bidi/bidi.h"

/* The punctuation and digits of a value, roughly. */
#define VALUE_BYTES 8

typedef struct Unwrapping {
        json_t *seen; /* [value, bytes] by internalId */
        size_t room;
} Unwrapping;

static json_t *unwrap(json_t *remote, Unwrapping *state);

static bool spend(Unwrapping *state, size_t bytes) {
        state->room -= MIN(bytes, state->room);
        return state->room > 0;
}

static json_t *unwrap_members(json_t *members, bool array, Unwrapping *state) {
        _cleanup_json_ json_t *result = array ? json_array() : json_object();

        JSON_FOREACH(member, members) {
                json_t *remote = array ? member : json_array_get(member, 1);

                if (!array && streq(json_get_string(remote, "type"), "undefined"))
                        continue;

                size_t key_bytes = array ? 0 : json_string_length(json_array_get(member, 0));
                json_t *value = spend(state, key_bytes) ? unwrap(remote, state) : nullptr;
                if (!value)
                        return nullptr;
                if (array)
                        json_array_append_new(result, value);
                else
                        json_object_set_new(result, json_string_value(json_array_get(member, 0)) ?: "", value);
        }
        return TAKE_PTR(result);
}

static json_t *unwrap(json_t *remote, Unwrapping *state) {
        const char *type = json_get_string(remote, "type"), *id = json_get_string(remote, "internalId");
        json_t *value = json_object_get(remote, "value");

        if (!spend(state, VALUE_BYTES + json_string_length(value)))
                return nullptr;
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
        if (id && !value) {
                const json_t *first = json_object_get(state->seen, id);

                return spend(state, json_integer_value(json_array_get(first, 1)))
                               ? json_incref(json_array_get(first, 0))
                               : nullptr;
        }

        size_t before = state->room;
        json_t *result = unwrap_members(value, streq(type, "array"), state);
        if (id && result)
                json_object_set_new(state->seen, id, json_pack("[OI]", result, (json_int_t) (before - state->room)));
        return result;
}

json_t *bidi_unwrap(json_t *remote, size_t *room) {
        Unwrapping state = { json_object(), *room };
        json_t *value = unwrap(remote, &state);

        json_decref(state.seen);
        *room = state.room;
        return value;
}

json_t *bidi_latin1(const char *bytes) {
        _cleanup_(text_clear) Text text = {};

        for (unsigned char c; (c = *bytes); bytes++)
                if (c < 0x80)
                        text_printf(&text, "%c", c);
                else
                        text_printf(&text, "%c%c", 0xc0 | c >> 6, 0x80 | (c & 0x3f));
        return json_text(text_string(&text));
}

json_t *bidi_bytes_as_text(const json_t *bytes) {
        const char *value = json_get_text(bytes, "value");

        if (!streq(json_get_string(bytes, "type"), "base64"))
                return json_string(value);

        int size = (int) strlen(value) + 4;
        _cleanup_free_ char *decoded = xmalloc(size);
        return bidi_latin1(lws_b64_decode_string(value, decoded, size) > 0 ? decoded : "");
}
