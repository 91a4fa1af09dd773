#include <ctype.h>
#include <math.h>

#include "config/arguments.h"
#include "config/host.h"
#include "config/keys.h"
#include "config/paths.h"
#include "config/url.h"

#define VIEWPORT_MAX 10000
#define MINUTES_MAX 1'000'000

static bool is_one_of(const char *text, const char *const *words) {
        STRV_FOREACH(word, words)
                if (strcasecmp(text, word) == 0)
                        return true;
        return false;
}

static bool is_yes(const char *text) {
        return is_one_of(text, STRV("true", "yes", "on", "1"));
}

static bool is_no(const char *text) {
        return is_one_of(text, STRV("false", "no", "off", "0"));
}

static bool is_auto(const char *text) {
        return strcasecmp(text, "auto") == 0;
}

static int expected(Error *error, const char *what, const char *text) {
        _cleanup_free_ char *quoted = quote(text);

        return error_set(error, ERROR_INVALID_PARAMS, "Expected %s, not %s.", what, quoted);
}

char *unquote(const char *text, size_t length) {
        for (; length > 0 && isspace((unsigned char) text[0]); length--)
                text++;
        while (length > 0 && isspace((unsigned char) text[length - 1]))
                length--;
        if (length >= 2 && strchr("\"'", text[0]) && memchr(text + 1, text[0], length - 1) == text + length - 1)
                return xstrndup(text + 1, length - 2);
        return xstrndup(text, length);
}

static int parse_boolean(const char *text, void *field, Error *error) {
        *(bool *) field = is_yes(text);
        return is_yes(text) || is_no(text) ? 0 : expected(error, "true or false", text);
}

static json_t *show_boolean(const void *field) {
        return json_boolean(*(const bool *) field);
}

const ValueType value_boolean = { .parse = parse_boolean, .show = show_boolean };

static int parse_tristate(const char *text, void *field, Error *error) {
        if (!is_yes(text) && !is_no(text) && !is_auto(text))
                return expected(error, "auto, true or false", text);
        *(Tristate *) field = is_auto(text) ? TRISTATE_AUTO : is_yes(text) ? TRISTATE_TRUE : TRISTATE_FALSE;
        return 0;
}

static json_t *show_tristate(const void *field) {
        Tristate value = *(const Tristate *) field;

        return value == TRISTATE_AUTO ? json_string("auto") : json_boolean(value == TRISTATE_TRUE);
}

const ValueType value_tristate = { .parse = parse_tristate, .show = show_tristate };

static int parse_browser(const char *text, void *field, Error *error) {
        return browser_type_parse(text, field, error);
}

static json_t *show_browser(const void *field) {
        const BrowserType *type = *(const BrowserType *const *) field;

        return json_string(type ? type->name : "auto");
}

const ValueType value_browser = { .parse = parse_browser, .show = show_browser };

static int parse_viewport(const char *text, void *field, Error *error) {
        long width = 0, height = 0;
        char *end;

        if (strcasecmp(text, "window") != 0) {
                width = strtol(text, &end, 10);
                end += strspn(end, " ");
                if (tolower((unsigned char) *end) == 'x')
                        height = strtol(end + 1, &end, 10);
                if (*end || MIN(width, height) < 1 || MAX(width, height) > VIEWPORT_MAX)
                        return expected(error, "window or a size such as 1280x720, at most 10000 each way", text);
        }
        *(Size *) field = (Size){ width, height };
        return 0;
}

static json_t *show_viewport(const void *field) {
        const Size *size = field;

        return size->width ? json_sprintf("%ux%u", size->width, size->height) : json_string("window");
}

const ValueType value_viewport = { .parse = parse_viewport, .show = show_viewport };

static int parse_debug_port(const char *text, void *field, Error *error) {
        char *end;
        long port = strtol(text, &end, 10);

        if (*end && (is_no(text) || is_auto(text)))
                port = is_no(text) ? DEBUG_PORT_OFF : DEBUG_PORT_AUTO;
        else if (*end || port > UINT16_MAX)
                return expected(error, "off, auto or a port from 10000 to 65535", text);
        else if (port < DEBUG_PORT_MIN)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "Port %ld is refused: a debugging port has no password, and other programs look for "
                                 "browsers on 9222 and other low ports. Use off, auto or a port from 10000 up.",
                                 port);
        *(int *) field = (int) port;
        return 0;
}

static json_t *show_debug_port(const void *field) {
        int port = *(const int *) field;

        return port > 0 ? json_integer(port) : json_string(port == DEBUG_PORT_OFF ? "off" : "auto");
}

const ValueType value_debug_port = { .parse = parse_debug_port, .show = show_debug_port };

static int parse_minutes(const char *text, void *field, Error *error) {
        char *end;
        double minutes = strtod(text, &end);

        if (is_no(text))
                minutes = 0;
        else if (*end || !(minutes >= 0 && minutes <= MINUTES_MAX))
                return expected(error, "a number of minutes, or 0 for never", text);
        *(usec_t *) field = (usec_t) round(minutes * 60 * SEC);
        return 0;
}

static json_t *show_minutes(const void *field) {
        usec_t time = *(const usec_t *) field, minute = 60 * SEC;

        return time % minute ? json_real((double) time / (double) minute) : json_integer((json_int_t) (time / minute));
}

const ValueType value_minutes = { .parse = parse_minutes, .show = show_minutes };

static int parse_password_store(const char *text, void *field, Error *error) {
        *(const char **) field = password_store_find(text);
        if (!password_store_find(text) && !is_auto(text))
                return expected(error, "auto, basic, gnome-libsecret, kwallet5 or kwallet6", text);
        return 0;
}

static json_t *show_password_store(const void *field) {
        return json_string(*(const char *const *) field ?: "auto");
}

const ValueType value_password_store = { .parse = parse_password_store, .show = show_password_store };

static int parse_text(const char *text, void *field, Error *error) {
        *(char **) field = xstrdup(text);
        return 0;
}

static json_t *show_text(const void *field) {
        return json_text(*(char *const *) field ?: "");
}

static void clear_text(void *field) {
        replace_string(field, nullptr);
}

/* The case of a name matters, but not that of a keyword. */
static int parse_profile(const char *text, void *field, Error *error) {
        STRV_FOREACH(keyword, STRV(PROFILE_DEFAULT, PROFILE_SANDBOX, PROFILE_USER))
                if (strcasecmp(text, keyword) == 0)
                        text = keyword;
        return parse_text(text, field, error);
}

const ValueType value_profile = { .parse = parse_profile, .show = show_text, .clear = clear_text };

static int parse_path(const char *text, void *field, Error *error) {
        if (isempty(text))
                return 0;

        _cleanup_free_ char *path = path_expand(text);
        if (path[0] != '/')
                return expected(error, "a path that starts with / or ~/", text);
        *(char **) field = TAKE_PTR(path);
        return 0;
}

const ValueType value_directory = { .parse = parse_path, .show = show_text, .clear = clear_text };

static int parse_program(const char *text, void *field, Error *error) {
        return isempty(text) || strchr(text, '/') ? parse_path(text, field, error) : parse_text(text, field, error);
}

const ValueType value_program = { .parse = parse_program, .show = show_text, .clear = clear_text };

static json_t *show_list(const void *field) {
        json_t *array = json_array();

        STRV_FOREACH(item, ((const Strv *) field)->items)
                json_array_append_new(array, json_text(item));
        return array;
}

static void clear_list(void *field) {
        strv_clear(field);
}

/* A name may hold spaces, so a space ends it only where the next path begins. */
static size_t measure_path(const char *text) {
        const char *start = text + strspn(text, " \t"), *end = start;

        if (*start && strchr("\"'", *start))
                end = strchrnul(start + 1, *start);
        while (*end && !strchr(",:", *end) && !(end[0] == ' ' && end[1] && strchr("/~\"'", end[1])))
                end++;
        return end - text;
}

static int parse_directories(const char *text, void *field, Error *error) {
        for (size_t length; *text; text += length + !!text[length]) {
                length = measure_path(text);

                _cleanup_free_ char *item = unquote(text, length);
                char *path = nullptr;
                int r = parse_path(item, &path, error);
                if (r < 0)
                        return r;
                if (path)
                        strv_take(field, path);
        }
        return 0;
}

const ValueType value_directories = { .parse = parse_directories, .show = show_list, .clear = clear_list };

static int parse_words(const char *text, Strv *list, char *(*parse)(const char *word), const char *what, Error *error) {
        for (size_t length; *(text += strspn(text, ", \t")); text += length) {
                length = strcspn(text, ", \t");

                _cleanup_free_ char *item = unquote(text, length);
                char *parsed = parse(item);
                if (!parsed)
                        return expected(error, what, item);
                strv_take(list, parsed);
        }
        return 0;
}

static int parse_hosts(const char *text, void *field, Error *error) {
        return parse_words(text, field, host_pattern_parse,
                           "a host such as example.com or *.example.com, without scheme or port", error);
}

const ValueType value_hosts = { .parse = parse_hosts, .show = show_list, .clear = clear_list };

static char *origin_parse(const char *text) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(url_clear) Url url = {};

        if (url_parse(text, &url, &error) < 0 || !url.host || url.userinfo || strchr(url.host, '*') ||
            !streq(url.rest, "/"))
                return nullptr;
        if (url.port == (streq(url.scheme, "https") ? 443 : 80))
                url.port = 0;
        url.rest[0] = '\0';
        return url_format(&url);
}

static int parse_origins(const char *text, void *field, Error *error) {
        return parse_words(text, field, origin_parse, "an origin such as http://localhost:3000, without a path", error);
}

const ValueType value_origins = { .parse = parse_origins, .show = show_list, .clear = clear_list };

const ValueType value_arguments = {
        .parse = arguments_parse,
        .show = show_list,
        .clear = clear_list,
        .keeps_quotes = true,
};
