#include "client/print.h"

void print_text(Text *out, const char *text) {
        const char *end = text + strlen(text), *plain = text;

        for (const char *p = text; p < end;) {
                uint32_t c = (unsigned char) *p;
                size_t n = c < 0x80 ? 1 : MAX(utf8_decode(p, end - p, &c), 1);

                if (unichar_is_control(c) && c != '\n' && c != '\t') {
                        text_add_bytes(out, plain, p - plain);
                        text_printf(out, "\\u%04x", c);
                        plain = p + n;
                }
                p += n;
        }
        text_add_bytes(out, plain, end - plain);
}

void print_now(FILE *file, const char *text) {
        _cleanup_(text_clear) Text out = {};

        print_text(&out, text);
        fputs(text_string(&out), file);
        fflush(file);
}

static void print_block(Text *out, const char *text) {
        print_text(out, text);
        if (!isempty(text) && out->data[out->length - 1] != '\n')
                text_add(out, "\n");
}

void print_inline(Text *out, const json_t *value, const char *separators) {
        const char *string = json_string_value(value);
        _cleanup_(text_clear) Text json = {};

        if (!isempty(string) && !strpbrk(string, separators)) {
                print_text(out, string);
                return;
        }
        text_add_json(&json, value);
        print_text(out, json.data);
}

static bool is_block(const char *key, const json_t *value) {
        return json_is_string(value) && STR_IN_SET(key, "text", "diff");
}

/* A plain line, such as most of the console's, can stand among other members. */
static bool needs_block(const char *key, const json_t *value) {
        return is_block(key, value) && strpbrk(json_string_value(value), "\n\"");
}

static bool is_filled(const json_t *value) {
        return json_object_size(value) > 0 || json_array_size(value) > 0;
}

static bool is_flat(json_t *object) {
        const char *key;
        json_t *value;

        json_object_foreach(object, key, value)
                if (is_filled(value) || needs_block(key, value))
                        return false;
        return json_is_object(object);
}

static void print_flat(Text *out, json_t *object) {
        const char *key;
        json_t *value;

        json_object_foreach(object, key, value) {
                _cleanup_json_ json_t *name = json_string(key);

                text_add(out, " ");
                print_inline(out, name, " \n");
                text_add(out, "=");
                print_inline(out, value, " \n\"");
        }
}

static void print_members(Text *out, json_t *object, int indent);

/* Continues a line that has a key or a dash. */
static void print_value(Text *out, json_t *value, int indent) {
        if (!is_filled(value)) {
                text_add(out, " ");
                print_inline(out, value, "\n");
        } else if (is_flat(value))
                print_flat(out, value);
        text_add(out, "\n");

        if (!is_flat(value))
                print_members(out, value, indent + 2);
        JSON_FOREACH(item, value) {
                text_printf(out, "%*s-", indent + 2, "");
                print_value(out, item, indent + 2);
        }
}

static void print_key(Text *out, const char *key, int indent) {
        _cleanup_json_ json_t *name = json_string(key);

        text_printf(out, "%*s", indent, "");
        print_inline(out, name, "\n");
        text_add(out, ":");
}

static void print_indented(Text *out, const char *text, int indent) {
        for (const char *line = text; *line;) {
                const char *end = strchrnul(line, '\n');
                _cleanup_free_ char *copy = xstrndup(line, end - line);

                text_printf(out, "%*s", indent, "");
                print_text(out, copy);
                text_add(out, "\n");
                line = *end ? end + 1 : end;
        }
}

static void print_members(Text *out, json_t *object, int indent) {
        const char *key;
        json_t *value;

        json_object_foreach(object, key, value) {
                if (json_is_null(value) || (indent == 0 && is_block(key, value)))
                        continue;
                print_key(out, key, indent);
                if (is_block(key, value)) {
                        text_add(out, "\n");
                        print_indented(out, json_string_value(value), indent + 2);
                } else
                        print_value(out, value, indent);
        }
}

/* Bare, so that a script can use it: a string as it is, anything else as JSON. */
static void print_result(Text *out, const json_t *result) {
        _cleanup_(text_clear) Text json = {};

        if (!json_is_string(result))
                text_add_json(&json, result);
        print_text(out, json_string_value(result) ?: json.data);
        text_add(out, "\n");
}

void print_data(Text *out, json_t *data) {
        const char *block = json_get_string(data, "text") ?: json_get_text(data, "diff");

        if (json_object_size(data) == 1 && json_object_get(data, "result")) {
                print_result(out, json_object_get(data, "result"));
                return;
        }
        /* The caller knows its task's id, and has asked for the page. */
        if (json_get_bool(data, "opened")) {
                json_object_del(data, "opened");
                json_object_del(data, "id");
        }
        print_members(out, data, 0);
        if (!isempty(block))
                text_add(out, "\n");
        print_block(out, block);
}

void print_message(Text *out, const char *message) {
        const char *end = strchrnul(message, '\n');
        _cleanup_free_ char *first = xstrndup(message, end - message);

        print_text(out, first);
        text_add(out, "\n");
        print_indented(out, *end ? end + 1 : end, 2);
}

void print_error(Text *out, const json_t *error) {
        text_printf(out, "%s [%s] ", json_get_text(error, "code"), json_get_text(error, "actionStatus"));
        print_message(out, json_get_text(error, "message"));
}
