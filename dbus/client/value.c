#include "client/value.h"

#include <fnmatch.h>
#include <stdio.h>

#include "schema/names.h"

#define DIGITS "0123456789"

static json_t *parse_boolean(const char *word) {
        if (STR_IN_SET(word, "true", "yes", "on", "accept"))
                return json_true();
        return STR_IN_SET(word, "false", "no", "off", "dismiss") ? json_false() : nullptr;
}

static json_t *parse_number(const char *word) {
        char *end;
        double number = strtod(word, &end);

        return end > word && !*end ? json_real(number) : nullptr;
}

static json_t *parse_json(const char *word) {
        _cleanup_(text_clear) Text text = {};
        size_t n;

        if (streq(word, "-"))
                while ((n = fread(text_reserve(&text, BUFSIZ), 1, BUFSIZ, stdin)) > 0)
                        text.length += n;
        else
                text_add(&text, word);
        return json_parse_repairing(text.data, text.length, nullptr);
}

static json_t *parse(const Param *param, const char *word, const char **ret_expected) {
        switch (param->type) {
        case PARAM_BOOLEAN:
                *ret_expected = streq(param->name, "accept") ? "accept or dismiss" : "true or false";
                return parse_boolean(word);
        case PARAM_INTEGER:
        case PARAM_NUMBER:
                *ret_expected = "a number";
                return parse_number(word);
        case PARAM_OBJECT:
        case PARAM_LIST:
                *ret_expected = "valid JSON, in quotes for the shell, or - to read it from stdin";
                return parse_json(word);
        default:
                *ret_expected = "text in UTF-8";
                return json_string(word);
        }
}

int value_set(json_t *params, const Param *param, const char *word, Error *error) {
        _cleanup_free_ char *option = name_to_kebab(param->name);
        json_t *earlier = json_object_get(params, param->name);
        const char *expected;
        _cleanup_json_ json_t *value = parse(param, word, &expected);

        if (!value)
                return error_set(error, ERROR_INVALID_PARAMS, "The value of %s must be %s.", option, expected);
        if (param->type == PARAM_STRINGS && earlier)
                json_array_append(earlier, value);
        else if (param->type == PARAM_STRINGS)
                json_object_set_new(params, param->name, json_pack("[O]", value));
        else if (earlier)
                return error_set(error, ERROR_INVALID_PARAMS, "%s is given twice.", option);
        else
                json_object_set(params, param->name, value);
        return 0;
}

bool value_is_ref(const char *word) {
        const char *number = startswith(word + (word[0] == '@'), "e");

        return !isempty(number) && number[strspn(number, DIGITS)] == '\0';
}

/* This is a guess at what was meant and no policy, which the daemon applies to the result. */
char *value_infer_scheme(const char *address) {
        _cleanup_free_ char *authority = xstrndup(address, strcspn(address, "/?#"));
        const char *colon = strchr(authority, ':');
        bool has_port = colon && colon[1] && colon[1 + strspn(colon + 1, DIGITS)] == '\0';
        bool is_ipv6 = address[0] == '[', has_scheme = colon && !has_port && !is_ipv6;

        if (has_scheme || isempty(authority) || address[0] == '.')
                return xstrdup(address);

        bool is_local = is_ipv6 || authority[strspn(authority, DIGITS ".")] == '\0' || streq(authority, "localhost") ||
                        fnmatch("*.localhost", authority, 0) == 0;
        return xasprintf("%s://%s", (has_port ? !streq(colon, ":443") : is_local) ? "http" : "https", address);
}
