#include "base/json.h"

#include <float.h>

json_t *json_text(const char *text) {
        _cleanup_free_ char *copy = xstrdup(text);

        return copy ? json_string_nocheck(utf8_repair(copy)) : nullptr;
}

void json_set_string(json_t *object, const char *key, const char *text) {
        if (text)
                json_object_set_new(object, key, json_text(text));
}

static int add_dumped(const char *bytes, size_t n, void *text) {
        text_add_bytes(text, bytes, n);
        return 0;
}

/* With the fewest digits that give the same number again: jansson would write 0.1 as 0.10000000000000001. */
static void add_real(Text *text, const json_t *value) {
        size_t start = text->length;

        for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
                text_truncate(text, start);
                json_dump_callback(value, add_dumped, text, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
                if (strtod(text->data + start, nullptr) == json_real_value(value))
                        return;
        }
}

/* Most of what is written is one long string, which text_add_quoted() does several times faster than jansson. */
void text_add_json(Text *text, const json_t *value) {
        const char *key, *separator = "";
        json_t *member;

        if (json_is_string(value))
                text_add_quoted(text, json_string_value(value));
        else if (json_is_real(value))
                add_real(text, value);
        else if (json_object_size(value) > 0) {
                text_add(text, "{");
                json_object_foreach((json_t *) value, key, member) {
                        text_add(text, TAKE(separator, ","));
                        text_add_quoted(text, key);
                        text_add(text, ":");
                        text_add_json(text, member);
                }
                text_add(text, "}");
        } else if (json_array_size(value) > 0) {
                text_add(text, "[");
                JSON_FOREACH(item, (json_t *) value) {
                        text_add(text, TAKE(separator, ","));
                        text_add_json(text, item);
                }
                text_add(text, "]");
        } else
                json_dump_callback(value, add_dumped, text, JSON_COMPACT | JSON_ENCODE_ANY);
}

void json_set_bounded(json_t *object, const char *key, json_t *value, size_t max) {
        json_object_set_new(object, key, value);
        if (json_object_size(object) > max)
                json_object_del(object, json_object_iter_key(json_object_iter(object)));
}

static json_t *rewrite_object(json_t *object, Rewriter rewrite, const void *userdata) {
        json_t *copy = json_object(), *value;
        const char *key;

        json_object_foreach(object, key, value) {
                _cleanup_free_ char *rewritten = rewrite(key, userdata);

                json_object_set_new(copy, rewritten ?: key, json_rewrite(json_incref(value), rewrite, userdata));
        }
        return copy;
}

json_t *json_rewrite(json_t *value, Rewriter rewrite, const void *userdata) {
        _cleanup_json_ json_t *original = value;

        if (json_is_object(original))
                return rewrite_object(original, rewrite, userdata);
        if (json_is_array(original)) {
                json_t *copy = json_array();

                JSON_FOREACH(item, original)
                        json_array_append_new(copy, json_rewrite(json_incref(item), rewrite, userdata));
                return copy;
        }

        _cleanup_free_ char *rewritten =
                json_is_string(original) ? rewrite(json_string_value(original), userdata) : nullptr;
        return rewritten ? json_string(rewritten) : TAKE_PTR(original);
}
