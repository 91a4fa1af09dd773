#include "commands/opening.h"

#include "commands/handlers.h"
#include "task/choices.h"

static bool makes_choice(json_t *params) {
        const char *key;
        json_t *value;

        json_object_foreach(params, key, value) {
                const char *text = json_string_value(value);

                if (!streq(key, "timeoutMs") && !streq(text, "") && !(streq(key, "browser") && streq(text, "auto")))
                        return true;
        }
        return false;
}

int opening_start(Request *request, Instance *instance) {
        bool chose = makes_choice(request->params);

        /* A choice counts even if it cannot be met. */
        if (chose && !isempty(request->task_id))
                choices_record(instance, request->task_id, true);

        int r = command_start(request, instance);
        if (r < 0)
                return r;

        Task *task = instance_lookup_task(instance, json_get_text(request->data, "id"));
        choices_record(instance, task->id, chose);
        json_object_del(instance->expired, task->id);
        news_follow_tabs(task);
        return 0;
}

bool opening_is_implied(const Request *request, const Command *command, const Instance *instance) {
        return streq(command->name, "snapshot") && json_object_get(request->params, "url") &&
               !instance_lookup_task(instance, request->task_id);
}

int opening_imply(Request *request, Instance *instance, Task **ret) {
        _cleanup_(request_freep) Request *step = request_new_step(request, nullptr);

        if (!isempty(request->task_id) && choices_were_made(instance, request->task_id)) {
                int r = instance_find_task(request, instance, ret);

                error_format(&request->error, request->error.code,
                             "%s A snapshot does not open it, since its last start may have chosen a browser or a "
                             "profile.",
                             request->error.message);
                return r;
        }
        if (opening_start(step, instance) < 0)
                return request_fail(request, step->error.code, "%s", step->error.message);
        replace_string(&request->task_id, json_get_text(step->data, "id"));
        return instance_find_task(request, instance, ret);
}

/* A D-Bus error carries no data, so its message must tell. */
void opening_report(Request *request, Task *task) {
        json_set_string(request->data, "id", task->id);
        json_set_bool(request->data, "opened", true);
        if (request->error.code && !task->ended.code) {
                _cleanup_free_ char *id = quote(task->id);

                error_format(&request->error, request->error.code, "%s This call has opened the task %s.",
                             request->error.message, id);
        }
}
