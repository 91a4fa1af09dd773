#include "commands/handlers.h"

int command_get_token(Request *request, Instance *instance) {
        if (!instance->http_token)
                return request_fail(request, ERROR_UNSUPPORTED, "HTTP is off: %s.", instance->http_problem);
        json_object_set_new(request->data, "url", json_sprintf("http://127.0.0.1:%u", instance->config->port));
        json_set_string(request->data, "token", instance->http_token);
        return 0;
}
