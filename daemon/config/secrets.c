#include "config/secrets.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/redact.h"
#include "base/suggest.h"
#include "config/keys.h"
#include "config/paths.h"
#include "config/url.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define NAME_LENGTH_MAX 64
/* Anything shorter would be masked all over every page. */
#define VALUE_CHARACTERS_MIN 4
#define VALUE_BYTES_MAX 512

#define invalid(error, ...) error_set(error, ERROR_INVALID_PARAMS, __VA_ARGS__)
#define denied(error, ...) error_set(error, ERROR_POLICY_DENIED, __VA_ARGS__)

static bool is_name(const char *text) {
        return text[0] && !text[strspn(text, NAME_CHARACTERS)] && strlen(text) <= NAME_LENGTH_MAX;
}

/* A path or a wildcard would promise what is not checked. */
static int set_origins(json_t *secret, const char *text, Error *error) {
        json_t *origins = json_array();

        json_object_set_new(secret, "origins", origins);
        for (size_t length; *(text += strspn(text, ", \t")); text += length) {
                length = strcspn(text, ", \t");

                _cleanup_free_ char *item = unquote(text, length), *origin = url_origin(item);
                _cleanup_(url_clear) Url url = {};
                if (!origin || strchr(item, '*') || url_parse(item, &url, error) < 0 || url.userinfo ||
                    !streq(url.rest, "/"))
                        return invalid(error,
                                       "origins: expected such as https://example.com, without a path or a wildcard.");
                json_array_append_new(origins, json_string(origin));
        }
        return 0;
}

/* No message shows the text, which may be the secret itself. */
static int set_source(json_t *secret, const char *key, const char *text, Error *error) {
        _cleanup_free_ char *bare = unquote(text, strlen(text)), *path = path_expand(bare);
        bool is_file = streq(key, "file");

        if (!isempty(bare) && (is_file ? path[0] != '/' : !is_name(bare)))
                return invalid(error, "%s: expected %s.", key,
                               is_file ? "a path that starts with / or ~/" : "the name of a systemd credential");
        json_object_del(secret, "file");
        json_object_del(secret, "credential");
        if (!isempty(bare))
                json_set_string(secret, key, is_file ? path : bare);
        return 0;
}

int secrets_declare(Config *config, const char *section, const IniEntry *entry, Error *error) {
        size_t length = strcspn(section, " \t");
        int r;

        if (length != strlen("secret") || strncasecmp(section, "secret", length) != 0)
                return 0;

        _cleanup_free_ char *name = unquote(section + length, strlen(section + length));
        if (!is_name(name))
                return invalid(error,
                               "Write [secret NAME], with a name of letters, digits, dots, dashes and underscores.");
        if (!json_object_get(config->secrets, name))
                json_object_set_new(config->secrets, name, json_object());

        json_t *secret = json_object_get(config->secrets, name);
        if (strcasecmp(entry->name, "origins") == 0)
                r = set_origins(secret, entry->value, error);
        else if (strcasecmp(entry->name, "file") == 0)
                r = set_source(secret, "file", entry->value, error);
        else if (strcasecmp(entry->name, "credential") == 0)
                r = set_source(secret, "credential", entry->value, error);
        else
                r = invalid(error,
                            "A secret takes origins, and file or credential. Its value does not belong in this file.");
        return r < 0 ? r : 1;
}

int secrets_check(const Config *config, Error *error) {
        const char *name;
        json_t *secret;

        json_object_foreach(config->secrets, name, secret)
                if (!json_object_get(secret, "origins"))
                        return invalid(error, "[secret %s] needs origins: where it may be typed.", name);
        return 0;
}

/* systemd guards a credential itself, by means that show as a group's permission. */
static int open_source(const char *name, const json_t *secret, Error *error) {
        const char *file = json_get_string(secret, "file"), *directory = getenv("CREDENTIALS_DIRECTORY");
        const char *credential = json_get_string(secret, "credential") ?: name;
        struct stat st;

        if (!file && !directory)
                return denied(
                        error,
                        "The secret %s has no value. Give the unit LoadCredential=%s:PATH, or set file in its section.",
                        name, credential);

        _cleanup_free_ char *path = file ? xstrdup(file) : xasprintf("%s/%s", directory, credential);
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (fd < 0 || fstat(fd, &st) < 0)
                return denied(error, "Cannot read the secret %s from %s: %m.", name, path);
        if (!S_ISREG(st.st_mode) || (file && (st.st_mode & 077)))
                return denied(error,
                              "The secret %s must be in a regular file that only its owner can use: chmod 600 %s", name,
                              path);
        return TAKE_FD(fd);
}

static bool is_one_line(const char *text, size_t length) {
        uint32_t c;

        for (size_t at = 0, n; at < length; at += n) {
                n = utf8_decode(text + at, length - at, &c);
                if (n == 0 || c < ' ' || !unichar_is_valid(c))
                        return false;
        }
        return true;
}

static int load(const char *name, const json_t *secret, char **ret, Error *error) {
        char buffer[VALUE_BYTES_MAX + 8] = {};
        _cleanup_close_ int fd = open_source(name, secret, error);

        if (fd < 0)
                return fd;

        ssize_t n = read(fd, buffer, sizeof(buffer) - 1);
        if (n < 0)
                return denied(error, "Cannot read the secret %s: %m.", name);

        bool whole = (size_t) n < sizeof(buffer) - 1;
        const char *value = startswith(buffer, UTF8_BOM) ?: buffer;
        size_t length = buffer + n - value;
        while (length > 0 && (value[length - 1] == '\n' || value[length - 1] == '\r'))
                length--;
        if (!whole || length > VALUE_BYTES_MAX || !is_one_line(value, length) ||
            utf8_count(value, length) < VALUE_CHARACTERS_MIN)
                return denied(error, "The secret %s must be one line of UTF-8, from %d characters to %d bytes.", name,
                              VALUE_CHARACTERS_MIN, VALUE_BYTES_MAX);
        *ret = xstrndup(value, length);
        redact_learn(name, *ret);
        return 0;
}

void secrets_learn(const Config *config) {
        const char *name;
        json_t *secret;

        json_object_foreach(config->secrets, name, secret) {
                _cleanup_(error_clear) Error error = {};
                _cleanup_free_ char *value = nullptr;

                if (load(name, secret, &value, &error) < 0)
                        log_warning("%s", error.message);
        }
}

int secret_check_name(const Config *config, const char *name, Error *error) {
        _cleanup_(strv_clear) Strv names = {};
        const char *key;
        json_t *secret;

        if (json_object_get(config->secrets, name))
                return 0;
        json_object_foreach(config->secrets, key, secret)
                strv_add(&names, key);

        /* The word is not shown: it may be a password in the wrong place. */
        _cleanup_free_ char *hint = names.n ? suggest(name, strv_view(&names)) : nullptr;
        return invalid(error, "There is no secret of that name. %s",
                       hint ?: "Declare it in the INI, as [secret NAME].");
}

int secret_read(const Config *config, const char *name, const char *origin, char **ret, Error *error) {
        const json_t *secret = json_object_get(config->secrets, name);
        _cleanup_(text_clear) Text allowed = {};

        JSON_FOREACH(each, json_object_get(secret, "origins")) {
                if (streq(json_string_value(each), origin))
                        return load(name, secret, ret, error);
                text_printf(&allowed, "%s%s", allowed.length ? ", " : "", json_string_value(each));
        }

        _cleanup_free_ char *quoted = quote(origin);
        return denied(error, "The field belongs to the origin %s, and the secret %s may be typed only at: %s.", quoted,
                      name, allowed.data ?: "none");
}
