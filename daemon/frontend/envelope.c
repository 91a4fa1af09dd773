#include "frontend/envelope.h"

#include <math.h>

#include "base/suggest.h"

#define EXAMPLE "{\"id\": \"1\", \"method\": \"snapshot\", \"params\": {}}"

static int parse(Request *request, const char *text, json_t **ret) {
        size_t size = strlen(text);
        json_error_t error;

        if (size > REQUEST_SIZE_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "A request may have at most %zu MiB.",
                                    REQUEST_SIZE_MAX >> 20);

        _cleanup_free_ char *copy = xstrdup(text);
        *ret = json_parse_repairing(copy, size, &error);
        if (*ret)
                return 0;
        if (json_error_code(&error) == json_error_stack_overflow)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "A request may be nested %d levels deep.",
                                    JSON_PARSER_MAX_DEPTH);

        /* jansson goes on to quote the input, which may be a password. */
        const char *end = strstr(error.text, " near ") ?: strchr(error.text, '\0');
        return request_fail(request, ERROR_INVALID_PARAMS,
                            "The request is not JSON: %.*s at line %d, column %d. Send an object like " EXAMPLE ".",
                            (int) (end - error.text), error.text, error.line, error.column);
}

static int check_members(Request *request, json_t *envelope) {
        const char *const *known = STRV("id", "method", "params");
        const char *key;
        json_t *value;

        if (!json_is_object(envelope))
                return request_fail(request, ERROR_INVALID_PARAMS, "The request must be an object like " EXAMPLE ".");
        json_object_foreach(envelope, key, value)
                if (strv_index(known, key) < 0) {
                        _cleanup_free_ char *quoted = quote(key);
                        _cleanup_free_ char *hint = suggest(key, known);
                        return request_fail(request, ERROR_INVALID_PARAMS,
                                            "Unknown member %s in the request; parameters belong in params. %s", quoted,
                                            hint);
                }
        return 0;
}

static int read_id(Request *request, const json_t *id) {
        if (json_is_integer(id))
                request->task_id = xasprintf("%" JSON_INTEGER_FORMAT, json_integer_value(id));
        else if (json_is_real(id) && fabs(json_real_value(id)) < 1e15)
                request->task_id = xasprintf("%.15g", json_real_value(id));
        else if (id && !json_is_null(id) && !json_is_string(id))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "id must be a string, or a number of at most 18 digits.");
        else if (!isempty(json_string_value(id)))
                request->task_id = xstrdup(json_string_value(id));
        return 0;
}

int envelope_parse(Request *request, const char *text, char **ret_method) {
        _cleanup_json_ json_t *envelope = nullptr;

        int r = parse(request, text, &envelope);
        if (r < 0)
                return r;
        r = check_members(request, envelope);
        if (r < 0)
                return r;
        r = read_id(request, json_object_get(envelope, "id"));
        if (r < 0)
                return r;

        json_t *params = json_object_get(envelope, "params");
        if (params && !json_is_null(params)) {
                json_decref(request->params);
                request->params = json_incref(params);
        }
        *ret_method = xstrdup(json_get_text(envelope, "method"));
        return 0;
}
