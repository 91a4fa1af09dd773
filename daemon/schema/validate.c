#include <math.h>

#include "base/suggest.h"
#include "schema/schema.h"

static int fail_unknown(Error *error, const char *what, const char *word, const char *const *choices) {
        _cleanup_free_ char *quoted = quote(word);
        _cleanup_free_ char *hint = suggest(word, choices);

        return error_set(error, ERROR_INVALID_PARAMS, "Unknown %s %s. %s", what, quoted, hint);
}

static int fail_unknown_command(Error *error, const char *word, bool kind) {
        _cleanup_free_ const char **names = xcalloc(n_commands + 2, sizeof(*names));
        size_t n = 0;

        if (!kind && command_find_kind(word))
                return error_set(error, ERROR_INVALID_PARAMS, "%s is not a method. Call act with kind %s.", word, word);
        if (!kind)
                names[n++] = "act";
        for (size_t i = 0; i < n_commands; i++)
                if ((commands[i].scope == SCOPE_ACT) == kind)
                        names[n++] = commands[i].name;
        if (isempty(word)) {
                _cleanup_free_ char *hint = suggest("", names);
                return error_set(error, ERROR_INVALID_PARAMS, "The %s is missing, or is not a string. %s",
                                 kind ? "kind of act" : "method", hint);
        }
        return fail_unknown(error, kind ? "kind" : "method", word, names);
}

static int fail_unknown_param(Error *error, const Command *command, const char *word) {
        _cleanup_free_ char *what = xasprintf("%s parameter", command->name);
        _cleanup_free_ const char **names = nullptr;
        size_t n = 0;

        for (const Param *param = command->params;; param++) {
                *ARRAY_APPEND(names, n) = param->name;
                if (!param->name)
                        return fail_unknown(error, what, word, names);
        }
}

/* The value is not shown: it may be a password in the wrong place. */
static int fail_type(Error *error, const Param *param) {
        static const char *const types[] = {
                [PARAM_STRING] = "a string", [PARAM_BOOLEAN] = "true or false",     [PARAM_INTEGER] = "a whole number",
                [PARAM_NUMBER] = "a number", [PARAM_STRINGS] = "a list of strings", [PARAM_OBJECT] = "an object",
                [PARAM_LIST] = "a list",
        };

        return error_set(error, ERROR_INVALID_PARAMS, "%s must be %s.", param->name, types[param->type]);
}

static int check_string(const Param *param, const json_t *value, Error *error) {
        if (!json_is_string(value))
                return fail_type(error, param);
        if (param->values && strv_index(param->values, json_string_value(value)) < 0)
                return fail_unknown(error, param->name, json_string_value(value), param->values);
        return 0;
}

static int check_strings(const Param *param, json_t *params, json_t *value, Error *error) {
        if (json_is_string(value))
                json_object_set_new(params, param->name, value = json_pack("[O]", value));
        if (!json_is_array(value))
                return fail_type(error, param);
        JSON_FOREACH(item, value) {
                int r = check_string(param, item, error);
                if (r < 0)
                        return r;
        }
        return 0;
}

static int check_number(const Param *param, json_t *params, const json_t *value, Error *error) {
        double number = json_number_value(value);

        if (!json_is_number(value) ||
            (param->type == PARAM_INTEGER && (number != trunc(number) || fabs(number) > 9e18)))
                return fail_type(error, param);
        if ((param->min || param->max) && (number < param->min || number > param->max))
                return error_set(error, ERROR_INVALID_PARAMS, "%s must be between %.15g and %.15g, not %.15g.",
                                 param->name, param->min, param->max, number);
        if (param->type == PARAM_INTEGER && json_is_real(value))
                json_set_integer(params, param->name, (json_int_t) number);
        return 0;
}

static int check_param(const Command *command, const Param *param, json_t *params, Error *error) {
        json_t *value = json_object_get(params, param->name);

        if (!value || json_is_null(value)) {
                if (param->required && !(param->unless && json_get_string(params, param->unless)))
                        return error_set(error, ERROR_INVALID_PARAMS, "%s needs the parameter %s: %s.", command->name,
                                         param->name, param->summary);
                json_object_del(params, param->name);
                if (param->fallback)
                        json_object_set_new(params, param->name, json_loads(param->fallback, JSON_DECODE_ANY, nullptr));
                return 0;
        }

        switch (param->type) {
        case PARAM_STRING:
                return check_string(param, value, error);
        case PARAM_STRINGS:
                return check_strings(param, params, value, error);
        case PARAM_INTEGER:
        case PARAM_NUMBER:
                return check_number(param, params, value, error);
        case PARAM_BOOLEAN:
                return json_is_boolean(value) ? 0 : fail_type(error, param);
        case PARAM_OBJECT:
                return json_is_object(value) ? 0 : fail_type(error, param);
        case PARAM_LIST:
                return json_is_array(value) ? 0 : fail_type(error, param);
        }
        return 0;
}

int schema_validate(const char *method, json_t *params, const Command **ret, Error *error) {
        bool act = streq(method, "act");
        const char *name = act ? json_get_string(params, "kind") : method, *key;
        json_t *value;

        if (!json_is_object(params))
                return error_set(error, ERROR_INVALID_PARAMS, "params must be an object.");

        const Command *command = act ? command_find_kind(name) : command_find(name);
        if (!command)
                return fail_unknown_command(error, name, act);

        json_object_foreach(params, key, value)
                if (!command_find_param(command, key) && !(act && streq(key, "kind")))
                        return fail_unknown_param(error, command, key);
        for (const Param *param = command->params; param->name; param++) {
                int r = check_param(command, param, params, error);
                if (r < 0)
                        return r;
        }
        *ret = command;
        return 0;
}
