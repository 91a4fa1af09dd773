#include "task/ticket.h"

#include <libwebsockets.h>
#include <systemd/sd-id128.h>

#define LIFETIME (600 * SEC)
#define TICKETS_MAX 64
#define CODE_LENGTH (SD_ID128_STRING_MAX - 1)

int ticket_make_link(Instance *instance, const char *task_id, char **ret, Error *error) {
        char code[SD_ID128_STRING_MAX];
        sd_id128_t random;
        usec_t until = now() + LIFETIME;

        if (!instance->http_token)
                return error_set(error, ERROR_UNSUPPORTED, "The viewer needs HTTP, which is off: %s.",
                                 instance->http_problem);
        if (task_id && !instance_lookup_task(instance, task_id))
                return error_set(error, ERROR_TASK_NOT_FOUND,
                                 "There is no such task. Name none, to choose in the viewer.");
        if (sd_id128_randomize(&random) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "The system gives no random numbers.");

        instance->tickets = instance->tickets ?: json_array();
        if (json_array_size(instance->tickets) == TICKETS_MAX)
                json_array_remove(instance->tickets, 0);
        json_array_append_new(instance->tickets, json_pack("{ss sI ss*}", "code", sd_id128_to_string(random, code),
                                                           "until", (json_int_t) until, "task", task_id));
        *ret = xasprintf("http://127.0.0.1:%u/#%s", instance->config->port, code);
        return 0;
}

static bool is_good(const json_t *ticket, const char *code) {
        return strlen(code) == CODE_LENGTH && (usec_t) json_get_integer(ticket, "until") > now() &&
               lws_timingsafe_bcmp(json_get_text(ticket, "code"), code, CODE_LENGTH) == 0;
}

json_t *ticket_redeem(Instance *instance, const char *code) {
        for (size_t i = 0; i < json_array_size(instance->tickets); i++) {
                _cleanup_json_ json_t *ticket = json_incref(json_array_get(instance->tickets, i));

                if (!is_good(ticket, code))
                        continue;
                json_array_remove(instance->tickets, i);
                return json_pack("{ss ss*}", "token", instance->http_token, "task", json_get_string(ticket, "task"));
        }
        return nullptr;
}
