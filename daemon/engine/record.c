#include "engine/record.h"

#define STACK_FRAMES_MAX 20
#define PLACE_URL_MAX 300

static void add_place(Text *text, const json_t *place) {
        const char *url = json_get_text(place, "url");

        text_add_bytes(text, url, utf8_prefix(url, PLACE_URL_MAX));
        if (json_object_get(place, "lineNumber"))
                text_printf(text, ":%lld", json_get_integer(place, "lineNumber") + 1);
        if (json_object_get(place, "columnNumber"))
                text_printf(text, ":%lld", json_get_integer(place, "columnNumber") + 1);
}

json_t *record_locate(json_t *record, const json_t *place, json_t *frames) {
        _cleanup_(text_clear) Text source = {}, stack = {};

        if (isempty(json_get_string(place, "url")))
                place = json_array_get(frames, 0);
        if (!isempty(json_get_string(place, "url")))
                add_place(&source, place);
        json_set_string(record, "source", source.data);
        if (!streq(json_get_string(record, "level"), "error"))
                return record;

        for (size_t i = 0; i < MIN(json_array_size(frames), STACK_FRAMES_MAX); i++) {
                const json_t *frame = json_array_get(frames, i);
                const char *name = json_get_string(frame, "functionName");

                text_printf(&stack, "%sat %s (", i ? "\n" : "", isempty(name) ? "<anonymous>" : name);
                add_place(&stack, frame);
                text_add(&stack, ")");
        }
        json_set_string(record, "stack", stack.data);
        return record;
}

json_t *record_body(const char *text, bool base64) {
        size_t length = strnlen(text, (size_t) BODY_MAX);

        while ((text[length] & 0xc0) == 0x80)
                length--;
        return json_pack("{ss% sb sb}", "text", text, length, "base64", base64, "cut", text[length] != '\0');
}

const char *headers_get(json_t *headers, const char *name) {
        const char *key;
        json_t *value;

        json_object_foreach(headers, key, value)
                if (strcasecmp(key, name) == 0)
                        return json_string_value(value);
        return nullptr;
}
