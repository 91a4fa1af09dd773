#pragma once

/* Conveniences on top of jansson. The getters accept nullptr and members of another type. */

#include <jansson.h>

#include "base/text.h"

#define _cleanup_json_ _cleanup_(json_decrefp)

/* Iterates over an array, declaring the variable. */
#define JSON_FOREACH(item, array)                                                                                      \
        for (json_t *item##_array = (array), *item = item##_array; item##_array; item##_array = nullptr)               \
                for (size_t item##_index = 0; ((item) = json_array_get(item##_array, item##_index)); item##_index++)

static inline const char *json_get_string(const json_t *object, const char *key) {
        return json_string_value(json_object_get(object, key));
}

/* Like json_get_string(), with "" for a missing member. */
static inline const char *json_get_text(const json_t *object, const char *key) {
        return json_get_string(object, key) ?: "";
}

static inline bool json_get_bool(const json_t *object, const char *key) {
        return json_is_true(json_object_get(object, key));
}

static inline json_int_t json_get_integer(const json_t *object, const char *key) {
        return json_integer_value(json_object_get(object, key));
}

static inline double json_get_number(const json_t *object, const char *key) {
        return json_number_value(json_object_get(object, key));
}

/* A string made from any bytes, repaired if need be; nullptr gives nullptr. */
json_t *json_text(const char *text);

/* Sets a member to json_text(text), or leaves it out for nullptr. */
void json_set_string(json_t *object, const char *key, const char *text);

static inline void json_set_bool(json_t *object, const char *key, bool value) {
        json_object_set_new(object, key, json_boolean(value));
}

static inline void json_set_integer(json_t *object, const char *key, json_int_t value) {
        json_object_set_new(object, key, json_integer(value));
}

/* Takes the value. If the object then has more than max members, the oldest goes. */
void json_set_bounded(json_t *object, const char *key, json_t *value, size_t max);

/* Returns a replacement for a text, or nullptr to keep it. */
typedef char *(*Rewriter)(const char *text, const void *userdata);

/* Takes a value, and returns one with its keys and strings rewritten. What it shares with others is not changed. */
json_t *json_rewrite(json_t *value, Rewriter rewrite, const void *userdata);

/* Adds the compact form of any value, with its strings as from text_add_quoted(). */
void text_add_json(Text *text, const json_t *value);

/* Parses JSON from outside, which may hold what jansson or D-Bus refuse: lone surrogates, NUL and noncharacters
 * become U+FFFD, and integers too large for 64 bits become reals. A byte order mark is skipped. The bytes are
 * overwritten. */
json_t *json_parse_repairing(char *bytes, size_t n, json_error_t *error);
