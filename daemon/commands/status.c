#include "commands/handlers.h"

static json_t *describe_running(const Instance *instance) {
        const Browser *browser = instance->browser;

        return browser && browser->state == BROWSER_RUNNING ? browser_describe(browser) : json_null();
}

/* Of the running browser, or else of the one that a plain start would launch. */
static void add_outlook(const Instance *instance, json_t *data) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(plan_clear) Plan next = {};
        const Plan *plan = instance->browser ? &instance->browser->plan : &next;

        if (!instance->browser)
                plan_make(instance->config, &(Wish){}, &next, &error);
        json_set_string(data, "engine", family_name(plan->type ? plan->type->family : FAMILY_CHROMIUM));
        json_set_string(data, "effectiveType", plan->type ? plan->type->name : nullptr);
        json_set_string(data, "executable", plan->executable);
        json_set_string(data, "profileDir", plan->profile_dir);
        json_set_string(data, "problem", error.message);
}

static void add_files(const Instance *instance, json_t *data) {
        json_t *files = json_array(), *waiting = json_array();
        _cleanup_free_ char *note = reload_describe_waiting(instance, waiting);

        STRV_FOREACH(path, instance->config->files.items)
                json_array_append_new(files, json_text(path));
        json_object_set_new(data, "files", files);
        json_object_set_new(data, "waiting", waiting);
        json_set_string(data, "note", note);
}

int command_reload_config(Request *request, Instance *instance) {
        int r = reload_config(request, instance);
        if (r < 0)
                return r;
        add_files(instance, request->data);
        return 0;
}

int command_get_config(Request *request, Instance *instance) {
        const Config *config = instance->config;
        json_t *data = request->data;

        int r = instance->browser ? 0 : plan_prepare(request, config, &(Wish){});
        if (r < 0)
                return r;
        json_set_integer(data, "port", config->port);
        json_set_string(data, "configuredType", config->type ? config->type->name : "auto");
        add_outlook(instance, data);
        json_set_string(data, "httpProblem", instance->http_problem);
        json_set_string(data, "downloadDir", config->download_dir);
        add_files(instance, data);
        json_object_set(data, "settings", config->settings);
        json_object_set(data, "secrets", config->secrets);
        return 0;
}

static json_t *describe_task(const Task *task) {
        json_t *object = json_object(),
               *tabs = task->tabs && !task->ended.code ? tab_set_describe(task->tabs) : json_array();

        json_set_string(object, "id", task->id);
        json_set_string(object, "state",
                        task->ended.code ? "gone"
                        : !task->tabs    ? "starting"
                        : task->n_queued ? "busy"
                                         : "idle");
        JSON_FOREACH(tab, tabs)
                if (json_get_bool(tab, "current")) {
                        json_set_string(object, "url", json_get_string(tab, "url"));
                        json_set_string(object, "title", json_get_string(tab, "title"));
                }
        json_set_bool(object, "private", task->tabs && task->tabs->context);
        json_set_integer(object, "idleMs", task->n_queued ? 0 : (json_int_t) ((now() - task->last_used) / MSEC));
        json_object_set_new(object, "tabs", tabs);
        return object;
}

int command_list_tasks(Request *request, Instance *instance) {
        json_t *tasks = json_array();
        const Task *task;

        TAILQ_FOREACH(task, &instance->tasks, instance_link)
                json_array_append_new(tasks, describe_task(task));
        json_object_set_new(request->data, "tasks", tasks);
        json_object_set_new(request->data, "browser", describe_running(instance));
        return 0;
}
