/* The input is a JSON envelope. Or, after "@", it is a method and its parameters as busctl takes them:
 *
 *   @act 2 kind s click ref s e32 */

#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

#include "frontend/envelope.h"
#include "fuzz.h"
#include "schema/schema.h"
#include "schema/variant.h"

#define ROOM 8192
#define ITEMS_MAX 64
#define _cleanup_message_ _cleanup_(sd_bus_message_unrefp)

static sd_bus *bus;

/* A message needs a connection, and one with descriptors a peer that has agreed to them. Nothing is sent. */
void fuzz_set_up() {
        static const char agreement[] = "DATA\r\nOK 0123456789abcdef0123456789abcdef\r\nAGREE_UNIX_FD\r\n";
        int fds[2];

        require(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0 && sd_bus_new(&bus) >= 0);
        require(sd_bus_set_fd(bus, fds[0], fds[0]) >= 0 && sd_bus_start(bus) >= 0);
        require(write(fds[1], agreement, strlen(agreement)) > 0 && sd_bus_can_send(bus, 'h') > 0);
}

static sd_bus_message *new_message() {
        sd_bus_message *message;

        require(sd_bus_message_new_signal(bus, &message, "/", "a.b", "C") >= 0);
        return message;
}

static int read_message(sd_bus_message *message, json_t **ret) {
        _cleanup_(descriptors_clear) Descriptors descriptors = {};
        _cleanup_(error_clear) Error error = {};

        require(sd_bus_message_seal(message, 1, 0) >= 0 && sd_bus_message_rewind(message, true) >= 0);

        int r = variant_read(message, ROOM, &descriptors, ret, &error);
        require_explained(r, &error);
        require(r < 0 || (json_is_object(*ret) && json_is_clean(*ret)));
        return r;
}

static bool append_basic(sd_bus_message *message, char type, const char *word) {
        const char signature[] = { type, '\0' };

        if (strchr("sog", type))
                return sd_bus_message_append(message, signature, word) >= 0;
        if (type == 'h')
                return sd_bus_message_append(message, signature, STDERR_FILENO) >= 0;
        if (type == 'd')
                return sd_bus_message_append(message, signature, strtod(word, nullptr)) >= 0;
        if (strchr("xt", type))
                return sd_bus_message_append(message, signature, strtoull(word, nullptr, 10)) >= 0;
        return strchr("bynqiu", type) &&
               sd_bus_message_append(message, signature, (int) strtol(word, nullptr, 10)) >= 0;
}

/* The length of the first type in a signature. */
static size_t measure(const char *signature) {
        size_t n = strspn(signature, "a");

        for (int depth = 0; signature[n];) {
                depth += !!strchr("({", signature[n]) - !!strchr(")}", signature[n]);
                n++;
                if (depth <= 0)
                        break;
        }
        return n;
}

/* Returns false for what sd-bus refuses, which never reaches us. */
static bool append(sd_bus_message *message, const char *signature, char **words) {
        for (size_t n; (n = measure(signature)) > 0; signature += n) {
                char type = (char) (*signature == '(' ? 'r' : *signature == '{' ? 'e' : *signature);
                bool bracketed = type != *signature;
                const char *word = bracketed ? "" : strsep(words, " \n");

                if (!word || n < 1U + bracketed || (!strchr("reav", type) && !append_basic(message, type, word)))
                        return false;
                if (!strchr("reav", type))
                        continue;

                _cleanup_free_ char *inner = type == 'v' ? xstrdup(word) : xstrndup(signature + 1, n - 1 - bracketed);
                if (sd_bus_message_open_container(message, type, inner) < 0)
                        return false;
                for (unsigned long i = type == 'a' ? MIN(strtoul(word, nullptr, 10), ITEMS_MAX) : 1; i > 0; i--)
                        if (!append(message, inner, words))
                                return false;
                if (sd_bus_message_close_container(message) < 0)
                        return false;
        }
        return true;
}

static void check_choice(const Param *param, const json_t *value) {
        require(json_is_string(value));
        require(!param->values || strv_index(param->values, json_string_value(value)) >= 0);
}

/* What handlers rely on. */
static void check_param(const Param *param, json_t *value) {
        double number = json_number_value(value);

        require(value || !(param->fallback || (param->required && !param->unless)));
        if (!value)
                return;
        require(param->type != PARAM_BOOLEAN || json_is_boolean(value));
        require(param->type != PARAM_INTEGER || json_is_integer(value));
        require(param->type != PARAM_NUMBER || (json_is_number(value) && isfinite(number)));
        require(param->type != PARAM_OBJECT || json_is_object(value));
        require((param->type != PARAM_LIST && param->type != PARAM_STRINGS) || json_is_array(value));
        require(!json_is_number(value) || param->min == param->max || (number >= param->min && number <= param->max));
        if (param->type == PARAM_STRING)
                check_choice(param, value);
        JSON_FOREACH(item, param->type == PARAM_STRINGS ? value : nullptr)
                check_choice(param, item);
}

static void check_validation(const char *method, json_t *params) {
        _cleanup_(error_clear) Error error = {};
        const Command *command, *again;
        size_t n_known = streq(method, "act");

        int r = schema_validate(method, params, &command, &error);
        require_explained(r, &error);
        if (r < 0)
                return;
        for (const Param *param = command->params; param->name; param++) {
                check_param(param, json_object_get(params, param->name));
                n_known += !!json_object_get(params, param->name);
        }
        require(json_object_size(params) == n_known);

        _cleanup_json_ json_t *copy = json_deep_copy(params);
        require(schema_validate(method, copy, &again, &error) == 0 && again == command && json_equal(copy, params));
}

static void drop_null_members(json_t *value) {
        const char *key;
        json_t *member;
        void *next;

        JSON_FOREACH(item, value)
                drop_null_members(item);
        json_object_foreach_safe(value, next, key, member) {
                drop_null_members(member);
                if (json_is_null(member))
                        json_object_del(value, key);
        }
}

/* Either form carries what the other does. */
static void check_round_trips(json_t *params) {
        _cleanup_message_ sd_bus_message *message = new_message();
        _cleanup_(error_clear) Error error = {};
        _cleanup_(text_clear) Text text = {};

        text_add_json(&text, params);

        _cleanup_json_ json_t *expected = json_loads(text.data, 0, nullptr), *carried = nullptr;
        require(json_equal(expected, params) && text_is_one_line(text.data));

        int r = variant_append(message, ROOM, params, &error);
        require_explained(r, &error);
        if (r >= 0)
                r = read_message(message, &carried);
        drop_null_members(expected);
        require(r >= 0 ? json_equal(carried, expected) : r == -ERROR_LIMIT_EXCEEDED);
}

static void take_variants(char *words) {
        _cleanup_message_ sd_bus_message *message = new_message();
        _cleanup_json_ json_t *params = nullptr;
        const char *method = utf8_repair(strsep(&words, " "));

        if (!append(message, "a{sv}", &words) || read_message(message, &params) < 0)
                return;
        check_round_trips(params);
        check_validation(method, params);
}

static void take_envelope(const char *text) {
        _cleanup_(request_freep) Request *request = request_new(nullptr, nullptr);
        _cleanup_free_ char *method = nullptr;

        int r = envelope_parse(request, text, &method);
        require_explained(r, &request->error);
        if (r < 0)
                return;
        require(text_is_clean(method) && json_is_clean(request->params));
        require(!request->task_id || (request->task_id[0] && text_is_clean(request->task_id)));
        if (json_is_object(request->params))
                check_round_trips(request->params);
        check_validation(method, request->params);
}

void fuzz_one(char *input, size_t size) {
        if (input[0] == '@')
                take_variants(input + 1);
        else
                take_envelope(input);
}
