#include "commands/handlers.h"
#include "task/ticket.h"

int command_view(Request *request, Instance *instance) {
        _cleanup_free_ char *link = nullptr;

        int r = ticket_make_link(instance, json_get_string(request->params, "task"), &link, &request->error);
        json_set_string(request->data, "url", link);
        return r;
}
