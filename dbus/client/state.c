#include "client/state.h"

#include <stdio.h>

#include "base/files.h"
#include "client/print.h"

#define STATE_BYTES_MAX ((size_t) 8 << 20)

DEFINE_CLEANUP(FILE *, fclose)

int state_load(Client *client, const char *path, json_t *params) {
        _cleanup_(fclosep) FILE *file = streq(path, "-") ? stdin : fopen(path, "re");
        _cleanup_(text_clear) Text text = {};
        json_error_t error;

        if (file)
                text.length = fread(text_reserve(&text, STATE_BYTES_MAX), 1, STATE_BYTES_MAX, file);
        if (!file || ferror(file))
                return client_fail(client, ERROR_INVALID_PARAMS, "Cannot read %s: %m.", path);
        if (text.length == STATE_BYTES_MAX)
                return client_fail(client, ERROR_LIMIT_EXCEEDED, "A state may have at most %zu MiB.",
                                   STATE_BYTES_MAX >> 20);
        text.data[text.length] = '\0';

        /* The parser's own words would quote the file, which holds logins. */
        size_t mark = startswith(text.data, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
        json_t *state = json_loadb(text.data + mark, text.length - mark, 0, &error);
        if (!state &&
            (json_error_code(&error) == json_error_null_character || startswith(error.text, "invalid Unicode")))
                return client_fail(client, ERROR_INVALID_PARAMS,
                                   "%s holds a value that is not valid text (a NUL or half a surrogate pair), at line "
                                   "%d, column %d. Remove that item.",
                                   path, error.line, error.column);
        if (!state)
                return client_fail(client, ERROR_INVALID_PARAMS, "%s is not JSON in UTF-8, from line %d, column %d on.",
                                   path, error.line, error.column);
        json_object_set_new(params, "state", json_is_array(state) ? json_pack("{so}", "cookies", state) : state);
        return 0;
}

int state_save(Client *client, const char *path, char **reply) {
        _cleanup_json_ json_t *envelope = json_loads(*reply, 0, nullptr);
        json_t *data = json_object_get(envelope, "data");
        _cleanup_json_ json_t *state = json_incref(json_object_get(data, "state"));
        bool to_file = path && !streq(path, "-");

        if (!state || (client->json && !to_file))
                return 0;
        json_object_del(data, "state");
        if (to_file) {
                int r = json_save(path, state, &client->error);
                if (r < 0)
                        return r;
                json_set_string(data, "path", path);
        } else {
                _cleanup_(text_clear) Text remarks = {};

                print_data(&remarks, data);
                fputs(text_string(&remarks), stderr);
                json_object_clear(data);
                json_object_set(data, "result", state);
        }
        free(*reply);
        *reply = json_dumps(envelope, JSON_COMPACT);
        return 0;
}
